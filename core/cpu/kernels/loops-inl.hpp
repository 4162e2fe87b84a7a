// Turns the definition of an operation into kernels, once for each instruction set.
//
// An operation is a struct. Its static `of` overloads take single elements and say which dtypes it
// accepts; the compiler vectorises the loop over them. A static `lanes`, on Highway vectors, takes
// over for float and double, and so decides every result: the ragged end goes through it too.
// If `lanes` gives an Attempt, a static `complete` does the lanes that it left, or else `of` does.
// A static `is_doubtful` names the complex elements whose steps may have left the range, and
// `again` computes those in a roomier type; `pairs` is the complex counterpart of `lanes`.
// A static `line<T>` is the whole kernel for the types it accepts.
// One that fits none of this has a static `kernel` of the dtype instead.
#if defined(NDX_KERNELS_LOOPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_LOOPS_INL
#undef NDX_KERNELS_LOOPS_INL
#else
#define NDX_KERNELS_LOOPS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "cpu/kernels/kinds.hpp"
#include "cpu/kernels/operations.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

/// Asks for the memory that a loop which now reads `count` elements at `x` will want `distance`
/// bytes later: by default a page, where the processor's own prefetcher does not look.
template <Index count, std::size_t distance = 4096, class T>
HWY_INLINE void prefetch_ahead(const T* x) {
  for (std::size_t offset = 0; offset < count * sizeof(T); offset += 64) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(x) + distance + offset;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie beyond the array
    __builtin_prefetch(reinterpret_cast<void*>(address));
  }
}

/// The same for a loop that reads several rows side by side. It looks less far, as the rows may
/// compete for the same places in the cache.
template <Index rows, Index count, class T>
HWY_INLINE void prefetch_rows(const T* x, Index pitch) {
  for (Index row = 0; row < rows; ++row) prefetch_ahead<count, 384>(x + row * pitch);
}

/// Copies bytes that are apart or in place. Where the target lies just past the source within a
/// page, the string instruction of the C library's copy is many times slower on AMD's processors.
/// Going backward also keeps the loads from waiting for stores to what looks like their address.
HWY_INLINE void copy_bytes(void* target, const void* source, Index bytes) {
  auto* to = static_cast<std::uint8_t*>(target);
  const auto* from = static_cast<const std::uint8_t*>(source);
  const auto address = reinterpret_cast<std::uintptr_t>(to);
  const std::uintptr_t lead = (address - reinterpret_cast<std::uintptr_t>(from)) % 4096;
  if (!NDX_HAS_VECTORS || bytes < 2048 || lead == 0 || lead >= 64) {
    std::memmove(to, from, bytes);
    return;
  }
  const hn::ScalableTag<std::uint8_t> tag;
  constexpr Index width = hn::MaxLanes(tag);
  const auto copy = [&](Index at) HWY_ATTR { hn::StoreU(hn::LoadU(tag, from + at), tag, to + at); };
  copy(bytes - width);
  const auto ragged = static_cast<Index>((address + bytes) % width);
  for (Index at = bytes - ragged - width; at > 0; at -= width) copy(at);
  copy(0);
}

/// The base of an operation that gives the same bits for signed and unsigned integers.
struct SignBlind {};

/// The base of an operation whose vector steps are many, and each wait for the one before.
struct LongChain {};

/// The base of an operation that is so cheap that half types are best converted in its own loop.
/// Its `lanes` must give a NaN only from its inputs or from the processor.
struct TakesHalves {};

/// Results of which only some are right.
template <class V>
struct Attempt {
  V value;
  hn::Mask<hn::DFromV<V>> is_done;

  HWY_INLINE V or_else(V others) const { return hn::IfThenElse(is_done, value, others); }

  /// Takes the lanes that another has done, among the `wanted` ones.
  HWY_INLINE void add(hn::Mask<hn::DFromV<V>> wanted, Attempt other) {
    const auto taken = hn::And(wanted, other.is_done);
    value = hn::IfThenElse(taken, other.value, value);
    is_done = hn::Or(is_done, taken);
  }
};

/// Whether all of at least one element have the same bits.
template <class T>
HWY_INLINE bool is_uniform(const T* x, Index count) {
  return std::memcmp(x, x + 1, (count - 1) * sizeof(T)) == 0;
}

/// T, once for each input of a pack.
template <class T, std::size_t>
using Each = T;

template <class Op, class T, std::size_t... input>
void element_loop(const void* const* inputs, void* output, Index count) {
  using Result = Stored<decltype(Op::of(Each<T, input>{}...))>;
  const Stored<T>* const from[] = {static_cast<const Stored<T>*>(inputs[input])...};
  auto* to = static_cast<Result*>(output);
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = 0; i < count; ++i) to[i] = Op::of(static_cast<T>(from[input][i])...);
}

/// A complex type whose range holds any product or quotient of three of T's parts.
template <class T>
using Roomy = std::complex<std::conditional_t<sizeof(T) == 8, double, long double>>;

/// As element_loop, but doubtful results of finite inputs are worked out again in a roomier type.
template <class Op, class T, std::size_t... input>
void checked_loop(const void* const* inputs, void* output, Index count) {
  using Part = typename T::value_type;
  using Flag = std::conditional_t<sizeof(Part) == 4, std::uint32_t, std::uint64_t>;
  constexpr Index portion = 128;
  // The parts are made apart: side by side, g++ 12 fuses their last steps in spite of
  // -ffp-contract=off, and only in some of the loop.
  HWY_ALIGN Part reals[portion];
  HWY_ALIGN Part imaginaries[portion];
  const auto at = [](const Part* parts, Index i) { return T(parts[2 * i], parts[2 * i + 1]); };
  for (Index first = 0; first < count; first += portion) {
    const Index length = std::min(portion, count - first);
    const Part* const from[] = {static_cast<const Part*>(inputs[input]) + 2 * first...};
    Flag has_doubts = 0;
    for (Index i = 0; i < length; ++i) {
      const T result = Op::of(at(from[input], i)...);
      has_doubts |= Op::is_doubtful(result, at(from[input], i)...) ? ~Flag{0} : 0;
      reals[i] = result.real();
      imaginaries[i] = result.imag();
    }
    for (Index i = 0; has_doubts != 0 && i < length; ++i) {
      if (!Op::is_doubtful(T(reals[i], imaginaries[i]), at(from[input], i)...)) continue;
      if (!(is_finite(at(from[input], i)) && ...)) continue;
      const auto result = Op::again(Roomy<T>(at(from[input], i))...);
      reals[i] = static_cast<Part>(result.real());
      imaginaries[i] = static_cast<Part>(result.imag());
    }
    Part* const to = static_cast<Part*>(output) + 2 * first;
    for (Index i = 0; i < length; ++i) {
      to[2 * i] = reals[i];
      to[2 * i + 1] = imaginaries[i];
    }
  }
}

/// The same results, sooner, where only those that are not finite are doubtful.
template <class Op, class T, std::size_t... input>
void pair_loop(const void* const* inputs, void* output, Index count) {
  using Part = typename T::value_type;
  const hn::ScalableTag<Part> tag;
  constexpr Index width = hn::MaxLanes(tag);
  const Part* const from[] = {static_cast<const Part*>(inputs[input])...};
  auto* to = static_cast<Part*>(output);
  const auto largest = hn::Set(tag, std::numeric_limits<Part>::max());
  for (Index i = 0; i < 2 * count;) {
    for (; i + width <= 2 * count; i += width) {
      const auto result = Op::pairs(hn::LoadU(tag, from[input] + i)...);
      if (!hn::AllTrue(tag, hn::Le(hn::Abs(result), largest))) break;
      hn::StoreU(result, tag, to + i);
    }
    const Index length = std::min<Index>(count - i / 2, 64);
    const void* const rest[] = {from[input] + i...};
    checked_loop<Op, T, input...>(rest, to + i, length);
    i += 2 * length;
  }
}

/// Several vectors are worked on side by side, so that the long chains of exp and its like overlap.
template <class Op>
inline constexpr Index vectors_at_once = std::is_base_of_v<LongChain, Op> ? 4 : 2;

/// The type in whose vectors T is worked on.
template <class T>
using Lane = std::conditional_t<HalfElement<T>, float, T>;

template <Float T>
HWY_INLINE Vector<T> load_lanes(const T* from) {
  return hn::LoadU(hn::ScalableTag<T>(), from);
}
template <Float T>
HWY_INLINE void store_lanes(Vector<T> x, T* to) {
  hn::StoreU(x, hn::ScalableTag<T>(), to);
}

// These targets convert float16 in hardware. Highway's software form neither rounds nor keeps NaN.
#undef NDX_HAS_HALF_LANES
#define NDX_HAS_HALF_LANES (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3)
#if NDX_HAS_HALF_LANES
template <class T>
using TagBesideFloats = hn::Rebind<T, hn::ScalableTag<float>>;

HWY_INLINE Vector<float> load_lanes(const Float16* from) {
  const auto* halves = reinterpret_cast<const hwy::float16_t*>(from);
  return hn::PromoteTo(hn::ScalableTag<float>(),
                       hn::LoadU(TagBesideFloats<hwy::float16_t>(), halves));
}
HWY_INLINE void store_lanes(Vector<float> x, Float16* to) {
  const TagBesideFloats<hwy::float16_t> narrow;
  hn::StoreU(hn::DemoteTo(narrow, x), narrow, reinterpret_cast<hwy::float16_t*>(to));
}
HWY_INLINE Vector<float> load_lanes(const BFloat16* from) {
  const auto halves = hn::LoadU(TagBesideFloats<std::uint16_t>(), &from->bits);
  const auto bits = hn::PromoteTo(TagBesideFloats<std::uint32_t>(), halves);
  return hn::BitCast(hn::ScalableTag<float>(), hn::ShiftLeft<16>(bits));
}
/// The lower half of a NaN must be zero.
HWY_INLINE void store_lanes(Vector<float> x, BFloat16* to) {
  const TagBesideFloats<std::uint32_t> wide;
  const TagBesideFloats<std::uint16_t> narrow;
  const auto bits = hn::BitCast(wide, x);
  const auto is_odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(wide, 1));
  const auto rounded = hn::ShiftRight<16>(bits + hn::Set(wide, 0x7FFF) + is_odd);
  hn::StoreU(hn::DemoteTo(narrow, hn::BitCast(TagBesideFloats<std::int32_t>(), rounded)), narrow,
             &to->bits);
}
#endif

/// Does the lanes that are not done. The vectors come by reference for the reason in wide/call.hpp.
template <class Op, class V, class... Inputs>
HWY_NOINLINE void complete_lanes(Attempt<V>& attempt, const Inputs&... inputs) {
  if constexpr (requires { Op::complete(attempt, inputs...); }) {
    attempt.value = Op::complete(attempt, inputs...);
  } else {
    using T = hn::TFromV<V>;
    const hn::DFromV<V> tag;
    T lanes[4][hn::MaxLanes(tag)];
    static_assert(sizeof...(inputs) == 2);
    T* row = lanes[0];
    for (const V* input : {&inputs..., static_cast<const V*>(&attempt.value)}) {
      hn::StoreU(*input, tag, row);
      row += hn::MaxLanes(tag);
    }
    hn::StoreU(hn::IfThenZeroElse(attempt.is_done, hn::Set(tag, 1)), tag, lanes[3]);
    for (std::size_t i = 0; i < hn::MaxLanes(tag); ++i) {
      if (lanes[3][i] != 0) lanes[2][i] = Op::of(lanes[0][i], lanes[1][i]);
    }
    attempt.value = hn::LoadU(tag, lanes[2]);
  }
}

template <class Op, class V, class... Inputs>
HWY_INLINE V completed(V value, Inputs...) {
  return value;
}
template <class Op, class V, class... Inputs>
HWY_INLINE V completed(Attempt<V> attempt, Inputs... inputs) {
  if (HWY_LIKELY(hn::AllTrue(hn::DFromV<V>(), attempt.is_done))) return attempt.value;
  // The copies keep the originals in registers.
  Attempt<V> copy = attempt;
  complete_lanes<Op>(copy, Inputs{inputs.raw}...);
  return copy.value;
}

template <class Op, class... Inputs>
HWY_INLINE auto all_lanes(Inputs... inputs) {
  return completed<Op>(Op::lanes(inputs...), inputs...);
}

template <class Op, class T, std::size_t... input>
void vector_loop(const void* const* inputs, void* output, Index count) {
  const hn::ScalableTag<Lane<T>> tag;
  constexpr Index width = hn::MaxLanes(tag);
  const T* const from[] = {static_cast<const T*>(inputs[input])...};
  auto* to = static_cast<T*>(output);
  Index i = 0;
  constexpr Index group = vectors_at_once<Op>;
  for (; i + group * width <= count; i += group * width) {
    decltype(Op::lanes(load_lanes(from[input])...)) results[group];
    HWY_UNROLL(4)
    for (Index k = 0; k < group; ++k)
      results[k] = Op::lanes(load_lanes(from[input] + i + k * width)...);
    HWY_UNROLL(4)
    for (Index k = 0; k < group; ++k) {
      const Index at = i + k * width;
      store_lanes(completed<Op>(results[k], load_lanes(from[input] + at)...), to + at);
    }
  }
  for (; i + width <= count; i += width)
    store_lanes(all_lanes<Op>(load_lanes(from[input] + i)...), to + i);
  if (i == count) return;
    // Spare lanes repeat an element, so that they ask for no method of their own.
#if !HWY_MEM_OPS_MIGHT_FAULT
  if constexpr (Float<T>) {
    const auto inside = hn::FirstN(tag, count - i);
    const auto result = all_lanes<Op>(hn::IfThenElse(
        inside, hn::MaskedLoad(inside, tag, from[input] + i), hn::Set(tag, from[input][i]))...);
    return hn::BlendedStore(result, inside, tag, to + i);
  }
#endif
  const std::size_t bytes = (count - i) * sizeof(T);
  T padded[sizeof...(input)][width];
  (std::fill_n(padded[input], width, from[input][i]), ...);
  (std::memcpy(padded[input], from[input] + i, bytes), ...);
  store_lanes(all_lanes<Op>(load_lanes(padded[input])...), padded[0]);
  std::memcpy(to + i, padded[0], bytes);
}

/// A function of a complex number that is a real `operation` on its imaginary and real parts.
template <Operation operation, ComplexElement T>
void parts_loop(const void* const* inputs, void* output, Index count) {
  using Part = typename T::value_type;
  const Kernel kernel = find_kernel(operation, dtype_of<Part>);
  constexpr Index portion = 128;
  HWY_ALIGN Part parts[2][portion];
  const void* const operands[] = {parts[1], parts[0]};
  for (Index first = 0; first < count; first += portion) {
    const Index length = std::min(portion, count - first);
    const Part* const from = static_cast<const Part*>(inputs[0]) + 2 * first;
    prefetch_ahead<2 * portion, 2 * portion * sizeof(Part)>(from);
    for (Index i = 0; i < length; ++i) {
      parts[0][i] = from[2 * i];
      parts[1][i] = from[2 * i + 1];
    }
    kernel(operands, static_cast<Part*>(output) + first, length);
  }
}

template <class Op, class T, std::size_t... input>
constexpr Kernel loop_for(std::index_sequence<input...> inputs) {
  if constexpr (NDX_HAS_HALF_LANES && HalfElement<T> && std::is_base_of_v<TakesHalves, Op>) {
    return vector_loop<Op, T, input...>;
  } else if constexpr (!requires { Op::of(Each<T, input>{}...); }) {
    return nullptr;
  } else if constexpr (requires { Op::template line<T>(nullptr, nullptr, 0); }) {
    return Op::template line<T>;
  } else if constexpr (std::is_base_of_v<SignBlind, Op> && is_signed_integer(dtype_of<T>)) {
    return loop_for<Op, std::make_unsigned_t<T>>(inputs);
  } else if constexpr (requires { Op::is_doubtful(T{}, Each<T, input>{}...); }) {
    using Parts = Vector<typename T::value_type>;
    if constexpr (requires { Op::pairs(std::declval<Each<Parts, input>>()...); }) {
      return pair_loop<Op, T, input...>;
    } else {
      return checked_loop<Op, T, input...>;
    }
  } else if constexpr (NDX_HAS_VECTORS && Float<T>) {
    if constexpr (requires { Op::lanes(std::declval<Each<Vector<T>, input>>()...); }) {
      return vector_loop<Op, T, input...>;
    } else {
      return element_loop<Op, T, input...>;
    }
  } else {
    return element_loop<Op, T, input...>;
  }
}

/// Whether the struct takes the dtype just if its row says so. Half types are the struct's choice.
template <class Op, class T, std::size_t... input>
constexpr bool agrees_with(const OperationRow& row, std::index_sequence<input...>) {
  return HalfElement<T> || row.takes(dtype_of<T>) == requires { Op::of(Each<T, input>{}...); };
}

template <class Op, Operation operation, std::size_t... dtype>
Kernel kernel_of(DType wanted, std::index_sequence<dtype...>) {
  if constexpr (requires { Op::kernel(wanted); }) {
    return Op::kernel(wanted);
  } else {
    using Inputs = std::make_index_sequence<row_of(operation).inputs>;
    static_assert((
        agrees_with<Op, ElementOf<static_cast<DType>(dtype)>>(row_of(operation), Inputs{}) && ...));
    static constexpr Kernel kernels[] = {
        loop_for<Op, ElementOf<static_cast<DType>(dtype)>>(Inputs{})...};
    return kernels[static_cast<int>(wanted)];
  }
}

}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

/// One case of a switch over `Operation`, for the struct `op::name` and a variable `dtype`.
#define NDX_KERNEL_CASE(id, name, ...) \
  case Operation::name:                \
    return kernel_of<op::name, Operation::name>(dtype, std::make_index_sequence<dtype_count>{});

#endif
