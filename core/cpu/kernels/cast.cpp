// Kernels that convert between dtypes.
#include <array>
#include <bit>

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/cast.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

template <class To, class From>
void cast_loop(const void* const* inputs, void* output, Index count) {
  const auto* from = static_cast<const Stored<From>*>(inputs[0]);
  auto* to = static_cast<Stored<To>*>(output);
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = 0; i < count; ++i) {
    // The conversion of a bool would become a branch.
    if constexpr (Boolean<From>) {
      to[i] = convert<To>(std::min(from[i], std::uint8_t{1}));
    } else {
      to[i] = convert<To>(from[i]);
    }
  }
}

template <std::size_t bytes>
void copy_loop(const void* const* inputs, void* output, Index count) {
  copy_bytes(output, inputs[0], count * Index{bytes});
}

#if NDX_HAS_HALF_LANES
template <class To, class From>
void hardware_half_loop(const void* const* inputs, void* output, Index count) {
  constexpr Index width = hn::MaxLanes(hn::ScalableTag<float>());
  const auto* from = static_cast<const From*>(inputs[0]);
  auto* to = static_cast<To*>(output);
  Index i = 0;
  for (; i + width <= count; i += width) store_lanes(load_lanes(from + i), to + i);
  for (; i < count; ++i) to[i] = convert<To>(from[i]);
}
template <>
void cast_loop<float, Float16>(const void* const* inputs, void* output, Index count) {
  hardware_half_loop<float, Float16>(inputs, output, count);
}
template <>
void cast_loop<Float16, float>(const void* const* inputs, void* output, Index count) {
  hardware_half_loop<Float16, float>(inputs, output, count);
}
#endif

#if NDX_HAS_VECTORS
template <class From>
void byte_to_float_loop(const void* const* inputs, void* output, Index count) {
  const hn::ScalableTag<float> tag;
  const hn::RebindToSigned<decltype(tag)> whole;
  const hn::Rebind<std::uint8_t, decltype(tag)> narrow;
  constexpr Index width = hn::MaxLanes(tag);
  const auto* from = static_cast<const std::uint8_t*>(inputs[0]);
  auto* to = static_cast<float*>(output);
  constexpr std::uint8_t most = std::numeric_limits<From>::max();
  Index i = 0;
  for (; i + width <= count; i += width) {
    auto x = hn::PromoteTo(whole, hn::LoadU(narrow, from + i));
    if constexpr (Boolean<From>) x = hn::Min(x, hn::Set(whole, most));
    hn::StoreU(hn::ConvertTo(tag, x), tag, to + i);
  }
  for (; i < count; ++i) to[i] = std::min(from[i], most);
}
template <>
void cast_loop<float, bool>(const void* const* inputs, void* output, Index count) {
  byte_to_float_loop<bool>(inputs, output, count);
}
template <>
void cast_loop<float, std::uint8_t>(const void* const* inputs, void* output, Index count) {
  byte_to_float_loop<std::uint8_t>(inputs, output, count);
}

template <>
void cast_loop<std::int32_t, double>(const void* const* inputs, void* output, Index count) {
  const hn::ScalableTag<double> tag;
  const hn::Rebind<std::int32_t, decltype(tag)> whole;
  constexpr Index width = hn::MaxLanes(tag);
  const auto* from = static_cast<const double*>(inputs[0]);
  auto* to = static_cast<std::int32_t*>(output);
  const auto lowest = hn::Set(tag, std::numeric_limits<std::int32_t>::min());
  Index i = 0;
  for (; i + width <= count; i += width) {
    const auto x = hn::LoadU(tag, from + i);
    const auto number = hn::Max(hn::IfThenElseZero(hn::Eq(x, x), x), lowest);
    hn::StoreU(hn::DemoteTo(whole, number), whole, to + i);
  }
  for (; i < count; ++i) to[i] = convert<std::int32_t>(from[i]);
}
#endif

#if HWY_TARGET == HWY_AVX2
/// This target has no instruction for it, but a small whole number can be read off a sum's digits.
template <>
void cast_loop<std::int64_t, double>(const void* const* inputs, void* output, Index count) {
  const hn::ScalableTag<double> tag;
  const hn::ScalableTag<std::int64_t> whole;
  constexpr Index width = hn::MaxLanes(tag);
  const auto* from = static_cast<const double*>(inputs[0]);
  auto* to = static_cast<std::int64_t*>(output);
  const auto rounder = hn::Set(tag, 0x1.8p52);
  for (Index i = 0; i < count;) {
    for (; i + width <= count; i += width) {
      const auto x = hn::LoadU(tag, from + i);
      if (!hn::AllTrue(tag, hn::Lt(hn::Abs(x), hn::Set(tag, 0x1p51)))) break;
      hn::StoreU(hn::BitCast(whole, hn::Trunc(x) + rounder) - hn::BitCast(whole, rounder), whole,
                 to + i);
    }
    for (const Index end = std::min(count, i + 64); i < end; ++i)
      to[i] = convert<std::int64_t>(from[i]);
  }
}
#endif

/// A conversion in two exact or once-rounded steps, which saves compiling a loop for a rare pair.
template <Kernel first, Kernel second, std::size_t from_bytes, std::size_t to_bytes>
void two_step_loop(const void* const* inputs, void* output, Index count) {
  constexpr Index block = 256;
  alignas(64) double between[block];
  const void* const middle = between;
  for (Index done = 0; done < count; done += block) {
    const void* const from = static_cast<const std::byte*>(inputs[0]) + done * from_bytes;
    first(&from, between, std::min(block, count - done));
    second(&middle, static_cast<std::byte*>(output) + done * to_bytes,
           std::min(block, count - done));
  }
}

void round_to_odd_loop(const void* const* inputs, void* output, Index count) {
  const auto* from = static_cast<const double*>(inputs[0]);
  auto* to = static_cast<float*>(output);
  // The bits that a float lacks are folded into its last. Where it lacks more, so that this does
  // round, float16 has only zero or infinity.
  constexpr std::uint64_t lacking = (std::uint64_t{1} << 29) - 1;
  for (Index i = 0; i < count; ++i) {
    const auto bits = std::bit_cast<std::uint64_t>(from[i]);
    to[i] =
        static_cast<float>(std::bit_cast<double>((bits | ((bits & lacking) + lacking)) & ~lacking));
  }
}

template <class To, class From>
constexpr Kernel cast_for();

template <class To, class Between, class From>
constexpr Kernel cast_through() {
  return two_step_loop<cast_for<Between, From>(), cast_for<To, Between>(), sizeof(From),
                       sizeof(To)>;
}

template <class To, class From>
constexpr Kernel cast_for() {
  constexpr bool both_integers = IntegerElement<To> && IntegerElement<From>;
  if constexpr (std::is_same_v<To, From> || (both_integers && sizeof(To) == sizeof(From))) {
    return copy_loop<sizeof(To)>;
  } else if constexpr (both_integers && std::is_signed_v<To>) {
    return cast_for<std::make_unsigned_t<To>, From>();
  } else if constexpr (HalfElement<From> && !std::is_same_v<To, float>) {
    return cast_through<To, float, From>();
  } else if constexpr (std::is_same_v<To, Float16> && std::is_same_v<From, double>) {
    return two_step_loop<round_to_odd_loop, cast_loop<To, float>, sizeof(From), sizeof(To)>;
  } else if constexpr (HalfElement<To> && !Float<From>) {
    return cast_through<To, std::conditional_t<sizeof(From) <= 2, float, double>, From>();
  } else if constexpr (ComplexElement<From> && IntegerElement<To>) {
    return cast_through<To, typename From::value_type, From>();
  } else if constexpr (ComplexElement<To> && std::integral<From>) {
    return cast_through<To, typename To::value_type, From>();
  } else {
    return cast_loop<To, From>;
  }
}

template <std::size_t... pair>
const Kernel* table_of(std::index_sequence<pair...>) {
  static constexpr Kernel kernels[] = {
      cast_for<ElementOf<static_cast<DType>(pair % dtype_count)>,
               ElementOf<static_cast<DType>(pair / dtype_count)>>()...};
  return kernels;
}

const Kernel* cast_table() {
  return table_of(std::make_index_sequence<dtype_count * dtype_count>{});
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Kernel cast_kernel(DType from, DType to) {
  static const Kernel* const table = NDX_BEST_COPY(cast_table)();
  return table[static_cast<int>(from) * dtype_count + static_cast<int>(to)];
}

}  // namespace ndx::kernels
#endif
