// The distributions over whole numbers.
#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/scalar.hpp"
#include "ndx/random.hpp"
#include "ops/random/drawing.hpp"

namespace ndx {
namespace {

/// Beyond this, rounding would show in the test by which a binomial value is accepted.
constexpr Index most_trials = 1'000'000'000'000;

void require_probability(std::string_view operation, double p) {
  if (!(p >= 0 && p <= 1)) fail<ValueError>(operation, "p is ", p, "; it must be from 0 to 1");
}

/// The binary digits of a floating dtype.
int precision_of(DType dtype) {
  switch (dtype) {
    case DType::bfloat16: return 8;
    case DType::float16: return 11;
    case DType::float32: return 24;
    default: return 53;
  }
}

}  // namespace

void require_whole_numbers(std::string_view operation, Destination& out, Index least, Index most) {
  require_writable(operation, out);
  const DType dtype = real_dtype(out->dtype());
  bool fits = number_fits(least, dtype) && number_fits(most, dtype);
  if (dtype == DType::boolean) fits = least >= 0 && most <= 1;
  if (is_floating(dtype)) {
    const Index limit = Index{1} << precision_of(dtype);
    fits = least >= -limit && most <= limit;
  }
  if (!fits) {
    fail<ValueError>(operation, out->dtype(), " does not hold every integer from ", least, " to ",
                     most, "; use a wider dtype");
  }
}

void Random::fill_bernoulli(Destination out, double p) {
  require_writable("bernoulli", out);
  require_probability("bernoulli", p);
  draw("bernoulli", next_key(), {.law = Law::bernoulli, .p = p}, out);
}

void Random::fill_binomial(Destination out, Index trials, double p) {
  if (trials < 0 || trials > most_trials) {
    fail<ValueError>("binomial", "trials is ", trials, "; it must be from 0 to ", most_trials);
  }
  require_probability("binomial", p);
  require_whole_numbers("binomial", out, 0, trials);
  draw("binomial", next_key(),
       {.law = Law::binomial, .p = p, .count = static_cast<std::uint64_t>(trials)}, out);
}

void Random::fill_integers(Destination out, Index low, Index high) {
  if (low >= high) {
    fail<ValueError>("integers", "low is ", low, " and high is ", high,
                     "; high is left out, so it must be greater");
  }
  require_whole_numbers("integers", out, low, high - 1);
  const std::uint64_t range = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  draw("integers", next_key(), {.law = Law::integers, .low = low, .count = range}, out);
}

void Random::fill_bits(Destination out) {
  require_writable("bits", out);
  if (!is_integer(out->dtype())) {
    fail<DTypeError>("bits", "cannot draw ", out->dtype(), "; use an integer dtype");
  }
  draw("bits", next_key(), {.law = Law::bits}, out);
}

NDArray Random::bernoulli(const Shape& shape, double p, DType dtype) {
  NDArray result = allocate("bernoulli", shape, dtype);
  fill_bernoulli(result, p);
  return result;
}

NDArray Random::binomial(const Shape& shape, Index trials, double p, DType dtype) {
  NDArray result = allocate("binomial", shape, dtype);
  fill_binomial(result, trials, p);
  return result;
}

NDArray Random::integers(const Shape& shape, Index low, Index high, DType dtype) {
  NDArray result = allocate("integers", shape, dtype);
  fill_integers(result, low, high);
  return result;
}

NDArray Random::bits(const Shape& shape, DType dtype) {
  NDArray result = allocate("bits", shape, dtype);
  fill_bits(result);
  return result;
}

}  // namespace ndx
