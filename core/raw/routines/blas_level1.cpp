// The members of Blas for vectors.
#include <cmath>
#include <functional>
#include <limits>

#include "cpu/linalg/multiply.hpp"
#include "cpu/linalg/pieces.hpp"
#include "raw/routines/arguments.hpp"

namespace ndx {

using namespace dense;

namespace {

/// For routines that take no negative increment, and to which the order does not matter.
Matrix ascending(Matrix x) {
  if (x.row_stride < 0 && x.rows > 0) x.data = x.address(x.rows - 1, 0);
  x.row_stride = std::abs(x.row_stride);
  return x;
}

struct Pair {
  Context context;
  Matrix x, y;
};

Pair pair_of(std::string_view operation, Backend backend, const NDArray& x, const NDArray& y) {
  const Context context = context_for(operation, backend, {&x, &y});
  return {context, as_vector(context, "x", x), with_shape(context, "y", y, x.shape())};
}

Pair written_pair(std::string_view operation, Backend backend, Destination& x, Destination& y) {
  const Pair pair = pair_of(operation, backend, x, y);
  require_target(operation, x);
  require_target(operation, y);
  require_apart(pair.context, {&*x, &*y});
  return pair;
}

Pair float32_pair(std::string_view operation, Backend backend, const NDArray& x, const NDArray& y) {
  const Pair pair = pair_of(operation, backend, x, y);
  if (x.dtype() != DType::float32) {
    fail<DTypeError>(operation, "it takes float32, not ", x.dtype(), "; use dot");
  }
  return pair;
}

Context scalar_context(std::string_view operation, Backend backend, DType dtype,
                       std::initializer_list<Coefficient> numbers) {
  if (!is_routine_dtype(dtype)) {
    fail<DTypeError>(operation, "the dtype is ", dtype, "; use float32 or a wider one");
  }
  const double largest = real_dtype(dtype) == DType::float32 ? std::numeric_limits<float>::max()
                                                             : std::numeric_limits<double>::max();
  // Netlib's rotmg rescales an infinity for ever.
  for (const Coefficient number : numbers) {
    if (!(std::abs(number.real()) <= largest && std::abs(number.imag()) <= largest)) {
      fail<LinAlgError>(operation, number.imag() == 0 ? Scalar(number.real()) : Scalar(number),
                        " is not finite in ", dtype, "; give finite numbers");
    }
  }
  return {operation, backend, dtype};
}

Scalar scalar_of(DType dtype, Coefficient value) {
  return visit_blas_type(dtype, [&]<class T>(T) { return Scalar(convert<T>(value)); });
}

/// |real| + |imag|.
double magnitude(const Matrix& x, Index i) {
  return visit_blas_type(x.dtype, [&]<class T>(T) -> double {
    return std::abs(std::real(x.at<T>(i))) + std::abs(std::imag(x.at<T>(i)));
  });
}

/// Whether one magnitude is greater than another, with NaN above all.
bool exceeds(double a, double b) { return !(a <= b) && !std::isnan(b); }

/// In a vector that is not all finite: the first NaN, or else the first infinity.
Index worst_element(const Matrix& x) {
  Index worst = 0;
  for (Index i = 0; i < x.rows && !std::isnan(magnitude(x, worst)); ++i) {
    if (exceeds(magnitude(x, i), magnitude(x, worst))) worst = i;
  }
  return worst;
}

/// nrm2 or asum of each piece, combined.
template <class Combine>
double measure(const Call& call, const Matrix& vector, Combine combine) {
  double total = 0;
  for_each_piece(call, vector, longest_sum(call.dtype), [&](Index first, const Matrix& piece) {
    const Staged x(call, piece, Form::vector);
    double result = 0;
    call(abi::Nrm2<>{piece.rows, x.data(), x.step(), &result});
    total = first == 0 ? result : combine(total, result);
  });
  return total;
}

/// iamax of a vector that is not empty.
Index largest_element(const Call& call, const Matrix& vector) {
  if (!all_finite(vector)) return worst_element(vector);
  const bool is_reversed = vector.row_stride < 0;
  Index best = 0;
  for_each_piece(
      call, vector, is_reversed ? short_piece : unlimited, [&](Index first, const Matrix& piece) {
        const Staged staged(call, piece, is_reversed ? Form::columns : Form::vector);
        Index found = 0;
        call(abi::Iamax<>{piece.rows, staged.data(), is_reversed ? 1 : staged.step(), &found});
        if (magnitude(piece, found) > magnitude(vector, best)) best = first + found;
      });
  return best;
}

/// for_each_pair, over threads.
void share_pairs(const Call& call, const Pair& pair,
                 FunctionRef<void(Index, const Staged&, const Staged&)> visit) {
  const Runs runs(call, pair.x.rows);
  runs.share([&](Index run) {
    for_each_pair(call, runs.of(pair.x, run), runs.of(pair.y, run), unlimited, visit);
  });
}

}  // namespace

Rotation Blas::rotg(const Scalar& a, const Scalar& b, std::optional<DType> dtype) const {
  const DType widest = promote_types(promote_types(a.dtype(), b.dtype()), DType::float64);
  const Call call(scalar_context("rotg", backend_, dtype.value_or(widest),
                                 {a.item<Coefficient>(), b.item<Coefficient>()}),
                  Routine::rotg);
  double c = 0;
  abi::Number s{};
  abi::Number r{};
  call(abi::Rotg<>{to_abi(coefficient(call, "a", a)), to_abi(coefficient(call, "b", b)), &c, &s,
                   &r});
  return {c, scalar_of(call.dtype, s.as<Coefficient>()),
          scalar_of(call.dtype, r.as<Coefficient>())};
}

void Blas::rot(Destination x, Destination y, double c, double s) const {
  const Pair pair = written_pair("rot", backend_, x, y);
  const Call call(pair.context, Routine::rot);
  for_each_pair(call, pair.x, pair.y, unlimited, [&](Index n, const auto& u, const auto& v) {
    call(abi::Rot<>{n, u.data(), u.step(), v.data(), v.step(), c, s});
  });
}

ModifiedRotation Blas::rotmg(double d1, double d2, double x1, double y1, DType dtype) const {
  const Context context = scalar_context("rotmg", backend_, dtype, {d1, d2, x1, y1});
  require_real(context, "rotg");
  double h[5] = {};
  Call(context, Routine::rotmg)(abi::Rotmg<>{&d1, &d2, &x1, y1, h});
  const double flag = h[0];
  if (flag == -2) return {1, 0, 0, 1, d1, d2, x1};
  if (flag == 0) return {1, h[3], h[2], 1, d1, d2, x1};
  if (flag == 1) return {h[1], 1, -1, h[4], d1, d2, x1};
  return {h[1], h[3], h[2], h[4], d1, d2, x1};
}

void Blas::rotm(Destination x, Destination y, const ModifiedRotation& h) const {
  const Pair pair = written_pair("rotm", backend_, x, y);
  require_real(pair.context, "rot");
  const Call call(pair.context, Routine::rotm);
  const double parameters[] = {-1, h.h11, h.h21, h.h12, h.h22};
  share_pairs(call, pair, [&](Index n, const auto& u, const auto& v) {
    call(abi::Rotm<>{n, u.data(), u.step(), v.data(), v.step(), parameters});
  });
}

void Blas::swap(Destination x, Destination y) const {
  // Pivoting code swaps a row with itself as a matter of course.
  if (host_bytes("swap", x) == host_bytes("swap", y) && x->strides() == y->strides()) {
    pair_of("swap", backend_, x, y);
    require_target("swap", x);
    return require_target("swap", y);
  }
  const Pair pair = written_pair("swap", backend_, x, y);
  const Call call(pair.context, Routine::swap);
  share_pairs(call, pair, [&](Index n, const auto& u, const auto& v) {
    call(abi::Swap<>{n, u.data(), u.step(), v.data(), v.step()});
  });
}

void Blas::scal(const Scalar& alpha, Destination x) const {
  const Context context = context_for("scal", backend_, {&*x});
  const Matrix vector = ascending(as_vector(context, "x", x));
  const Coefficient factor = coefficient(context, "alpha", alpha);
  require_target("scal", x);
  // Vendors disagree on what 0 does to a NaN; some of them take a NaN alpha for 0 as well.
  if (!(std::abs(scalar_of(x->dtype(), factor).item<Coefficient>()) > 0)) {
    return scale(vector, factor);
  }
  const Call call(context, Routine::scal, factor.imag() == 0 ? Routine::rscal : Routine::scal);
  for_each_piece(call, vector, unlimited, [&](Index, const Matrix& piece) {
    const Staged staged(call, piece, Form::vector);
    call(abi::Scal<>{piece.rows, to_abi(factor), staged.data(), staged.step()});
  });
}

void Blas::copy(const NDArray& x, Destination y) const {
  const Unaliased source(x, y);
  const Pair pair = pair_of("copy", backend_, source, y);
  require_target("copy", y);
  const Call call(pair.context, Routine::copy);
  share_pairs(call, pair, [&](Index n, const auto& u, const auto& v) {
    call(abi::Copy<>{n, u.data(), u.step(), v.data(), v.step()});
  });
}

void Blas::axpy(const Scalar& alpha, const NDArray& x, Destination y) const {
  const Unaliased source(x, y);
  const Pair pair = pair_of("axpy", backend_, source, y);
  const Coefficient factor = coefficient(pair.context, "alpha", alpha);
  require_target("axpy", y);
  if (factor == 0.0) return;
  const Call call(pair.context, Routine::axpy);
  for_each_pair(call, pair.x, pair.y, unlimited, [&](Index n, const auto& u, const auto& v) {
    call(abi::Axpy<>{n, to_abi(factor), u.data(), u.step(), v.data(), v.step()});
  });
}

Scalar Blas::dot(const NDArray& x, const NDArray& y) const {
  const Pair pair = pair_of("dot", backend_, x, y);
  return scalar_of(x.dtype(), dense::dot(Call(pair.context, Routine::dot), pair.x, pair.y));
}

Scalar Blas::dotc(const NDArray& x, const NDArray& y) const {
  const Pair pair = pair_of("dotc", backend_, x, y);
  const Call call(pair.context, Routine::dot, Routine::dotc);
  return scalar_of(x.dtype(), dense::dot(call, pair.x, pair.y));
}

double Blas::dsdot(const NDArray& x, const NDArray& y) const {
  const Pair pair = float32_pair("dsdot", backend_, x, y);
  return dense::dot(Call(pair.context, Routine::dsdot), pair.x, pair.y).real();
}

float Blas::sdsdot(float addend, const NDArray& x, const NDArray& y) const {
  const Pair pair = float32_pair("sdsdot", backend_, x, y);
  const Call call(pair.context, Routine::sdsdot);
  // Each piece would be rounded to float32.
  if (x.size() > piece_length(call, pair.x, piece_length(call, pair.y, unlimited))) {
    return static_cast<float>(addend + dsdot(x, y));
  }
  abi::Number sum{addend, 0};
  for_each_pair(call, pair.x, pair.y, unlimited, [&](Index n, const auto& u, const auto& v) {
    call(abi::Sdsdot<>{n, addend, u.data(), u.step(), v.data(), v.step(), &sum});
  });
  return sum.as<float>();
}

double Blas::nrm2(const NDArray& x) const {
  const Call call(context_for("nrm2", backend_, {&x}), Routine::nrm2);
  const Matrix vector = ascending(as_vector(call, "x", x));
  // std::hypot would prefer an infinity to NaN.
  const auto join = [](double a, double b) { return std::isnan(a + b) ? a + b : std::hypot(a, b); };
  const Runs runs(call, vector.rows);
  const auto norm_of = [&](Index run) {
    const Matrix part = runs.of(vector, run);
    return all_finite(part) ? measure(call, part, join) : magnitude(part, worst_element(part));
  };
  return runs.fold(norm_of, join);
}

double Blas::asum(const NDArray& x) const {
  const Call call(context_for("asum", backend_, {&x}), Routine::asum);
  const Matrix vector = ascending(as_vector(call, "x", x));
  const Runs runs(call, vector.rows);
  return runs.fold([&](Index run) { return measure(call, runs.of(vector, run), std::plus()); },
                   std::plus());
}

Index Blas::iamax(const NDArray& x) const {
  const Call call(context_for("iamax", backend_, {&x}), Routine::iamax);
  const Matrix vector = as_vector(call, "x", x);
  if (vector.empty()) fail<ValueError>("iamax", "x is empty; give at least one element");
  const Runs runs(call, vector.rows);
  return runs.fold(
      [&](Index run) { return runs.start(run) + largest_element(call, runs.of(vector, run)); },
      [&](Index a, Index b) {
        return exceeds(magnitude(vector, b), magnitude(vector, a)) ? b : a;
      });
}

}  // namespace ndx
