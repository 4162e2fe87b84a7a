// An element's result must not change with what shares its vector, or with its place in the loop.
#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include "ndx/ndx.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

using namespace ndx;

namespace {

struct Elementwise {
  const char* name;
  bool takes_complex;
  NDArray (*of)(const NDArray&, const NDArray&);
};

#define OF_ONE(name, takes_complex)                                                \
  Elementwise {                                                                    \
#name, takes_complex, [](const NDArray& x, const NDArray&) { return name(x); } \
  }
#define OF_TWO(name, takes_complex)                                                     \
  Elementwise {                                                                         \
#name, takes_complex, [](const NDArray& x, const NDArray& y) { return name(x, y); } \
  }

const Elementwise every_function[] = {
    OF_ONE(sqrt, true),    OF_ONE(cbrt, false),      OF_ONE(exp, true),
    OF_ONE(exp2, true),    OF_ONE(expm1, true),      OF_ONE(log, true),
    OF_ONE(log2, true),    OF_ONE(log10, true),      OF_ONE(log1p, true),
    OF_ONE(sin, true),     OF_ONE(cos, true),        OF_ONE(tan, true),
    OF_ONE(arcsin, true),  OF_ONE(arccos, true),     OF_ONE(arctan, true),
    OF_ONE(sinh, true),    OF_ONE(cosh, true),       OF_ONE(tanh, true),
    OF_ONE(arcsinh, true), OF_ONE(arccosh, true),    OF_ONE(arctanh, true),
    OF_ONE(erf, false),    OF_ONE(erfc, false),      OF_ONE(sigmoid, false),
    OF_ONE(square, true),  OF_ONE(reciprocal, true), OF_ONE(sign, true),
    OF_ONE(abs, true),     OF_TWO(hypot, false),     OF_TWO(arctan2, false),
    OF_TWO(power, true),   OF_TWO(logaddexp, false), OF_TWO(multiply, true),
    OF_TWO(divide, true),  OF_TWO(remainder, false),
};

}  // namespace

TEST_CASE("no result depends on its neighbours") {
  constexpr Index count = 1003;
  INFO("replay: NDX_TEST_SEED=", test::seed());
  Random random(test::seed());
  for (const DType dtype :
       {DType::float16, DType::float32, DType::float64, DType::complex64, DType::complex128}) {
    const auto draw = [&] {
      const NDArray reach = power(10.0, random.uniform({count}, -1, 3));
      const NDArray first = random.uniform({count}, -1, 1) * reach;
      const NDArray second = random.uniform({count}, -1, 1) * reach;
      return (is_complex(dtype) ? first + second * std::complex(0.0, 1.0) : first).astype(dtype);
    };
    const NDArray x = draw();
    const NDArray y = draw();
    for (const Elementwise& function : every_function) {
      if (is_complex(dtype) && !function.takes_complex) continue;
      INFO(std::string(function.name), " of ", to_string(dtype));
      const NDArray alone = function.of(x, y);
      const auto is_unchanged = [&](const NDArray& found) {
        return all_of((found == alone) | (isnan(found) & isnan(alone))).item<bool>();
      };
      for (const double neighbour : {std::nan(""), HUGE_VAL, 1e300, 1e30, 1e5, 1e-310, 0.0}) {
        const NDArray beside = full({count}, neighbour).astype(dtype);
        CHECK(is_unchanged(function.of(stack({x, beside}, 1), stack({y, beside}, 1))(all, 0)));
      }
      CHECK(is_unchanged(flip(function.of(flip(x).copy(), flip(y).copy()))));
      std::vector<NDArray> singles;
      for (Index i = 0; i < 40; ++i) singles.push_back(function.of(x(i), y(i)));
      const NDArray first = alone(range(0, 40));
      CHECK(all_of((stack(singles) == first) | isnan(first)).item<bool>());
    }
  }
}
