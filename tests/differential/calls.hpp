// The functions that cases.py calls by name.
#pragma once

#include <map>
#include <ndx/ndx.hpp>
#include <optional>
#include <string>
#include <vector>

namespace ndx::test {

/// An array, a number, a list of integers, or none of them for `all`.
struct Argument {
  std::optional<NDArray> array;
  std::optional<Scalar> number;
  std::optional<std::vector<Index>> list;
};

struct Invocation {
  const NDArray& array(int i) const { return arguments.at(i).array.value(); }
  Operand operand(int i) const {
    return arguments.at(i).array ? Operand(array(i)) : Operand(number(i));
  }
  const Scalar& number(int i) const { return arguments.at(i).number.value(); }
  int integer(int i) const { return number(i).item<int>(); }
  double real(int i) const { return number(i).item<double>(); }
  bool flag(int i) const { return integer(i) != 0; }
  const std::vector<Index>& list(int i) const { return arguments.at(i).list.value(); }
  Axes axes(int i) const {
    return arguments.at(i).list ? Axes(std::vector<int>(list(i).begin(), list(i).end())) : all;
  }

  std::vector<Argument> arguments;
  std::optional<NDArray> out;
};

using Results = std::vector<NDArray>;
using Functions = std::map<std::string, Results (*)(const Invocation&)>;
Functions array_functions();
Functions signal_functions();

inline Results fields(const TopK& r) { return {r.values, r.indices}; }
inline Results fields(const UniqueCounts& r) { return {r.values, r.counts}; }
inline Results fields(const UniqueAll& r) {
  return {r.values, r.indices, r.inverse_indices, r.counts};
}
inline Results fields(const Histogram& r) { return {r.counts, r.edges}; }
inline Results fields(const Histogram2d& r) { return {r.counts, r.x_edges, r.y_edges}; }
inline Results fields(const NDArray& r) { return {r}; }
inline Results fields(const Results& r) { return r; }

}  // namespace ndx::test

#define AS(name, ...)                                                \
  {                                                                  \
#name, [](const Invocation& c) { return fields((__VA_ARGS__)); } \
  }
#define PLAIN(name, ...) AS(name, name(__VA_ARGS__))
