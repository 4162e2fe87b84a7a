// Vectors of 32 bytes in the compiler's own types, and the shuffles that Highway 1.0 lacks.
#if defined(NDX_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_LANES_INL
#undef NDX_LANES_INL
#else
#define NDX_LANES_INL
#endif

#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::lanes {

using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));

template <class T>
struct VectorOf {
  using Type = Floats;
};
template <>
struct VectorOf<double> {
  using Type = Doubles;
};
template <class T>
using Of = typename VectorOf<T>::Type;
template <class T>
inline constexpr int width = 32 / sizeof(T);

template <class T>
HWY_INLINE Of<T> load(const T* from) {
  Of<T> vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class T>
HWY_INLINE void store(Of<T> vector, T* to) {
  std::memcpy(to, &vector, sizeof vector);
}

#define NDX_SHUFFLE(Vector, name, ...) \
  HWY_INLINE Vector name(Vector a, Vector b) { return __builtin_shufflevector(a, b, __VA_ARGS__); }
// Within each half: the elements or pairs of both in turn, and every second element of each.
NDX_SHUFFLE(Floats, zip_low, 0, 8, 1, 9, 4, 12, 5, 13)
NDX_SHUFFLE(Floats, zip_high, 2, 10, 3, 11, 6, 14, 7, 15)
NDX_SHUFFLE(Floats, pairs_low, 0, 1, 8, 9, 4, 5, 12, 13)
NDX_SHUFFLE(Floats, pairs_high, 2, 3, 10, 11, 6, 7, 14, 15)
NDX_SHUFFLE(Floats, evens, 0, 2, 8, 10, 4, 6, 12, 14)
NDX_SHUFFLE(Floats, odds, 1, 3, 9, 11, 5, 7, 13, 15)
NDX_SHUFFLE(Doubles, zip_low, 0, 4, 2, 6)
NDX_SHUFFLE(Doubles, zip_high, 1, 5, 3, 7)
NDX_SHUFFLE(Doubles, evens, 0, 4, 2, 6)
NDX_SHUFFLE(Doubles, odds, 1, 5, 3, 7)
NDX_SHUFFLE(Floats, low_halves, 0, 1, 2, 3, 8, 9, 10, 11)
NDX_SHUFFLE(Floats, high_halves, 4, 5, 6, 7, 12, 13, 14, 15)
NDX_SHUFFLE(Doubles, low_halves, 0, 1, 4, 5)
NDX_SHUFFLE(Doubles, high_halves, 2, 3, 6, 7)
#undef NDX_SHUFFLE

HWY_INLINE Floats reversed(Floats a) {
  return __builtin_shufflevector(a, a, 7, 6, 5, 4, 3, 2, 1, 0);
}
HWY_INLINE Doubles reversed(Doubles a) { return __builtin_shufflevector(a, a, 3, 2, 1, 0); }

/// From a vector's worth of pairs to their first and second parts, and back.
/// \{
template <class T>
HWY_INLINE void load_pairs(const T* from, Of<T>& firsts, Of<T>& seconds) {
  const Of<T> a = load(from), b = load(from + width<T>);
  firsts = evens(low_halves(a, b), high_halves(a, b));
  seconds = odds(low_halves(a, b), high_halves(a, b));
}

template <class T>
HWY_INLINE void store_pairs(Of<T> firsts, Of<T> seconds, T* to) {
  const Of<T> low = zip_low(firsts, seconds), high = zip_high(firsts, seconds);
  store(low_halves(low, high), to);
  store(high_halves(low, high), to + width<T>);
}
/// \}

HWY_INLINE void transpose(const Doubles* from, Doubles* to) {
  const Doubles a = zip_low(from[0], from[1]), b = zip_high(from[0], from[1]);
  const Doubles c = zip_low(from[2], from[3]), d = zip_high(from[2], from[3]);
  to[0] = low_halves(a, c), to[1] = low_halves(b, d), to[2] = high_halves(a, c),
  to[3] = high_halves(b, d);
}

HWY_INLINE void transpose(const Floats* from, Floats* to) {
  Floats quads[8];
  for (int k = 0; k < 8; k += 4) {
    const Floats a = zip_low(from[k], from[k + 1]), b = zip_high(from[k], from[k + 1]);
    const Floats c = zip_low(from[k + 2], from[k + 3]), d = zip_high(from[k + 2], from[k + 3]);
    quads[k] = pairs_low(a, c), quads[k + 1] = pairs_high(a, c);
    quads[k + 2] = pairs_low(b, d), quads[k + 3] = pairs_high(b, d);
  }
  for (int k = 0; k < 4; ++k)
    to[k] = low_halves(quads[k], quads[k + 4]), to[k + 4] = high_halves(quads[k], quads[k + 4]);
}

}  // namespace ndx::kernels::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
