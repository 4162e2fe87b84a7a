#include "ndx/testing.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "cpu/iterate/map.hpp"
#include "dispatch/touch.hpp"
#include "ndx/creation.hpp"
#include "ops/copying.hpp"
#include "ops/devices.hpp"

namespace ndx::testing {
namespace {

constexpr int padding_value = 111;

/// SplitMix64. It is apart from ndx::Random so that it can test that, and its values never change.
class Sequence {
public:
  explicit Sequence(std::uint64_t seed) : state_(seed) {}

  Index below(Index limit) { return static_cast<Index>(next() % limit); }
  double between_minus_and_plus_one() { return static_cast<double>(next() >> 11) * 0x1p-52 - 1; }

private:
  std::uint64_t next() {
    std::uint64_t x = state_ += 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

std::string braced(const Shape& values) {
  std::string list;
  for (const Index value : values) list += text(list.empty() ? "" : ", ", value);
  return text('{', list, '}');
}

std::string spelt(DType dtype) {
  return text("DType::", dtype == DType::boolean ? "boolean" : to_string(dtype));
}

std::string spelt(const Subscript& subscript) {
  if (subscript.kind == Subscript::Kind::index) return text(subscript.index);
  const auto end = [](std::optional<Index> index) { return index ? text(*index) : "none"; };
  const Range& range = subscript.range;
  if (!range.start && !range.stop && range.step == 1) return "all";
  return text("range(", end(range.start), ", ", end(range.stop),
              range.step == 1 ? "" : text(", ", range.step), ')');
}

Layout buffer(std::string_view kind, const Shape& shape, DType dtype, Order order = Order::c) {
  return {full(shape, padding_value, dtype, order),
          text(kind, ": empty(", braced(shape), ", ", spelt(dtype),
               order == Order::f ? ", Order::f)" : ")")};
}

Layout indexed(const Layout& base, const std::vector<Subscript>& subscripts) {
  std::string list;
  for (const Subscript& subscript : subscripts)
    list += text(list.empty() ? "" : ", ", spelt(subscript));
  return {base.array(std::span(subscripts)), text(base.recipe, '(', list, ')')};
}

/// Axis k of the result is axis `axes[k]` of its buffer.
Layout permuted(std::string_view kind, const Shape& shape, DType dtype, const Shape& axes) {
  Shape stored = shape;
  for (int axis = 0; axis < rank_of(shape); ++axis) stored[axes[axis]] = shape[axis];
  const Layout base = buffer(kind, stored, dtype);
  return {base.array.permute(std::vector<int>(axes.begin(), axes.end())),
          text(base.recipe, ".permute(", braced(axes), ')')};
}

void add_permuted(std::vector<Layout>& list, const Shape& shape, DType dtype) {
  const int rank = rank_of(shape);
  Shape axes = resolve_axes("layouts", all, rank);
  if (rank >= 3) {
    std::rotate(axes.begin(), axes.begin() + 1, axes.end());
    list.push_back(permuted("permuted", shape, dtype, axes));
    std::sort(axes.begin(), axes.end());
    std::swap(axes[0], axes[1]);
    list.push_back(permuted("permuted", shape, dtype, axes));
  }
  std::sort(axes.begin(), axes.end(), std::greater());
  list.push_back(permuted("transposed", shape, dtype, axes));
}

void add_offset(std::vector<Layout>& list, const Shape& shape, DType dtype) {
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    Shape larger = shape;
    larger[axis] += 3;
    std::vector<Subscript> subscripts(shape.size(), all);
    subscripts[axis] = range(1, 1 + shape[axis]);
    list.push_back(indexed(buffer("offset", larger, dtype), subscripts));
  }
}

void add_tensors(std::vector<Layout>& list, const Shape& shape, DType dtype) {
  const int rank = rank_of(shape);
  if (rank == max_rank) return;
  for (const auto& [axis, order] : {std::pair(rank, Order::c), std::pair(rank / 2, Order::f)}) {
    std::vector<Subscript> subscripts(rank + 1, all);
    subscripts[axis] = 1;
    list.push_back(indexed(
        buffer("tensor along dimension", with_inserted(shape, axis, 3), dtype, order), subscripts));
  }
}

void add_stepped(std::vector<Layout>& list, const Shape& shape, DType dtype) {
  if (shape.empty()) return;
  const std::size_t last = shape.size() - 1;
  std::vector<Subscript> subscripts(shape.size(), range(none, none, -1));
  list.push_back(indexed(buffer("reversed", shape, dtype), subscripts));

  Shape larger = shape;
  larger[last] *= 2;
  std::fill(subscripts.begin(), subscripts.end(), all);
  subscripts[last] = range(none, none, 2);
  list.push_back(indexed(buffer("stepped", larger, dtype), subscripts));

  larger[0] = shape[0] * 3;
  subscripts[0] = range(none, none, -3);
  list.push_back(indexed(buffer("stepped backwards", larger, dtype, Order::f), subscripts));
}

Layout broadcast(const Layout& source, const Shape& shape) {
  const NDArray& array = source.array;
  return {
      make_view(array, shape, broadcast_strides(array.shape(), array.strides(), shape)).read_only(),
      text("broadcast: broadcast_to(", source.recipe, ", ", braced(shape), ')')};
}

}  // namespace

NDArray seeded_values(const Shape& shape, std::uint64_t seed, DType dtype) {
  const NDArray values =
      allocate("seeded_values", shape, is_complex(dtype) ? DType::complex128 : DType::float64);
  auto* parts = reinterpret_cast<double*>(host_bytes("seeded_values", values));
  Sequence sequence(seed);
  std::generate_n(parts, values.size() * (is_complex(dtype) ? 2 : 1), [&] {
    if (dtype == DType::boolean) return static_cast<double>(sequence.below(2));
    if (is_signed_integer(dtype)) return static_cast<double>(sequence.below(201) - 100);
    if (is_unsigned_integer(dtype)) return static_cast<double>(sequence.below(101));
    return sequence.between_minus_and_plus_one();
  });
  return dtype == values.dtype() ? sent_home(values) : sent_home(values.astype(dtype));
}

std::vector<Layout> layouts_of(const NDArray& values) {
  const Shape& shape = values.shape();
  const DType dtype = values.dtype();
  std::vector<Layout> list{buffer("c", shape, dtype)};
  if (values.rank() >= 2) {
    list.push_back(buffer("f", shape, dtype, Order::f));
    add_permuted(list, shape, dtype);
  }
  add_offset(list, shape, dtype);
  add_tensors(list, shape, dtype);
  const Layout flat =
      indexed(buffer("reshaped", {values.size() + 2}, dtype), {range(1, values.size() + 1)});
  list.push_back(
      {flat.array.reshape_view(shape), text(flat.recipe, ".reshape(", braced(shape), ')')});
  add_stepped(list, shape, dtype);
  for (const Layout& layout : list) copy_into(values, layout.array);
  return list;
}

std::vector<Layout> layouts(const Shape& shape, std::uint64_t seed, DType dtype) {
  const auto values_text = [&](const Shape& of) {
    return text("seeded_values(", braced(of), ", ", seed, ", ", spelt(dtype), ')');
  };
  std::vector<Layout> list = layouts_of(seeded_values(shape, seed, dtype));
  for (Layout& layout : list) layout.recipe += text(", assigned ", values_text(shape));

  std::vector<Shape> sources{Shape{}};
  if (shape.size() >= 2) {
    sources.push_back(without_axis(shape, 0));
    sources.push_back(joined(without_axis(shape, rank_of(shape) - 1), {1}));
  }
  for (const Shape& source : sources) {
    list.push_back(broadcast({seeded_values(source, seed, dtype), values_text(source)}, shape));
  }
  return list;
}

std::vector<Shape> broadcastable_shapes(int count, std::uint64_t seed, int largest_rank,
                                        Index largest_size) {
  if (count < 0 || largest_rank < 0 || largest_rank > max_rank || largest_size < 1) {
    fail<ValueError>("broadcastable_shapes", "count ", count, ", largest rank ", largest_rank,
                     " and largest size ", largest_size, "; use a count from 0, a rank from 0 to ",
                     max_rank, " and a size from 1");
  }
  Sequence sequence(seed);
  Shape whole = filled_shape(static_cast<int>(sequence.below(largest_rank + 1)), 0);
  for (Index& size : whole) size = 1 + sequence.below(largest_size);

  std::vector<Shape> shapes(count);
  const int rank = rank_of(whole);
  for (Shape& shape : shapes) {
    const Index dropped = sequence.below(2) == 0 ? 0 : sequence.below(rank + 1);
    shape = sub_shape(whole, static_cast<int>(dropped), rank);
    for (Index& size : shape) size = sequence.below(3) == 0 ? 1 : size;
  }
  return shapes;
}

}  // namespace ndx::testing
