#include "ndx/creation.hpp"

#include <algorithm>
#include <cmath>

#include "array/residence.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/operations.hpp"
#include "ndx/factory.hpp"
#include "ndx/wrap.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

/// Fills an array that has just been allocated, and returns it.
NDArray filled(std::string_view operation, NDArray array, const Scalar& value) {
  require_number_fits(operation, value, array.dtype());
  fill_with(value, array);
  return array;
}

/// The vector whose element i is `value_at(i)`, converted. The values only rise or only fall.
template <class Function>
NDArray sequence(std::string_view operation, Index count, DType dtype, Function value_at) {
  using Value = decltype(value_at(0));
  constexpr Index block = 512;
  if (count > 0) {
    for (const Index end : {Index{0}, count - 1}) require_in_range(operation, value_at(end), dtype);
  }
  NDArray result = allocate(operation, {count}, dtype);
  const kernels::Kernel cast = kernels::cast_kernel(dtype_of<Value>, dtype);
  parallel_for(count, threads_for(count * itemsize(dtype)), [&](Index begin, Index end) {
    Value values[block];
    const void* line = values;
    for (; begin < end; begin += block) {
      const Index length = std::min(block, end - begin);
      for (Index i = 0; i < length; ++i) values[i] = value_at(begin + i);
      cast(&line, bytes_of(result) + begin * itemsize(dtype), length);
    }
  });
  return result;
}

[[noreturn]] void refuse_range(const Scalar& start, const Scalar& stop, const Scalar& step) {
  fail<ShapeError>("arange", "from ", start, " to ", stop, " in steps of ", step,
                   " is more than any array holds; use a larger step");
}

/// The same for whole numbers between two that are each an int64 or a uint64.
template <class Function>
NDArray whole_sequence(std::string_view operation, Index count, std::optional<DType> wanted,
                       Function value_at) {
  const WideInteger first = count > 0 ? value_at(0) : 0;
  const WideInteger last = count > 0 ? value_at(count - 1) : 0;
  const bool is_huge = std::max(first, last) >> 63 > 0;
  const DType dtype = wanted.value_or(is_huge ? DType::uint64 : DType::int64);
  require_in_range(operation, whole_scalar(std::min(first, last)), dtype);
  const auto as = [&]<class T>(T) {
    return sequence(operation, count, dtype, [&](Index i) { return static_cast<T>(value_at(i)); });
  };
  if (!is_huge) return as(Index{});
  return std::min(first, last) < 0 ? as(double{}) : as(std::uint64_t{});
}

NDArray integer_range(const Scalar& start, const Scalar& stop, const Scalar& step,
                      std::optional<DType> dtype) {
  const WideInteger first = whole_value(start);
  const WideInteger stride = whole_value(step);
  const WideInteger count = std::max<WideInteger>(
      0, (whole_value(stop) - first + stride + (stride > 0 ? -1 : 1)) / stride);
  if (count > WideInteger{1} << 62) refuse_range(start, stop, step);
  return whole_sequence("arange", static_cast<Index>(count), dtype,
                        [=](Index i) { return first + i * stride; });
}

/// Point i is `first + i * (last - first) / intervals`, rounded down with no other rounding.
NDArray integer_points(WideInteger first, WideInteger last, Index intervals, Index count,
                       DType dtype) {
  const auto rest = static_cast<Index>(((last - first) % intervals + intervals) % intervals);
  const WideInteger step = (last - first - rest) / intervals;
  const bool is_narrow = intervals < Index{1} << 31;
  return whole_sequence("linspace", count, dtype, [=](Index i) {
    return first + i * step +
           (is_narrow ? i * rest / intervals : WideInteger{i} * rest / intervals);
  });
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
  const double origin = first / scale, gap = spacing / scale;
  return sequence("arange", static_cast<Index>(count), dtype.value_or(DType::float64),
                  [=](Index i) { return (origin + static_cast<double>(i) * gap) * scale; });
}

NDArray linspace(const Scalar& from, const Scalar& to, Index count, DType dtype, bool endpoint) {
  if (is_complex(from.dtype()) || is_complex(to.dtype())) {
    fail<ValueError>("linspace", "the ends are ", from, " and ", to, "; give real numbers");
  }
  checked_count("linspace", {count}, dtype);
  const Index intervals = std::max<Index>(endpoint ? count - 1 : count, 1);
  if (is_integer(dtype) && is_whole(from) && is_whole(to)) {
    return integer_points(whole_value(from), whole_value(to), intervals, count, dtype);
  }
  const auto first = from.item<double>();
  const auto last = to.item<double>();
  // Halving is exact, and keeps the distance between the largest doubles finite.
  const double scale = std::isinf(last - first) ? 2 : 1;
  const double step = (last / scale - first / scale) / static_cast<double>(intervals);
  const bool rounds_down = is_integer(dtype);
  return sequence("linspace", count, dtype, [&](Index i) {
    const double value = i == 0           ? first
                         : i == intervals ? last
                                          : (static_cast<double>(i) * step + first / scale) * scale;
    return rounds_down ? std::floor(value) : value;
  });
}

NDArray detail::from_elements(const void* elements, Index count, DType dtype, const Shape& shape,
                              Order order) {
  NDArray result = allocate("array", resolve_shape("array", {count}, shape, dtype), dtype, order);
  copy_into(wrap(elements, dtype, result.shape(), result.strides()), result);
  return result;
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
