// The cases of iota and random, whose results are the same to the bit everywhere.
#include "ndx/abi/primitives/generation.hpp"

#include "base/message.hpp"
#include "tool/conformance/primitives/proof.hpp"

namespace ndx::conformance {
namespace {

using abi::Law;

abi::WholeSequence draw_whole_sequence(Case& c) {
  const auto number = [&] {
    return c.one_in(3) ? c.bits() : static_cast<std::uint64_t>(c.integer(-9, 9));
  };
  abi::WholeSequence whole{number(), number(), 0, 1};
  if (c.one_in(2)) {
    whole.denominator = (c.bits() >> (c.one_in(2) ? 1 : 58)) + 1;
    whole.numerator = c.bits() % whole.denominator;
  }
  c.add_argument("sequence", text(whole.first, "+i*(", whole.step, '+', whole.numerator, '/',
                                  whole.denominator, ')'));
  return whole;
}

abi::RealSequence draw_real_sequence(Case& c, Int size) {
  const double origin = c.uniform(-100, 100);
  const double step = c.uniform(-200, 200) / static_cast<double>(size + 1);
  const double scale = c.one_in(4) ? 2 : 1;
  c.add_argument("sequence", text('(', origin, "+i*", step, ")*", scale));
  // The ends lie off the line, so that a backend cannot work them out.
  return {origin * scale - 1,
          (origin + static_cast<double>(size) * step) * scale,
          origin,
          step,
          scale,
          c.record("rounds_down", c.one_in(3))};
}

void iota_case(Case& c) {
  constexpr DType dtypes[] = {DType::int64, DType::uint64, DType::float64};
  abi::Iota iota{dtypes[c.next_choice(3)], {}, {}};
  c.add_argument("values", text(iota.dtype));
  const Sizes shape = draw_shape(c, 1, 1);
  if (iota.dtype == DType::float64) {
    iota.real = draw_real_sequence(c, shape[0]);
  } else {
    iota.whole = draw_whole_sequence(c);
  }
  expect_like_core(c, {iota, {}, {{"out", c.dtype, shape}}}, Match::signs);
}

std::vector<Law> laws_for(DType dtype) {
  std::vector<Law> laws{Law::bernoulli, Law::binomial,          Law::integers, Law::weighted,
                        Law::distinct,  Law::weighted_distinct, Law::poisson};
  if (is_integer(dtype)) laws.push_back(Law::bits);
  if (is_floating(dtype)) laws.insert(laws.end(), {Law::orthogonal, Law::gamma, Law::beta});
  if (is_inexact(dtype)) {
    laws.insert(laws.end(), {Law::uniform, Law::normal, Law::truncated_normal, Law::lognormal});
  }
  return laws;
}

/// At least `positive` of them are above 0.
Sample draw_weights(Case& c, Int positive) {
  Sample weights("weights", DType::float64, {positive + c.integer(0, 9)});
  Int zeros = weights.size() - positive;
  for (Int i = 0; i < weights.size(); ++i) {
    weights.set(i, c.one_in(3) && zeros-- > 0 ? 0 : c.uniform(0.01, 3));
  }
  return weights;
}

void random_case(Case& c) {
  constexpr const char* names[] = {
      "uniform",  "normal", "truncated_normal", "lognormal", "bernoulli",         "binomial",
      "integers", "bits",   "weighted",         "distinct",  "weighted_distinct", "orthogonal",
      "gamma",    "beta",   "poisson"};
  const std::vector<Law> laws = laws_for(c.dtype);
  const Law law = laws[c.next_choice(std::ssize(laws))];
  c.add_argument("law", names[static_cast<int>(law)]);
  const auto word = [&] { return static_cast<std::uint32_t>(c.bits()); };
  abi::Random random{law, {word(), word(), word()}};
  Sizes shape = draw_shape(c, law == Law::orthogonal ? 2 : 0);
  // It takes cubic time.
  if (law == Law::orthogonal && c.size_kind() > Kind::small)
    shape = {c.integer(18, 72), c.integer(18, 72)};
  const Int size = count_of(shape);
  const auto parameter = [&](const char* name, double value) {
    c.add_argument(name, text(value));
    return value;
  };

  Samples inputs;
  if (law <= Law::lognormal) {
    random.scale = parameter("scale", c.uniform(0.1, 2));
    random.shift = parameter("shift", c.uniform());
    random.least = parameter("least", c.one_in(3) ? -0.5 : -infinity);
    random.most = parameter("most", c.one_in(3) ? 1.25 : infinity);
  } else if (law == Law::bernoulli || law == Law::binomial) {
    random.p = parameter("p", c.one_in(6) ? static_cast<double>(c.integer(0, 1)) : c.uniform(0, 1));
    if (law == Law::binomial)
      random.count = c.pick<Int>("count", {0, 1, 7, 100, 1'000'000'000'000});
  } else if (law == Law::integers) {
    random.low = c.record("low", c.integer(-50, 0));
    random.count =
        c.pick<Int>("count", {1, 6, 100, (1 << 28) - 12345, (1 << 28) + 1, Int{3} << 61});
  } else if (law == Law::distinct) {
    random.count = c.record("count", size + (c.one_in(2) ? 0 : c.integer(1, 100 * size + 9)));
  } else if (law == Law::weighted || law == Law::weighted_distinct) {
    random.scale = parameter("scale", c.one_in(2) ? 0 : 3);
    inputs.push_back(draw_weights(c, law == Law::weighted ? c.integer(1, 40) : size));
  } else if (law >= Law::gamma) {
    random.p = c.pick<double>("p", {0.01, 0.5, 1, 3, 40, 1e9});
    random.shift = c.pick<double>("shift", {0.02, 1, 7});
    random.scale = parameter("scale", c.uniform(0.1, 2));
  } else if (law == Law::orthogonal) {
    random.scale = parameter("scale", c.uniform(0.1, 2));
  }
  expect_like_core(c, {random, inputs, {{"out", c.dtype, shape}}}, Match::signs);
}

}  // namespace

Plan primitive_plans::iota(DType) { return plan_of(iota_case, 3); }

Plan primitive_plans::random(DType dtype) {
  return plan_of(random_case, std::ssize(laws_for(dtype)), 3);
}

}  // namespace ndx::conformance
