// Kernels for logic, bits and the classes of floating-point numbers.
#include <bit>
#include <cmath>
#include <limits>

#include "cpu/kernels/dispatch.hpp"
#include "cpu/kernels/half_code.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/logic.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {
template <class T>
void where_loop(const void* const* inputs, void* output, Index count) {
  const auto* condition = static_cast<const std::uint8_t*>(inputs[0]);
  const auto* a = static_cast<const T*>(inputs[1]);
  const auto* b = static_cast<const T*>(inputs[2]);
  auto* to = static_cast<T*>(output);
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = 0; i < count; ++i) {
    const T if_true = a[i];
    const T if_false = b[i];
    to[i] = condition[i] != 0 ? if_true : if_false;
  }
}

/// As two words and a mask, since a choice between wider things becomes a branch.
template <>
void where_loop<std::complex<double>>(const void* const* inputs, void* output, Index count) {
  const auto* condition = static_cast<const std::uint8_t*>(inputs[0]);
  const auto* a = static_cast<const std::uint64_t*>(inputs[1]);
  const auto* b = static_cast<const std::uint64_t*>(inputs[2]);
  auto* to = static_cast<std::uint64_t*>(output);
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = 0; i < count; ++i) {
    const std::uint64_t mask = -std::uint64_t{condition[i] != 0};
    to[2 * i] = (a[2 * i] & mask) | (b[2 * i] & ~mask);
    to[2 * i + 1] = (a[2 * i + 1] & mask) | (b[2 * i + 1] & ~mask);
  }
}

/// Vectors shift bytes only by one distance for all, so each bit of the distance is a step.
template <class Op, bool is_left, class T>
void byte_shift_loop(const void* const* inputs, void* output, Index count) {
  const auto* a = static_cast<const T*>(inputs[0]);
  const auto* b = static_cast<const T*>(inputs[1]);
  auto* to = static_cast<T*>(output);
  Index i = 0;
#if NDX_HAS_VECTORS
  const hn::ScalableTag<T> tag;
  constexpr Index width = hn::MaxLanes(tag);
  for (; i + width <= count; i += width) {
    auto x = hn::LoadU(tag, a + i);
    const auto distance = hn::LoadU(tag, b + i);
    const auto has = [&](T bit) HWY_ATTR { return hn::TestBit(distance, hn::Set(tag, bit)); };
    const auto beyond = is_left || std::is_unsigned_v<T> ? hn::Zero(tag) : hn::ShiftRight<7>(x);
    x = hn::IfThenElse(has(4), is_left ? hn::ShiftLeft<4>(x) : hn::ShiftRight<4>(x), x);
    x = hn::IfThenElse(has(2), is_left ? hn::ShiftLeft<2>(x) : hn::ShiftRight<2>(x), x);
    x = hn::IfThenElse(has(1), is_left ? hn::ShiftLeft<1>(x) : hn::ShiftRight<1>(x), x);
    const auto is_within = hn::Eq(hn::AndNot(hn::Set(tag, 7), distance), hn::Zero(tag));
    hn::StoreU(hn::IfThenElse(is_within, x, beyond), tag, to + i);
  }
#endif
  for (; i < count; ++i) to[i] = Op::of(a[i], b[i]);
}

namespace op {

struct logical_and {
  template <Boolean T>
  static T of(T a, T b) {
    return a && b;
  }
};

struct logical_or {
  template <Boolean T>
  static T of(T a, T b) {
    return a || b;
  }
};

struct logical_xor {
  template <Boolean T>
  static T of(T a, T b) {
    return a != b;
  }
};

struct logical_not {
  template <Boolean T>
  static T of(T x) {
    return !x;
  }
};

struct bitwise_and : SignBlind {
  template <std::integral T>
  static T of(T a, T b) {
    return static_cast<T>(a & b);
  }
};

struct bitwise_or : SignBlind {
  template <std::integral T>
  static T of(T a, T b) {
    return static_cast<T>(a | b);
  }
};

struct bitwise_xor : SignBlind {
  template <std::integral T>
  static T of(T a, T b) {
    return static_cast<T>(a ^ b);
  }
};

struct invert : SignBlind {
  template <Boolean T>
  static T of(T x) {
    return !x;
  }
  template <IntegerElement T>
  static T of(T x) {
    return static_cast<T>(~x);
  }
};

struct left_shift : SignBlind {
  template <IntegerElement T>
  static T of(T a, T b) {
    return wrapping(b) < 8 * sizeof(T) ? static_cast<T>(wrapping(a) << b) : T{0};
  }
  template <IntegerElement T>
  requires(sizeof(T) == 1) static void line(const void* const* inputs, void* output, Index count) {
    byte_shift_loop<left_shift, true, std::uint8_t>(inputs, output, count);
  }
};

struct right_shift {
  template <IntegerElement T>
  static T of(T a, T b) {
    return static_cast<T>(wrapping(b) < 8 * sizeof(T) ? a >> b : is_less(a, T{0}) ? ~T{0} : T{0});
  }
  template <IntegerElement T>
  requires(sizeof(T) == 1) static void line(const void* const* inputs, void* output, Index count) {
    byte_shift_loop<right_shift, false, T>(inputs, output, count);
  }
};

struct isnan {
  template <Inexact T>
  static bool of(T x) {
    return is_nan(x);
  }
  template <HalfElement T>
  static bool of(T x) {
    return HalfCode(x).is_nan();
  }
};

struct isinf {
  template <Float T>
  static bool of(T x) {
    return std::abs(x) == std::numeric_limits<T>::infinity();
  }
  template <ComplexElement T>
  static bool of(T x) {
    return of(x.real()) || of(x.imag());
  }
  template <HalfElement T>
  static bool of(T x) {
    return HalfCode(x).size == HalfCode<T>::infinite;
  }
};

struct isfinite {
  template <Float T>
  static bool of(T x) {
    return std::abs(x) < std::numeric_limits<T>::infinity();
  }
  template <ComplexElement T>
  static bool of(T x) {
    return of(x.real()) && of(x.imag());
  }
  template <HalfElement T>
  static bool of(T x) {
    return HalfCode(x).size < HalfCode<T>::infinite;
  }
};

struct isposinf {
  template <Float T>
  static bool of(T x) {
    return x == std::numeric_limits<T>::infinity();
  }
};

struct isneginf {
  template <Float T>
  static bool of(T x) {
    return x == -std::numeric_limits<T>::infinity();
  }
};

struct signbit {
  template <Float T>
  static bool of(T x) {
    return std::bit_cast<hwy::MakeSigned<T>>(x) < 0;
  }
};

struct nan_to_num : SignBlind {
  template <std::integral T>
  static T of(T x) {
    return x;
  }
  template <Float T>
  static T of(T x) {
    return is_nan(x) ? T{0} : isinf::of(x) ? std::copysign(std::numeric_limits<T>::max(), x) : x;
  }
  template <HalfElement T>
  static T of(T x) {
    // The largest finite value is encoded just below infinity.
    if (isinf::of(static_cast<float>(x))) --x.bits;
    return is_nan(static_cast<float>(x)) ? T{} : x;
  }
  template <ComplexElement T>
  static T of(T x) {
    return {of(x.real()), of(x.imag())};
  }
};

struct where {
  static Kernel kernel(DType dtype) {
    return visit_width(itemsize(dtype), []<class T>(T) -> Kernel { return where_loop<T>; });
  }
};

struct convert {
  static Kernel kernel(DType) { return nullptr; }
};

}  // namespace op

Kernel lookup(Operation operation, DType dtype) {
  switch (operation) {
    NDX_LOGIC_OPERATIONS(NDX_KERNEL_CASE, NDX_KERNEL_CASE)
    default: return nullptr;
  }
}

/// Adding one to the exponent carries into the sign only from infinity and NaN. Unlike a comparison
/// of floats, this vectorises.
template <class Bits>
bool are_finite(const void* data, Index count, Index stride) {
  constexpr Bits one = Bits{1} << (sizeof(Bits) == 4 ? 23 : 52);
  constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  const auto* x = static_cast<const Bits*>(data);
  Bits carries = 0;
  if (stride == 1) {
    for (Index i = 0; i < count; ++i) carries |= (x[i] & (sign - one)) + one;
  } else {
    for (Index i = 0; i < count; ++i) carries |= (x[i * stride] & (sign - one)) + one;
  }
  return (carries & sign) == 0;
}

FiniteCheck finite_check_of_width(Index bytes) {
  return bytes == 4 ? are_finite<std::uint32_t> : are_finite<std::uint64_t>;
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Kernel logic_kernel(Operation operation, DType dtype) {
  return NDX_BEST_COPY(lookup)(operation, dtype);
}

FiniteCheck finite_check(DType dtype) {
  static const auto best = NDX_BEST_COPY(finite_check_of_width);
  return best(itemsize(dtype));
}

}  // namespace ndx::kernels
#endif
