// Turns the definition of an operation into kernels, once for each instruction set.
//
// An operation is a struct. Its static `of` overloads take single elements and say which dtypes it
// accepts; the compiler vectorises the loop over them. A static `lanes`, on Highway vectors, takes
// over for float and double, and so decides every result: the ragged end goes through it too.
// A static `is_doubtful` names the complex elements whose steps may have left the range, and
// `again` computes those in a roomier type; `pairs` is the complex counterpart of `lanes`.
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

/// The base of an operation that gives the same bits for signed and unsigned integers.
struct SignBlind {};

/// The base of an operation whose vector steps are many, and each wait for the one before.
struct LongChain {};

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

template <class Op, class T, std::size_t... input>
void vector_loop(const void* const* inputs, void* output, Index count) {
  const hn::ScalableTag<T> tag;
  constexpr Index width = hn::MaxLanes(tag);
  const T* const from[] = {static_cast<const T*>(inputs[input])...};
  auto* to = static_cast<T*>(output);
  Index i = 0;
  constexpr Index group = vectors_at_once<Op>;
  for (; i + group * width <= count; i += group * width) {
    Vector<T> results[group];
    HWY_UNROLL(4)
    for (Index k = 0; k < group; ++k)
      results[k] = Op::lanes(hn::LoadU(tag, from[input] + i + k * width)...);
    HWY_UNROLL(4)
    for (Index k = 0; k < group; ++k) hn::StoreU(results[k], tag, to + i + k * width);
  }
  for (; i + width <= count; i += width) {
    hn::StoreU(Op::lanes(hn::LoadU(tag, from[input] + i)...), tag, to + i);
  }
  if (i == count) return;
#if HWY_MEM_OPS_MIGHT_FAULT
  const std::size_t bytes = (count - i) * sizeof(T);
  T padded[sizeof...(input)][width] = {};
  (std::memcpy(padded[input], from[input] + i, bytes), ...);
  hn::StoreU(Op::lanes(hn::LoadU(tag, padded[input])...), tag, padded[0]);
  std::memcpy(to + i, padded[0], bytes);
#else
  const auto inside = hn::FirstN(tag, count - i);
  hn::BlendedStore(Op::lanes(hn::MaskedLoad(inside, tag, from[input] + i)...), inside, tag, to + i);
#endif
}

template <class Op, class T, std::size_t... input>
constexpr Kernel loop_for(std::index_sequence<input...> inputs) {
  if constexpr (!requires { Op::of(Each<T, input>{}...); }) {
    return nullptr;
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
