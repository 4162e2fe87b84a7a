// Sums and products whose running values cannot leave the range of a double. They take one element
// at a time, and serve where the quick reducers have left it.
#include <memory>

#include "cpu/kernels/reducers.hpp"
#include "cpu/kernels/scaled_product.hpp"
#include "cpu/kernels/scaled_sum.hpp"

namespace ndx::kernels {
namespace {

/// `Running` is the state of one result, and `Rule::take` brings it an element.
template <class T, class Running, class Rule>
struct OneByOne : ReducerDefaults {
  using Input = T;
  using Result = T;
  static constexpr int arrays = sizeof(Running) / 8;
  static constexpr bool may_split = false;
  static constexpr std::nullptr_t merge = nullptr;

  static void start(const States& states) {
    std::uninitialized_fill_n(states.array<Running>(0), states.count, Running{});
  }

  static void along(const Lines& lines, const States& states) {
    for (Index i = 0; i < states.count; ++i) {
      Running running = states.array<Running>(0)[i];
      for (Index k = 0; k < lines.length; ++k) Rule::take(running, lines.line<T>(i)[k]);
      states.array<Running>(0)[i] = running;
    }
  }

  static void across(const Lines& lines, const States& states) {
    for (Index k = 0; k < lines.length; ++k) {
      for (Index i = 0; i < states.count; ++i)
        Rule::take(states.array<Running>(0)[i], lines.line<T>(k)[i]);
    }
  }

  /// Each result is smaller than a state, so it overwrites only states that have been read.
  static const void* finish(const States& states, double divisor) {
    for (Index i = 0; i < states.count; ++i)
      states.array<T>(0)[i] = Rule::result(states.array<Running>(0)[i], divisor);
    return states.array<T>(0);
  }
};

struct Summing {
  static void take(ScaledSum& sum, double x) { sum.add(x); }
  static double result(const ScaledSum& sum, double divisor) { return sum.value(divisor); }
};

using Complex = std::complex<double>;

struct Multiplying {
  static void take(ScaledProduct<Complex>& product, Complex x) { product.multiply(x); }
  static Complex result(const ScaledProduct<Complex>& product, double) { return product.value(); }
};

}  // namespace

Reducer scaled_reducer(Accumulation kind) {
  if (kind == Accumulation::sum) return reducer_of<OneByOne<double, ScaledSum, Summing>>();
  return reducer_of<OneByOne<Complex, ScaledProduct<Complex>, Multiplying>>();
}

}  // namespace ndx::kernels
