// Random numbers.
#include "ndx/random.hpp"

#include "functions/families.hpp"

namespace ndx::python {

NDX_CLASS(Random, "ndx._core.Random");

namespace {

using Sizes = const Shape&;

/// A distribution of two real parameters, and its form that fills an array.
void define_law(const Scope& type, const char* name, const char* parameters, const char* doc,
                NDArray (Random::*draw)(Sizes, double, double, DType),
                void (Random::*fill)(Destination, double, double) = nullptr) {
  type.def(text(name, "(self, shape, ", parameters, ", dtype='float64')"), doc,
           [draw](Random& self, Sizes shape, double a, double b, DType dtype) {
             return (self.*draw)(shape, a, b, dtype);
           });
  if (fill == nullptr) return;
  type.def(text("fill_", name, "(self, out, ", parameters, ")"),
           text("As ", name, ", into an array.").c_str(),
           [fill](Random& self, const Target& out, double a, double b) {
             (self.*fill)(out.array, a, b);
           });
}

/// The same for one parameter.
void define_law(const Scope& type, const char* name, const char* parameter, const char* dtype,
                const char* doc, NDArray (Random::*draw)(Sizes, double, DType),
                void (Random::*fill)(Destination, double) = nullptr) {
  type.def(text(name, "(self, shape, ", parameter, ", dtype='", dtype, "')"), doc,
           [draw](Random& self, Sizes shape, double a, DType given) {
             return (self.*draw)(shape, a, given);
           });
  if (fill == nullptr) return;
  type.def(text("fill_", name, "(self, out, ", parameter, ")"),
           text("As ", name, ", into an array.").c_str(),
           [fill](Random& self, const Target& out, double a) { (self.*fill)(out.array, a); });
}

void define_laws(const Scope& type) {
  define_law(type, "uniform", "low=0.0, high=1.0", "Evenly from low up to but without high.",
             &Random::uniform, &Random::fill_uniform);
  define_law(type, "normal", "mean=0.0, stddev=1.0", "The normal distribution.", &Random::normal,
             &Random::fill_normal);
  define_law(type, "truncated_normal", "mean=0.0, stddev=1.0", "The same within two deviations.",
             &Random::truncated_normal, &Random::fill_truncated_normal);
  define_law(type, "lognormal", "mean=0.0, stddev=1.0", "The exponential of normal.",
             &Random::lognormal, &Random::fill_lognormal);
  define_law(type, "gamma", "k, scale=1.0", "The gamma distribution, whose mean is k * scale.",
             &Random::gamma);
  define_law(type, "beta", "a, b", "The beta distribution.", &Random::beta);
  define_law(type, "exponential", "scale=1.0", "float64",
             "The exponential distribution with that mean.", &Random::exponential);
  define_law(type, "chisquare", "df", "float64", "The chi-squared distribution.",
             &Random::chisquare);
  define_law(type, "standard_t", "df", "float64", "Student's distribution.", &Random::standard_t);
  define_law(type, "poisson", "mean", "int64", "Poisson's distribution.", &Random::poisson);
  define_law(type, "bernoulli", "p=0.5", "bool", "1 with probability p, and otherwise 0.",
             &Random::bernoulli, &Random::fill_bernoulli);
  define_law(type, "orthogonal", "gain=1.0", "float64",
             "A matrix with orthonormal rows or columns, times the gain.", &Random::orthogonal,
             &Random::fill_orthogonal);
  type.def("multivariate_normal(self, shape, mean, covariance)",
           "Normal vectors along a further axis.",
           [](Random& self, Sizes shape, In mean, In covariance) {
             return self.multivariate_normal(shape, mean, covariance);
           });
  type.def("binomial(self, shape, trials, p, dtype='int64')", "The successes in so many trials.",
           [](Random& self, Sizes shape, Index trials, double p, DType dtype) {
             return self.binomial(shape, trials, p, dtype);
           });
  type.def("integers(self, shape, low, high, dtype='int64')",
           "Whole numbers, evenly from low up to but without high.",
           [](Random& self, Sizes shape, Index low, Index high, DType dtype) {
             return self.integers(shape, low, high, dtype);
           });
  type.def("bits(self, shape, dtype='uint32')", "Evenly over every value of an integer dtype.",
           [](Random& self, Sizes shape, DType dtype) { return self.bits(shape, dtype); });
}

/// Whether it stands for the numbers below it.
bool is_count(const NDArray& items) { return items.rank() == 0 && is_integer(items.dtype()); }

void define_draws(const Scope& type) {
  type.slow("choice(self, items, shape, replace=True, p=None)",
            "Picks slices along the first axis, or numbers below an integer.",
            [](Random& self, In items, Sizes shape, bool replace, MaybeArray p) {
              return is_count(items) ? self.choice(items.item<Index>(), shape, {replace, p})
                                     : self.choice(items, shape, {replace, p});
            });
  type.slow("permutation(self, items)",
            "The slices along the first axis, or the numbers below an integer, in random order.",
            [](Random& self, In items) {
              return is_count(items) ? self.permutation(items.item<Index>())
                                     : self.permutation(items);
            });
  type.def("shuffle(self, target)", "Shuffles the slices along the first axis, in place.",
           [](Random& self, const Target& target) { self.shuffle(target.array); });
}

}  // namespace

void define_random(const Scope& m) {
  const Scope type(nb::class_<Random>(
      m.object(), "Random",
      "A generator. One seed gives the same values as in C++, in every release."));
  type.constructor("seed, stream=0, position=0",
                   "Generators that differ in seed or stream are independent.",
                   [](std::uint64_t seed, std::uint64_t stream, std::uint64_t position) {
                     Random random(seed, stream);
                     random.set_position(position);
                     return random;
                   });
  type.quick(
      "seed(self, seed, stream=0)", "Starts again.",
      [](Random& self, std::uint64_t seed, std::uint64_t stream) { self.seed(seed, stream); });
  type.quick("spawn(self)", "A new generator, independent of this one.",
             [](Random& self) { return self.spawn(); });
  type.property("position", "The number of calls so far.",
                [](Random& self) { return self.position(); });
  type.quick("set_position(self, calls)", "Goes on as if so many calls had been made.",
             [](Random& self, std::uint64_t calls) { self.set_position(calls); });
  type.quick("__reduce__(self)", "Pickles its whole state.", [](Random& self) -> nb::object {
    return nb::make_tuple(nb::type<Random>(),
                          nb::make_tuple(self.initial_seed(), self.stream(), self.position()));
  });
  define_laws(type);
  define_draws(type);

  nb::cpp_function_def([]() -> Random& { return default_random(); }, nb::scope(m.object()),
                       nb::name("default_random"), nb::rv_policy::reference,
                       "The process's generator. It differs from run to run until it is seeded.");
  m.def("rand(shape, dtype='float64')", "default_random().uniform(shape).",
        [](Sizes shape, DType dtype) { return rand(shape, dtype); });
  m.def("randn(shape, dtype='float64')", "default_random().normal(shape).",
        [](Sizes shape, DType dtype) { return randn(shape, dtype); });
}

}  // namespace ndx::python
