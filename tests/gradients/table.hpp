// A row for each use of a public operation that has a gradient. coverage_test.py reads the names.
#pragma once

#include <vector>

#include "ndx/ndx.hpp"

namespace ndx::test {

enum class Values {
  any,        ///< normal, and in a second round complex
  real,       ///< normal
  positive,   ///< from 0.5 to 2, and in a second round with small imaginary parts
  unit,       ///< within 0.8 of 0, likewise
  regular,    ///< normal with a heavy diagonal, and in a second round complex
  with_gaps,  ///< normal, and a few NaN
};

struct Argument {
  Values values;
  Shape shape;
};

struct Row {
  const char* name;  ///< the public one, and then any words that tell its rows apart
  std::vector<Argument> arguments;
  /// Of one to three arrays, which it may write.
  std::vector<NDArray> (*call)(NDArray a, NDArray b, NDArray c);
};

inline std::vector<NDArray> results_of(const NDArray& result) { return {result}; }
inline std::vector<NDArray> results_of(const std::vector<NDArray>& results) { return results; }
template <class... Results>
std::vector<NDArray> several(const Results&... results) {
  return {results...};
}

using Arguments = std::vector<Argument>;
inline const Argument grid{Values::any, {3, 4}}, line{Values::any, {4}},
    block{Values::any, {2, 3, 4}}, real_grid{Values::real, {3, 4}},
    real_column{Values::real, {3, 1}}, real_block{Values::real, {2, 3, 4}},
    positive_grid{Values::positive, {3, 4}}, unit_grid{Values::unit, {3, 4}},
    gaps{Values::with_gaps, {4, 5}}, squares{Values::regular, {2, 3, 3}},
    tall{Values::regular, {2, 5, 3}}, wide{Values::regular, {3, 5}};

std::vector<Row> element_rows();
std::vector<Row> arrangement_rows();
std::vector<Row> matrix_rows();
std::vector<Row> signal_rows();

}  // namespace ndx::test

#define ON(...) (Arguments{__VA_ARGS__})
#define ROW(name, arguments, ...)                                                                \
  {                                                                                              \
    name, arguments,                                                                             \
        []([[maybe_unused]] NDArray a, [[maybe_unused]] NDArray b, [[maybe_unused]] NDArray c) { \
          return results_of((__VA_ARGS__));                                                      \
        }                                                                                        \
  }
