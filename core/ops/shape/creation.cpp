#include "ndx/creation.hpp"

#include <algorithm>
#include <cmath>

#include "array/residence.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/generation.hpp"
#include "ndx/factory.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

/// Fills an array that has just been allocated, and returns it.
NDArray filled(std::string_view operation, NDArray array, const Scalar& value) {
  require_number_fits(operation, value, array.dtype());
  fill_with(value, array);
  return array;
}

/// Value i by the formula alone, for a sequence whose end is not given.
double value_at(const abi::RealSequence& real, Index i) {
  return (real.origin + static_cast<double>(i) * real.step) * real.scale;
}

NDArray real_sequence(std::string_view operation, Index count, DType dtype,
                      const abi::RealSequence& real) {
  for (const double end : {real.first, real.last}) {
    if (count > 0) require_in_range(operation, real.rounds_down ? std::floor(end) : end, dtype);
  }
  NDArray result = allocate(operation, {count}, dtype);
  run({operation, abi::Iota{DType::float64, {}, real}, {}, {&result}});
  return result;
}

/// Number i is `first + i * step + i * numerator / denominator`, rounded down with no other
/// rounding. Each is an int64 or a uint64.
struct WholeNumbers {
  WideInteger operator[](Index i) const {
    return first + i * step + (numerator > 0 ? WideInteger{i} * numerator / denominator : 0);
  }

  /// Writes the first of them, which must all be int64 or all uint64.
  void write(std::string_view operation, const NDArray& out, DType dtype) const {
    const auto bits = [](WideInteger value) { return static_cast<std::uint64_t>(value); };
    const abi::WholeSequence whole{bits(first), bits(step), bits(numerator), bits(denominator)};
    run({operation, abi::Iota{dtype, whole, {}}, {}, {&out}});
  }

  WideInteger first;
  WideInteger step;
  Index numerator = 0;
  Index denominator = 1;
};

/// For even steps that neither int64 nor uint64 holds: each takes the numbers of its own sign.
NDArray across_zero(std::string_view operation, Index count, const WholeNumbers& numbers) {
  const bool rises = numbers.step > 0;
  const auto turn =
      static_cast<Index>((rises ? -1 - numbers.first : -numbers.first) / numbers.step + 1);
  NDArray result = allocate(operation, {count}, DType::float64);
  numbers.write(operation, narrow(result, 0, 0, turn), rises ? DType::int64 : DType::uint64);
  WholeNumbers{numbers[turn], numbers.step}.write(operation, narrow(result, 0, turn, count - turn),
                                                  rises ? DType::uint64 : DType::int64);
  return result;
}

NDArray whole_sequence(std::string_view operation, Index count, std::optional<DType> wanted,
                       const WholeNumbers& numbers) {
  const WideInteger first = count > 0 ? numbers.first : 0;
  const WideInteger last = count > 0 ? numbers[count - 1] : 0;
  const auto [least, most] = std::minmax(first, last);
  const DType holder = most > INT64_MAX ? DType::uint64 : DType::int64;
  const DType dtype = wanted.value_or(holder);
  for (const WideInteger end : {least, most}) require_in_range(operation, whole_scalar(end), dtype);
  // No integer dtype gets here, and so no linspace.
  if (least < 0 && most > INT64_MAX) return as_dtype(across_zero(operation, count, numbers), dtype);
  NDArray result = allocate(operation, {count}, dtype);
  numbers.write(operation, result, holder);
  return result;
}

[[noreturn]] void refuse_range(const Scalar& start, const Scalar& stop, const Scalar& step) {
  fail<ShapeError>("arange", "from ", start, " to ", stop, " in steps of ", step,
                   " is more than any array holds; use a larger step");
}

NDArray integer_range(const Scalar& start, const Scalar& stop, const Scalar& step,
                      std::optional<DType> dtype) {
  const WideInteger first = whole_value(start);
  const WideInteger stride = whole_value(step);
  const WideInteger count = std::max<WideInteger>(
      0, (whole_value(stop) - first + stride + (stride > 0 ? -1 : 1)) / stride);
  if (count > WideInteger{1} << 62) refuse_range(start, stop, step);
  return whole_sequence("arange", static_cast<Index>(count), dtype, {first, stride});
}

/// Point i is `first + i * (last - first) / intervals`, rounded down with no other rounding.
NDArray integer_points(WideInteger first, WideInteger last, Index intervals, Index count,
                       DType dtype) {
  const auto rest = static_cast<Index>(((last - first) % intervals + intervals) % intervals);
  const WideInteger step = (last - first - rest) / intervals;
  return whole_sequence("linspace", count, dtype, {first, step, rest, intervals});
}

/// Runs a creation function with the factory's own backend current, if it has one.
template <class Function>
NDArray create_on(const std::optional<Backend>& backend, Function create) {
  if (!backend) return create();
  const BackendScope scope(*backend);
  return create();
}

}  // namespace

NDArray empty(const Shape& shape, DType dtype, Order order) {
  return placed(allocate("empty", shape, dtype, order));
}

NDArray zeros(const Shape& shape, DType dtype, Order order) {
  return filled("zeros", allocate("zeros", shape, dtype, order), 0);
}

NDArray ones(const Shape& shape, DType dtype, Order order) {
  return filled("ones", allocate("ones", shape, dtype, order), 1);
}

NDArray full(const Shape& shape, const Scalar& value, DType dtype, Order order) {
  return filled("full", allocate("full", shape, dtype, order), value);
}

NDArray empty_like(const NDArray& model, std::optional<DType> dtype) {
  const Beside beside(model);
  return placed(
      allocate_like("empty_like", model.shape(), dtype.value_or(model.dtype()), model.strides()));
}

NDArray zeros_like(const NDArray& model, std::optional<DType> dtype) {
  return full_like(model, 0, dtype);
}

NDArray ones_like(const NDArray& model, std::optional<DType> dtype) {
  return full_like(model, 1, dtype);
}

NDArray full_like(const NDArray& model, const Scalar& value, std::optional<DType> dtype) {
  return filled("full_like", empty_like(model, dtype), value);
}

NDArray scalar(const Scalar& value, std::optional<DType> dtype) {
  return filled("scalar", allocate("scalar", {}, dtype.value_or(value.dtype())), value);
}

NDArray eye(Index n, DType dtype) { return eye(n, n, 0, dtype); }

NDArray eye(Index rows, Index columns, Index k, DType dtype) {
  NDArray result = filled("eye", allocate("eye", {rows, columns}, dtype), 0);
  if (k <= -rows || k >= columns) return result;
  const Index row = std::max<Index>(-k, 0);
  const Index column = std::max<Index>(k, 0);
  fill_with(1, make_view(result, {std::min(rows - row, columns - column)}, {columns + 1},
                         row * columns + column));
  return result;
}

NDArray arange(const Scalar& stop, std::optional<DType> dtype) { return arange(0, stop, 1, dtype); }

NDArray arange(const Scalar& start, const Scalar& stop, const Scalar& step,
               std::optional<DType> dtype) {
  bool are_integers = true;
  for (const Scalar* number : {&start, &stop, &step}) {
    if (is_complex(number->dtype()) || !std::isfinite(number->item<double>())) {
      fail<ValueError>("arange", "cannot count with ", *number, "; give finite real numbers");
    }
    are_integers = are_integers && (dtype && is_integer(*dtype) ? is_whole(*number)
                                                                : !is_floating(number->dtype()));
  }
  const auto first = start.item<double>();
  const auto stride = step.item<double>();
  if (stride == 0) fail<ValueError>("arange", "the step is 0; use any other step");
  if (are_integers) return integer_range(start, stop, step, dtype);

  // Halving is exact, and keeps the distance between the largest doubles finite.
  const auto last = stop.item<double>();
  const double scale = std::isinf(last - first) ? 2 : 1;
  const double count = std::max(0.0, std::ceil((last / scale - first / scale) / stride * scale));
  if (count > 0x1p62) refuse_range(start, stop, step);
  // As in NumPy, the spacing is that of the first two values once they are rounded.
  const double spacing = count > 1 ? (first + stride) - first : 0;
  const auto size = static_cast<Index>(count);
  abi::RealSequence real{0, 0, first / scale, spacing / scale, scale, false};
  real.first = value_at(real, 0);
  real.last = value_at(real, size - 1);
  return real_sequence("arange", size, dtype.value_or(DType::float64), real);
}

NDArray linspace(const Scalar& from, const Scalar& to, Index count, DType dtype, bool endpoint) {
  checked_count("linspace", {count}, dtype);
  if (is_complex(from.dtype()) || is_complex(to.dtype())) {
    if (!is_complex(dtype)) {
      fail<ValueError>("linspace", "the ends are ", from, " and ", to, ", and the dtype is ", dtype,
                       "; give real numbers, or a complex dtype");
    }
    const auto a = from.item<std::complex<double>>(), b = to.item<std::complex<double>>();
    NDArray points = linspace(a.real(), b.real(), count, dtype, endpoint);
    copy_into(linspace(a.imag(), b.imag(), count, real_dtype(dtype), endpoint),
              complex_part(points, 1));
    return points;
  }
  const Index intervals = std::max<Index>(endpoint ? count - 1 : count, 1);
  if (is_integer(dtype) && is_whole(from) && is_whole(to)) {
    return integer_points(whole_value(from), whole_value(to), intervals, count, dtype);
  }
  const auto first = from.item<double>();
  const auto last = to.item<double>();
  // Halving is exact, and keeps the distance between the largest doubles finite.
  const double scale = std::isinf(last - first) ? 2 : 1;
  const double step = (last / scale - first / scale) / static_cast<double>(intervals);
  abi::RealSequence real{first, last, first / scale, step, scale, is_integer(dtype)};
  if (count - 1 < intervals) real.last = count > 1 ? value_at(real, count - 1) : first;
  return real_sequence("linspace", count, dtype, real);
}

void detail::check_row_length(std::size_t length, Index expected, std::size_t depth) {
  if (static_cast<Index>(length) != expected) {
    fail<ShapeError>("array", "along axis ", depth, " one row has ", expected,
                     " items and another ", length, "; make them equally long");
  }
}

NDArrayFactory Backend::factory() const { return NDArrayFactory(*this); }

NDArray NDArrayFactory::empty(const Shape& shape) const {
  return create_on(backend_, [&] { return ndx::empty(shape, dtype_, order_); });
}

NDArray NDArrayFactory::zeros(const Shape& shape) const { return filled("zeros", empty(shape), 0); }

NDArray NDArrayFactory::ones(const Shape& shape) const { return filled("ones", empty(shape), 1); }

NDArray NDArrayFactory::full(const Shape& shape, const Scalar& value) const {
  return filled("full", empty(shape), value);
}

NDArray NDArrayFactory::scalar(const Scalar& value) const {
  return filled("scalar", empty({}), value);
}

NDArray NDArrayFactory::eye(Index n) const {
  const NDArray identity = create_on(backend_, [&] { return ndx::eye(n, dtype_); });
  return order_ == Order::c ? identity : identity.transpose();
}

NDArray NDArrayFactory::arange(const Scalar& stop) const { return arange(0, stop); }

NDArray NDArrayFactory::arange(const Scalar& start, const Scalar& stop, const Scalar& step) const {
  return create_on(backend_, [&] { return ndx::arange(start, stop, step, dtype_); });
}

NDArray NDArrayFactory::linspace(const Scalar& first, const Scalar& last, Index count) const {
  return create_on(backend_, [&] { return ndx::linspace(first, last, count, dtype_); });
}

NDArray NDArrayFactory::array(const NDArray& values) const {
  require_elements_in_range("array", values, dtype_);
  NDArray result = empty(values.shape());
  copy_into(values, result);
  return result;
}

}  // namespace ndx
