#include "cpu/linalg/checks.hpp"

#include "base/shapes.hpp"

namespace ndx::dense {
namespace {

[[noreturn]] void fail_not_finite(const Context& context, std::string_view name,
                                  Position position) {
  fail<LinAlgError>(context.operation, position.of(name),
                    " holds a NaN or an infinity; find it with isfinite, and replace it");
}

}  // namespace

std::string Position::of(std::string_view name) const {
  if (batch == nullptr || batch->empty()) return std::string(name);
  std::string indices;
  Index rest = index;
  for (int axis = rank_of(*batch) - 1; axis >= 0; --axis) {
    indices.insert(0, text(axis > 0 ? ", " : "", rest % (*batch)[axis]));
    rest /= (*batch)[axis];
  }
  return text(name, '(', indices, ')');
}

void require_finite(const Context& context, std::string_view name, const Matrix& m, Part part,
                    Position position) {
  if (!all_finite(m, part)) fail_not_finite(context, name, position);
}

void copy_requiring_finite(const Context& context, std::string_view name, const Matrix& from,
                           const Matrix& to, Part part, Position position, Rest rest) {
  if (!copy_finite(from, to, part, rest)) fail_not_finite(context, name, position);
}

void require_regular(const Context& context, std::string_view name, const Matrix& m,
                     Position position) {
  if (const Index zero = find_zero_on_diagonal(m); zero >= 0) {
    fail<LinAlgError>(context.operation, position.of(name), " is singular, as pivot ", zero,
                      " is 0; linalg::lstsq and linalg::pinv take singular matrices");
  }
}

void fail_indefinite(const Context& context, std::string_view name, Index minor,
                     Position position) {
  fail<LinAlgError>(context.operation, position.of(name),
                    " is not positive definite, as its leading minor of order ", minor,
                    " is not positive; check its eigenvalues with linalg::eigvalsh");
}

void require_definite(const Context& context, abi::Int info, const Matrix& factor,
                      Position position) {
  const Index minor = info != 0 ? info : find_non_finite_on_diagonal(factor) + 1;
  if (minor != 0) fail_indefinite(context, "a", minor, position);
}

void fail_overflow(const Context& context, Position position) {
  fail<LinAlgError>(context.operation, "factoring ", position.of("a"), " left the range of ",
                    context.dtype, "; scale the matrix towards 1");
}

void require_converged(const Context& context, abi::Int info, Position position) {
  if (info != 0) {
    fail<LinAlgError>(context.operation, "the iteration on ", position.of("a"),
                      " did not converge (LAPACK's info is ", info, " on backend ",
                      context.backend.name(), "); rescale the matrix, or try another backend");
  }
}

}  // namespace ndx::dense
