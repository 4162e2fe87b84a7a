// The operations that compare, and the order in which values sort.
#pragma once

#include "kernels/elements/types.hpp"

namespace ndx::cuda::kernels {

/// The sign of a - b, exactly, for two different types among int64, uint64 and double. It is 2 if
/// either is NaN.
template <class A, class B>
int compare_exactly(A a, B b) {
  const auto sign = [](auto x, auto y) { return int{x > y} - int{x < y}; };
  if constexpr (Float<B>) {
    if (is_nan(b)) return 2;
    const auto nearest = static_cast<double>(a);
    if (nearest != b) return sign(nearest, b);
    return b >= (Signed<A> ? 0x1p63 : 0x1p64) ? -1 : sign(a, static_cast<A>(b));
  } else if constexpr (Signed<A>) {
    return a < 0 ? -1 : sign(static_cast<uint64>(a), b);
  } else {
    const int reverse = compare_exactly(b, a);
    return reverse == 2 ? 2 : -reverse;
  }
}

namespace op {

template <class A, class B>
bool equal(A a, B b) {
  if constexpr (!std::is_same_v<A, B>) {
    return compare_exactly(a, b) == 0;
  } else if constexpr (ComplexElement<A>) {
    return a.real == b.real && a.imag == b.imag;
  } else {
    return a == b;
  }
}

template <class A, class B>
bool not_equal(A a, B b) {
  return !equal(a, b);
}

template <class A, class B>
bool less(A a, B b) {
  if constexpr (!std::is_same_v<A, B>) {
    return compare_exactly(a, b) < 0;
  } else if constexpr (ComplexElement<A>) {
    return !is_nan(a.imag) && !is_nan(b.imag) &&
           (a.real < b.real || (a.real == b.real && a.imag < b.imag));
  } else {
    return a < b;
  }
}

template <class A, class B>
bool less_equal(A a, B b) {
  return less(a, b) || equal(a, b);
}

template <class T>
T maximum(T a, T b) {
  return is_nan(a) ? a : is_nan(b) || less(a, b) ? b : a;
}

template <class T>
T minimum(T a, T b) {
  return is_nan(a) ? a : is_nan(b) || less(b, a) ? b : a;
}

template <class T>
T fmax(T a, T b) {
  return is_nan(b) ? a : is_nan(a) || less(a, b) ? b : a;
}

template <class T>
T fmin(T a, T b) {
  return is_nan(b) ? a : is_nan(a) || less(b, a) ? b : a;
}

template <class T>
T relu(T x) {
  return x <= T{0} ? T{0} : x;
}

template <class T>
T clip(T x, T low, T high) {
  return minimum(maximum(x, low), high);
}

template <class T>
T saturate(T x, T low, T high) {
  if constexpr (Float<T>) {
    if (is_infinite(x)) return x;
  }
  return x < low ? low : x > high ? high : x;
}

}  // namespace op

/// The type of 64 bits, or of two such parts, that holds every value of T.
template <class T>
using Exact = std::conditional_t<ComplexElement<T> || is_among<T, int64, uint64>,
                                 std::conditional_t<ComplexElement<T>, complex128, T>, double>;

/// Where a complex number has NaN, which is the first thing that sorts it.
template <class T>
int nan_class(Complex<T> z) {
  return 2 * int{is_nan(z.real)} + int{is_nan(z.imag)};
}

/// Whether `a` sorts before `b`, as abi/primitives/order.hpp says. Their types are Exact ones.
template <class A, class B>
bool precedes(A a, B b) {
  if constexpr (ComplexElement<A> || ComplexElement<B>) {
    const auto real_of = [](auto x) {
      if constexpr (ComplexElement<decltype(x)>) {
        return x.real;
      } else {
        return x;
      }
    };
    const auto y = convert<complex128>(a), z = convert<complex128>(b);
    if (nan_class(y) != nan_class(z)) return nan_class(y) < nan_class(z);
    return precedes(real_of(a), real_of(b)) ||
           (!precedes(real_of(b), real_of(a)) && precedes(y.imag, z.imag));
  } else {
    return is_nan(b) ? !is_nan(a) : op::less(a, b);
  }
}

/// An unsigned number that sorts as the real value does. All NaNs have the greatest.
template <class T>
Unsigned<sizeof(T)> sort_key(T value, bool are_zeros_equal) {
  using Key = Unsigned<sizeof(T)>;
  constexpr Key top = Key{1} << (8 * sizeof(T) - 1);
  if constexpr (Whole<T>) {
    return static_cast<Key>(static_cast<Key>(value) ^ (Signed<T> ? top : 0));
  } else {
    const auto bits = std::bit_cast<Key>(value);
    if (is_nan(convert<Working<T>>(value))) return highest<Key>();
    if (are_zeros_equal && bits == top) return top;
    return static_cast<Key>((bits & top) != 0 ? ~bits : bits | top);
  }
}

template <class T>
Stored<T> from_sort_key(Unsigned<sizeof(T)> key) {
  using Key = decltype(key);
  constexpr Key top = Key{1} << (8 * sizeof(T) - 1);
  if constexpr (Whole<T>) {
    return static_cast<Stored<T>>(key ^ (Signed<T> ? top : 0));
  } else {
    return std::bit_cast<T>(static_cast<Key>((key & top) != 0 ? key ^ top : ~key));
  }
}

}  // namespace ndx::cuda::kernels
