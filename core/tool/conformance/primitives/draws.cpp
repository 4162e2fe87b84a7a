#include "tool/conformance/primitives/draws.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace ndx::conformance {
namespace {

std::vector<Wide> special_floats(const FloatFormat& format) {
  const Wide least = format.ulp(0);
  std::vector<Wide> values{std::numeric_limits<Wide>::quiet_NaN()};
  for (const Wide value :
       {0.0L, least, least / format.epsilon(), 0.5L, 1.0L, 1 + format.epsilon(), 2.0L, 2.5L, 3.0L,
        128.0L, 1 / format.epsilon() - 0.5L, 0x1p31L, 0x1p63L, format.largest(), Wide{infinity}}) {
    values.insert(values.end(), {value, -value});
  }
  return values;
}

std::vector<Wide> special_integers(DType dtype) {
  const Wide width = 8.0L * itemsize(dtype);
  const Wide half = std::exp2(width - 1);
  return {0,           1,        2,    3,        10, width - 1, width, 0x1p24L + 1,
          0x1p53L + 1, half - 1, half, half + 1, -7, -2,        -1};
}

/// One part of an element.
Wide draw_part(Case& c, DType dtype, Fill fill, Int size) {
  const bool is_float = is_inexact(dtype);
  const auto whole = [&](Int most) {
    if (dtype == DType::boolean) return static_cast<Wide>(c.integer(0, 1));
    return static_cast<Wide>(c.integer(is_unsigned_integer(dtype) ? 0 : -most, most));
  };
  if ((fill == Fill::special && c.one_in(2)) ||
      (fill == Fill::sprinkled && c.one_in(size / 3 + 2))) {
    const std::vector<Wide>& values = special_values(dtype);
    // The values that most often go wrong come up more often.
    if (is_float && c.one_in(4)) return c.one_in(2) ? values.front() : -0.0L;
    return values[c.integer(0, std::ssize(values) - 1)];
  }
  if (fill == Fill::ties) return is_float && c.one_in(8) ? -0.0L : whole(3);
  if (!is_float)
    return fill == Fill::near_one && dtype != DType::boolean ? 2 * whole(2) + 1 : whole(100);
  if (fill != Fill::offset) return c.uniform(-4, 4);
  return c.uniform() + (is_half(dtype) ? 16 : real_dtype(dtype) == DType::float32 ? 1e4 : 1e8);
}

Value draw_value(Case& c, DType dtype, Fill fill, Int size) {
  const bool has_parts = ndx::is_complex(dtype);
  if (fill == Fill::units || (fill == Fill::near_one && is_inexact(dtype))) {
    const Wide length = fill == Fill::units ? 1 : 1 + c.uniform() / std::sqrt(size + 3.0L);
    const Wide value = c.one_in(2) ? length : -length;
    const Wide other = fill == Fill::units ? 0 : c.uniform() / std::sqrt(size + 3.0L);
    return has_parts && c.one_in(2) ? Value{other, value} : Value{value, has_parts ? other : 0};
  }
  return {draw_part(c, dtype, fill, size), has_parts ? draw_part(c, dtype, fill, size) : 0};
}

void fill_with_bits(Case& c, Sample& sample, bool keeps_nans) {
  for (std::size_t at = 0; at < sample.bytes.size(); at += 8) {
    const std::uint64_t word = c.bits();
    std::memcpy(&sample.bytes[at], &word, std::min<std::size_t>(8, sample.bytes.size() - at));
  }
  if (keeps_nans || !is_inexact(sample.dtype)) return;
  // Libraries differ on what a signalling NaN does.
  for (Int i = 0; i < sample.size(); ++i) {
    if (std::isnan(magnitude(sample.get(i)))) sample.set(i, unwritten);
  }
}

void repeat_along(Sample& sample, Int axis) {
  const Int run = count_of({sample.shape.begin() + axis + 1, sample.shape.end()});
  for (Int i = 0; i < sample.size(); i += run) {
    if (i / run % sample.shape[axis] == 0) continue;
    std::copy(sample.element(i - run), sample.element(i), sample.element(i));
  }
  sample.repeated_axis = axis;
}

}  // namespace

Sizes draw_shape(Case& c, Int least_rank, Int most_rank) {
  const Kind kind = c.size_kind();
  Int rank = c.integer(std::max<Int>(least_rank, kind != Kind::small), kind <= Kind::small ? 4 : 3);
  if (kind == Kind::small && c.one_in(12)) rank = c.one_in(2) ? 7 : 32;
  Sizes shape(std::min(rank, most_rank));
  rank = std::ssize(shape);
  for (Int& size : shape) {
    size = rank > 4      ? 1 + c.one_in(rank / 4 + 1)
           : c.one_in(6) ? 1
                         : c.integer(2, rank > 2 ? 5 : 17);
  }
  if (kind == Kind::small) return shape;
  Int& chosen = shape[c.integer(0, rank - 1)];
  if (kind == Kind::empty) {
    chosen = 0;
    return shape;
  }
  const Int least = kind == Kind::medium ? 300 : kind == Kind::large ? 17'000 : 1'000'000;
  const Int count = c.integer(least, least * (kind == Kind::medium ? 5 : 2));
  if (c.one_in(3)) shape[c.integer(0, rank - 1)] = static_cast<Int>(std::sqrt(count) / 2) | 1;
  chosen = 1;
  chosen = count / count_of(shape) | 1;
  return shape;
}

Sizes draw_part_of(Case& c, Sizes shape) {
  if (c.one_in(2)) shape.erase(shape.begin(), shape.begin() + c.integer(0, std::ssize(shape)));
  for (Int& size : shape) size = c.one_in(3) ? 1 : size;
  return shape;
}

std::int32_t draw_axis(Case& c, const Sizes& shape) {
  const Int axis = c.one_in(2) ? std::ranges::max_element(shape) - shape.begin()
                               : c.integer(0, std::ssize(shape) - 1);
  return c.record("axis", static_cast<std::int32_t>(axis));
}

std::uint64_t draw_axes(Case& c, const Sizes& shape, bool may_be_empty) {
  const bool takes_all = c.one_in(4);
  std::uint64_t axes = 0;
  Sizes listed;
  for (Int axis = 0; axis < std::ssize(shape); ++axis) {
    const bool is_long = shape[axis] > 5000;
    if (!(takes_all || is_long || c.one_in(2)) || (shape[axis] == 0 && !may_be_empty)) continue;
    axes |= std::uint64_t{1} << axis;
    listed.push_back(axis);
  }
  c.add_argument("axes", in_brackets(listed));
  return axes;
}

DType draw_dtype(Case& c, FunctionRef<bool(DType)> suits) {
  while (true) {
    const auto dtype = static_cast<DType>(c.integer(0, dtype_count - 1));
    if (suits(dtype)) return dtype;
  }
}

DType draw_dtype(Case& c) {
  return draw_dtype(c, [](DType) { return true; });
}

DType draw_real_dtype(Case& c) {
  return draw_dtype(c, [](DType dtype) { return !is_complex(dtype); });
}

const char* name_of(Fill fill) {
  constexpr const char* names[] = {"ordinary", "ties",  "special",  "sprinkled", "wide",
                                   "bits",     "units", "near-one", "offset",    "constant"};
  return names[static_cast<int>(fill)];
}

Fill choose_fill(Case& c) { return pick_fill(c, {static_cast<Fill>(c.next_choice(4))}); }

Fill pick_fill(Case& c, std::initializer_list<Fill> fills) {
  const Fill fill = fills.begin()[c.integer(0, std::ssize(fills) - 1)];
  c.add_argument("data", name_of(fill));
  return fill;
}

const std::vector<Wide>& special_values(DType dtype) {
  static const auto lists = [] {
    std::array<std::vector<Wide>, dtype_count> made{std::vector<Wide>{0, 1, 2, 128, 255}};
    for (int i = 1; i < dtype_count; ++i) {
      const auto each = static_cast<DType>(i);
      made[i] = is_inexact(each) ? special_floats(FloatFormat(each)) : special_integers(each);
    }
    return made;
  }();
  return lists[static_cast<int>(dtype)];
}

Sample draw_sample(Case& c, std::string name, DType dtype, Sizes shape, Fill fill) {
  Sample sample(std::move(name), dtype, std::move(shape));
  const Int size = sample.size();
  if (fill >= Fill::wide && fill <= Fill::bits && dtype == DType::boolean) fill = Fill::special;
  if (fill == Fill::wide || fill == Fill::bits) {
    fill_with_bits(c, sample, fill == Fill::bits);
  } else if (fill == Fill::constant) {
    const Value value = is_inexact(dtype) ? Value{0.1L, 0.7L} : 1;
    for (Int i = 0; i < size; ++i) sample.set(i, value);
  } else {
    for (Int i = 0; i < size; ++i) sample.set(i, draw_value(c, dtype, fill, size));
  }
  if (!c.is_contiguous() && sample.rank() > 0 && c.one_in(6)) {
    repeat_along(sample, c.integer(0, sample.rank() - 1));
  }
  return sample;
}

}  // namespace ndx::conformance
