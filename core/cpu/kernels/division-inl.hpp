// Whole quotients and remainders without the divide instruction for integers, which has no vector
// form, or fmod, which takes a step for each bit of the quotient. All results are exact.
#if defined(NDX_KERNELS_DIVISION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_DIVISION_INL
#undef NDX_KERNELS_DIVISION_INL
#else
#define NDX_KERNELS_DIVISION_INL
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {

/// Divides by one number other than zero, after Granlund and Montgomery, and rounds down.
template <IntegerElement T>
class Divisor {
  using U = std::make_unsigned_t<T>;
  __extension__ using Wide =
      std::conditional_t<sizeof(T) == 8, unsigned __int128,
                         std::conditional_t<sizeof(T) == 4, std::uint64_t, std::uint32_t>>;
  static constexpr int bits = 8 * sizeof(T);

public:
  HWY_INLINE explicit Divisor(T divisor) : flip_(sign_mask(static_cast<U>(divisor))) {
    const auto size = static_cast<U>((static_cast<U>(divisor) ^ flip_) - flip_);
    const int width = bits - std::countl_zero(static_cast<U>(size - 1));
    factor_ = static_cast<U>((((Wide{1} << width) - size) << bits) / size + 1);
    first_shift_ = std::min(width, 1);
    second_shift_ = width - first_shift_;
  }

  /// A negative n rounds down as the complement of its complement's quotient.
  HWY_INLINE T quotient_of(T x) const {
    const auto flipped = static_cast<U>(static_cast<U>(x) ^ flip_);
    const auto n = static_cast<U>(flipped - flip_);
    const U sign = sign_mask(n & flipped);
    const auto size = static_cast<U>(n ^ sign);
    const auto high = static_cast<U>(Wide{size} * factor_ >> bits);
    const auto sum = static_cast<U>(high + (static_cast<U>(size - high) >> first_shift_));
    return static_cast<T>(sum >> second_shift_ ^ sign);
  }

private:
  static HWY_INLINE U sign_mask(U x) {
    return std::is_signed_v<T> ? static_cast<U>(static_cast<T>(x) >> (bits - 1)) : U{0};
  }

  U flip_;
  U factor_;
  int first_shift_;
  int second_shift_;
};

/// Divides as many bytes as fill whole vectors, and returns how many. With 16 bits, a factor that
/// is rounded down is exact for the successor of any byte.
HWY_INLINE Index divide_bytes(const std::uint8_t* from, std::uint8_t divisor, std::uint8_t* to,
                              Index count) {
  const hn::ScalableTag<std::uint16_t> tag;
  constexpr Index width = 2 * hn::MaxLanes(tag);
  const auto factor = hn::Set(tag, static_cast<std::uint16_t>(65535 / divisor));
  const auto one = hn::Set(tag, 1);
  Index i = 0;
  for (; NDX_HAS_VECTORS && i + width <= count; i += width) {
    const auto pairs = hn::LoadU(tag, reinterpret_cast<const std::uint16_t*>(from + i));
    const auto low = hn::MulHigh(hn::And(pairs, hn::Set(tag, 255)) + one, factor);
    const auto high = hn::MulHigh(hn::ShiftRight<8>(pairs) + one, factor);
    hn::StoreU(hn::Or(low, hn::ShiftLeft<8>(high)), tag, reinterpret_cast<std::uint16_t*>(to + i));
  }
  return i;
}

/// Whether a float has two bits to spare beside each of these numbers.
template <IntegerElement T>
HWY_INLINE bool fit_in_floats(const T* a, const T* b, Index count) {
  if constexpr (sizeof(T) < 8) {
    return true;
  } else {
    constexpr std::uint64_t offset = std::is_signed_v<T> ? std::uint64_t{1} << 49 : 0;
    std::uint64_t seen = 0;
    for (Index i = 0; i < count; ++i) seen |= (wrapping(a[i]) + offset) | (wrapping(b[i]) + offset);
    return seen >> 50 == 0;
  }
}

/// For numbers that fit_in_floats, whose rounded quotient is whole only if the exact one is.
/// The host may trap a division by 0, so that is avoided with no choice for the compiler to undo.
template <IntegerElement T>
HWY_INLINE T quotient_in_floats(T a, T b) {
  if constexpr (sizeof(T) <= 2) {
    const float quotient = static_cast<float>(a) / static_cast<float>(b + (b == 0));
    return static_cast<T>(static_cast<int>(std::floor(quotient)) & -int{b != 0});
  } else {
    // Whole numbers go to and from the last digits of this, which vectorises where casts do not.
    constexpr double rounder = 0x1.8p52;
    constexpr auto digits = std::bit_cast<std::uint64_t>(rounder);
    const double x = std::bit_cast<double>(static_cast<std::uint64_t>(a) + digits) - rounder;
    const double y =
        std::bit_cast<double>(static_cast<std::uint64_t>(b) + (b == 0) + digits) - rounder;
    const double quotient = std::floor(x / y);
    return static_cast<T>((std::bit_cast<std::uint64_t>(quotient + rounder) - digits) &
                          -std::uint64_t{b != 0});
  }
}

/// The kernel of floor_divide, which `Op` does for single elements.
template <class Op, IntegerElement T>
HWY_NOINLINE void quotient_loop(const void* const* inputs, void* output, Index count) {
  const auto* a = static_cast<const T*>(inputs[0]);
  const auto* b = static_cast<const T*>(inputs[1]);
  auto* to = static_cast<T*>(output);
  constexpr Index worth_a_setup = 16;
  const bool fits = NDX_HAS_VECTORS && fit_in_floats(a, b, count);
  // No vector gives the upper half of a 64-bit product, so there floats are the faster.
  if (!(fits && sizeof(T) == 8) && count >= worth_a_setup && b[0] != 0 && is_uniform(b, count)) {
    const Divisor<T> divisor(b[0]);
    Index done = 0;
    if constexpr (std::is_same_v<T, std::uint8_t>) done = divide_bytes(a, b[0], to, count);
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = done; i < count; ++i) to[i] = divisor.quotient_of(a[i]);
  } else if (fits) {
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) to[i] = quotient_in_floats(a[i], b[i]);
  } else {
    for (Index i = 0; i < count; ++i) to[i] = Op::of(a[i], b[i]);
  }
}

/// What the quotients leave, with the divisor's sign or else with the dividend's.
template <Kernel quotients, IntegerElement T, bool follows_dividend>
void remainder_loop(const void* const* inputs, void* output, Index count) {
  constexpr Index portion = 2048 / sizeof(T);
  HWY_ALIGN T wholes[portion];
  for (Index first = 0; first < count; first += portion) {
    const Index length = std::min(portion, count - first);
    const T* const a = static_cast<const T*>(inputs[0]) + first;
    const T* const b = static_cast<const T*>(inputs[1]) + first;
    T* const to = static_cast<T*>(output) + first;
    const void* const operands[] = {a, b};
    quotients(operands, wholes, length);
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < length; ++i) {
      auto left = static_cast<T>(wrapping(a[i]) - wrapping(wholes[i]) * wrapping(b[i]));
      if constexpr (follows_dividend) {
        const bool went_down = (int{left != 0} & int{(a[i] ^ b[i]) < 0}) != 0;
        left = static_cast<T>(wrapping(left) - (went_down ? wrapping(b[i]) : 0));
      }
      to[i] = b[i] == 0 ? T{0} : left;
    }
  }
}

/// |a| as `whole` times |b| and what is `left`, in the lanes that are done.
template <class V>
struct FloatDivision {
  using Limits = std::numeric_limits<hn::TFromV<V>>;

  HWY_INLINE FloatDivision(V a, V b) {
    const hn::DFromV<V> tag;
    const V divisor = hn::Abs(b);
    // This may be one too many. Either way a float holds what it leaves.
    const V guess = hn::Floor(hn::Abs(a) / divisor);
    const V rest = hn::NegMulAdd(guess, divisor, hn::Abs(a));
    const auto is_over = hn::Lt(rest, hn::Zero(tag));
    whole = guess - hn::IfThenElseZero(is_over, hn::Set(tag, 1));
    left = rest + hn::IfThenElseZero(is_over, divisor);
    is_done = hn::And(hn::Lt(guess, hn::Set(tag, 1 / (4 * Limits::epsilon()))),
                      hn::Le(divisor, hn::Set(tag, Limits::max())));
    goes_down = hn::Lt(hn::CopySign(left, hn::Xor(a, b)), hn::Zero(tag));
  }

  V whole;
  V left;
  hn::Mask<hn::DFromV<V>> is_done;
  hn::Mask<hn::DFromV<V>> goes_down;  // the quotient is negative and not whole
};

}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
