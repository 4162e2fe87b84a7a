#include "ops/linalg/derivatives.hpp"

#include <complex>

#include "array/residence.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/arranging.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ops/linalg/problem.hpp"

namespace ndx::dense {
namespace {

using Gradients = std::vector<NDArray>;

NDArray per_matrix(const NDArray& x) { return x(ellipsis, new_axis, new_axis); }

/// Full of NaN for a singular matrix.
NDArray adjoint_inverse(std::string_view operation, const NDArray& a) {
  return adjoint(
      inverse(Problem(operation, a, Problem::Kind::square), {.singular_gives_nan = true}));
}

/// The conjugates of the cofactors, which a singular matrix has too.
NDArray cofactors_by_svd(const NDArray& a) {
  const Beside beside(a);
  const auto [u, s, vt] = linalg::svd(a);
  const NDArray others =
      prod(where(eye(s.size(-1), DType::boolean), 1, s(ellipsis, new_axis, all)), -1);
  return per_matrix(conj(linalg::det(u) * linalg::det(vt))) *
         matmul(u * others(ellipsis, new_axis, all), vt);
}

}  // namespace

NDArray followed_det(const NDArray& a) {
  return with_gradient("det", linalg::det(unfollowed_copy(a)), {a}, [](const Pull& pull) {
    NDArray cofactors = per_matrix(conj(pull.result)) * adjoint_inverse("det", pull.inputs[0]);
    if (!all_of(isfinite(cofactors)) || any_of(pull.result == 0))
      cofactors = cofactors_by_svd(pull.inputs[0]);
    return Gradients{per_matrix(pull.gradient) * cofactors};
  });
}

linalg::Slogdet followed_slogdet(const NDArray& a) {
  linalg::Slogdet parts = linalg::slogdet(unfollowed_copy(a));
  with_gradient("slogdet", parts.logabsdet, {a}, [](const Pull& pull) {
    return Gradients{per_matrix(pull.gradient) * adjoint_inverse("slogdet", pull.inputs[0])};
  });
  if (!is_complex(a.dtype())) return parts;
  with_gradient("slogdet", parts.sign, {a}, [](const Pull& pull) {
    const NDArray turn = imag(pull.gradient * conj(pull.result)) * std::complex(0.0, 1.0);
    return Gradients{per_matrix(turn) * adjoint_inverse("slogdet", pull.inputs[0])};
  });
  return parts;
}

NDArray followed_pinv(const NDArray& given, const linalg::RankOptions& options) {
  NDArray result = linalg::pinv(unfollowed_copy(given), options);
  NDArray whole = given;
  if (options.hermitian) {
    const NDArray below = tril(given, -1);
    whole = below + adjoint(below) + real(tril(given) - below);
  }
  return with_gradient("pinv", std::move(result), {whole}, [](const Pull& pull) {
    const NDArray &a = pull.inputs[0], &p = pull.result;
    const NDArray ph = adjoint(p), gh = adjoint(pull.gradient);
    const NDArray left = matmul(matmul(gh, p), ph), right = matmul(ph, matmul(p, gh));
    return Gradients{left - matmul(a, matmul(p, left)) + right - matmul(matmul(right, p), a) -
                     matmul(matmul(ph, pull.gradient), ph)};
  });
}

linalg::Lstsq followed_lstsq(const NDArray& a, const NDArray& b, std::optional<double> rcond) {
  linalg::Lstsq result = linalg::lstsq(as_constant("lstsq", a), as_constant("lstsq", b), rcond);
  if (rcond && *rcond < 0) rcond = 0x1p-53;
  with_gradient("lstsq", result.x, {a, b}, [rcond](const Pull& pull) {
    const bool is_vector = pull.inputs[1].rank() == 1;
    const auto columns = [&](const NDArray& x) { return is_vector ? x(ellipsis, new_axis) : x; };
    const NDArray& matrix = pull.inputs[0];
    const NDArray x = columns(pull.result), g = columns(pull.gradient);
    const NDArray p = linalg::pinv(matrix, {.rtol = rcond});
    const NDArray by_b = matmul(adjoint(p), g);
    Gradients found{{}, is_vector ? by_b(ellipsis, 0) : by_b};
    if (!pull.is_wanted[0]) return found;
    const NDArray residual = columns(pull.inputs[1]) - matmul(matrix, x);
    found[0] = matmul(residual, adjoint(matmul(p, by_b))) - matmul(by_b, adjoint(x)) +
               matmul(matmul(adjoint(p), x), adjoint(g - matmul(p, matmul(matrix, g))));
    return found;
  });
  with_gradient("lstsq", result.singular_values, {a}, [](const Pull& pull) {
    const auto [u, s, vt] = linalg::svd(pull.inputs[0]);
    return Gradients{matmul(u * pull.gradient(ellipsis, new_axis, all), vt)};
  });
  return result;
}

}  // namespace ndx::dense
