// Kernels that compare.
#include <bit>
#include <cmath>
#include <limits>

#include "cpu/kernels/dispatch.hpp"
#include "cpu/kernels/half_code.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/order.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {
namespace op {

struct maximum : TakesHalves {
  template <Computable T>
  static T of(T a, T b) {
    return is_nan(a) ? a : is_nan(b) || is_less(a, b) ? b : a;
  }
  template <class V>
  static HWY_INLINE V lanes(V a, V b) {
    return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(b)), b, a);
  }
};

struct minimum : TakesHalves {
  template <Computable T>
  static T of(T a, T b) {
    return is_nan(a) ? a : is_nan(b) || is_less(b, a) ? b : a;
  }
  template <class V>
  static HWY_INLINE V lanes(V a, V b) {
    return hn::IfThenElse(hn::Or(hn::Lt(b, a), hn::IsNaN(b)), b, a);
  }
};

struct fmax : TakesHalves {
  template <Computable T>
  static T of(T a, T b) {
    return is_nan(b) ? a : is_nan(a) || is_less(a, b) ? b : a;
  }
  template <class V>
  static HWY_INLINE V lanes(V a, V b) {
    return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(a)), b, a);
  }
};

struct fmin : TakesHalves {
  template <Computable T>
  static T of(T a, T b) {
    return is_nan(b) ? a : is_nan(a) || is_less(b, a) ? b : a;
  }
  template <class V>
  static HWY_INLINE V lanes(V a, V b) {
    return hn::IfThenElse(hn::Or(hn::Lt(b, a), hn::IsNaN(a)), b, a);
  }
};

struct relu : TakesHalves {
  template <Real T>
  static T of(T x) {
    return x <= T{0} ? T{0} : x;
  }
  template <class V>
  static HWY_INLINE V lanes(V x) {
    return hn::IfThenZeroElse(hn::Le(x, hn::Zero(hn::DFromV<V>())), x);
  }
};

struct clip : TakesHalves {
  template <Computable T>
  static T of(T x, T low, T high) {
    return minimum::of(maximum::of(x, low), high);
  }
  template <class V>
  static HWY_INLINE V lanes(V x, V low, V high) {
    return minimum::lanes(maximum::lanes(x, low), high);
  }
};

struct saturate {
  template <Real T>
  static T of(T x, T low, T high) {
    const T clipped = x < low ? low : x > high ? high : x;
    if constexpr (Float<T>) return std::abs(x) > std::numeric_limits<T>::max() ? x : clipped;
    return clipped;
  }
};

struct equal : SignBlind {
  template <Computable T>
  static bool of(T a, T b) {
    return a == b;
  }
  template <HalfElement T>
  static bool of(T a, T b) {
    const HalfCode x(a);
    const HalfCode y(b);
    return (int{x.is_ordered_with(y)} & int{x.rank == y.rank}) != 0;
  }
};

struct not_equal : SignBlind {
  template <Computable T>
  static bool of(T a, T b) {
    return a != b;
  }
  template <HalfElement T>
  static bool of(T a, T b) {
    return !equal::of(a, b);
  }
};

struct less {
  template <Computable T>
  static bool of(T a, T b) {
    return is_less(a, b);
  }
  template <HalfElement T>
  static bool of(T a, T b) {
    const HalfCode x(a);
    const HalfCode y(b);
    return (int{x.is_ordered_with(y)} & int{x.rank < y.rank}) != 0;
  }
};

struct less_equal {
  template <class T>
  requires std::is_arithmetic_v<T>
  static bool of(T a, T b) { return a <= b; }
  template <ComplexElement T>
  static bool of(T a, T b) {
    return is_less(a, b) || a == b;
  }
  template <HalfElement T>
  static bool of(T a, T b) {
    const HalfCode x(a);
    const HalfCode y(b);
    return (int{x.is_ordered_with(y)} & int{x.rank <= y.rank}) != 0;
  }
};

}  // namespace op

/// Two numbers of one type that compare as the two given do.
template <class A, class B>
HWY_INLINE auto comparable(A a, B b) {
  if constexpr (Float<B>) {
    // Each half is set in the digits of a power of two, which vectorises where a conversion does
    // not. Both are exact, and so is the error of their sum, which settles a tie.
    constexpr std::uint64_t sign = std::is_signed_v<A> ? std::uint64_t{1} << 63 : 0;
    const auto digits_in = [](double power, std::uint64_t digits) {
      return std::bit_cast<double>(std::bit_cast<std::uint64_t>(power) | digits);
    };
    const std::uint64_t bits = static_cast<std::uint64_t>(a) ^ sign;
    const double high = digits_in(0x1p84, bits >> 32) - (0x1p84 + static_cast<double>(sign));
    const double low = digits_in(0x1p52, bits & 0xFFFFFFFF) - 0x1p52;
    const double rounded = high + low;
    return std::pair(rounded == b ? (high - rounded) + low : rounded, rounded == b ? 0 : b);
  } else if constexpr (std::is_signed_v<A> && !Float<A>) {
    return std::pair(a < 0 ? 0 : static_cast<B>(a), a < 0 ? 1 : b);
  } else {
    const auto [second, first] = comparable(b, a);
    return std::pair(first, second);
  }
}

template <class Op, class A, class B>
void mixed_loop(const void* const* inputs, void* output, Index count) {
  const auto* a = static_cast<const A*>(inputs[0]);
  const auto* b = static_cast<const B*>(inputs[1]);
  auto* to = static_cast<std::uint8_t*>(output);
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = 0; i < count; ++i) {
    const auto pair = comparable(a[i], b[i]);
    to[i] = Op::of(pair.first, pair.second);
  }
}

template <class Op>
Kernel mixed_kernel(DType a, DType b) {
  using std::int64_t;
  using std::uint64_t;
  if (a == DType::int64)
    return b == DType::uint64 ? mixed_loop<Op, int64_t, uint64_t> : mixed_loop<Op, int64_t, double>;
  if (a == DType::uint64)
    return b == DType::int64 ? mixed_loop<Op, uint64_t, int64_t> : mixed_loop<Op, uint64_t, double>;
  return b == DType::int64 ? mixed_loop<Op, double, int64_t> : mixed_loop<Op, double, uint64_t>;
}

Kernel mixed_lookup(Operation operation, DType a, DType b) {
  switch (operation) {
    case Operation::equal: return mixed_kernel<op::equal>(a, b);
    case Operation::not_equal: return mixed_kernel<op::not_equal>(a, b);
    case Operation::less: return mixed_kernel<op::less>(a, b);
    default: return mixed_kernel<op::less_equal>(a, b);
  }
}

Kernel lookup(Operation operation, DType dtype) {
  switch (operation) {
    NDX_ORDER_OPERATIONS(NDX_KERNEL_CASE, NDX_KERNEL_CASE)
    default: return nullptr;
  }
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Kernel order_kernel(Operation operation, DType dtype) {
  return NDX_BEST_COPY(lookup)(operation, dtype);
}

Kernel mixed_comparison_kernel(Operation operation, DType a, DType b) {
  static const auto best = NDX_BEST_COPY(mixed_lookup);
  return best(operation, a, b);
}

}  // namespace ndx::kernels
#endif
