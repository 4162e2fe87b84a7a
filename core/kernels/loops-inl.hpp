// Turns the definition of an operation into kernels, once for each instruction set.
//
// An operation is a struct. Its static `of` overloads take single elements and say which dtypes it
// accepts; the compiler vectorises the loop over them. A static `lanes`, on Highway vectors, takes
// over for float and double, and so decides every result: the ragged end goes through it too.
#if defined(NDX_KERNELS_LOOPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_LOOPS_INL
#undef NDX_KERNELS_LOOPS_INL
#else
#define NDX_KERNELS_LOOPS_INL
#endif

#include <hwy/highway.h>

#include <cstring>
#include <utility>

#include "kernels/kinds.hpp"
#include "kernels/operations.hpp"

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

template <class Op, std::size_t inputs, std::size_t... dtype>
Kernel kernel_of(DType wanted, std::index_sequence<dtype...>) {
  static constexpr Kernel kernels[] = {
      loop_for<Op, ElementOf<static_cast<DType>(dtype)>>(std::make_index_sequence<inputs>{})...};
  return kernels[static_cast<int>(wanted)];
}

}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

/// One case of a switch over `Operation`, for the struct `op::name` and a variable `dtype`.
#define NDX_KERNEL_CASE(name, inputs, rule) \
  case Operation::name:                     \
    return kernel_of<op::name, inputs>(dtype, std::make_index_sequence<dtype_count>{});

#endif
