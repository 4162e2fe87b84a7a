// Runs a problem on the backend and on the core, and compares what they give.
#pragma once

#include "tool/conformance/primitives/draws.hpp"
#include "tool/conformance/primitives/plans.hpp"
#include "tool/conformance/primitives/stage.hpp"

namespace ndx::conformance {

/// The backend's outputs. It runs the task twice, among different guard bytes, and must write the
/// same bits to every element of the outputs and to nothing else. Throws Unsupported if it
/// declines.
Samples on_backend(Case&, const Problem&);

/// The core's first output, with every array in C order.
Sample on_core(Problem);
Samples all_on_core(Problem);

/// Fails the case unless the backend declines the problem, whose bad value `what` names. A case
/// calls on_backend first, so that a backend which declines everything does not pass.
void expect_declined(Case&, const Problem&, const std::string& what);

/// What must agree besides the numbers. Booleans always count by their truth.
enum class Match {
  bits,     ///< everything
  signs,    ///< the signs of zeros; any NaN does for another
  numbers,  ///< nothing
};

/// How far each part of element i, which the core gives as `expected`, may be off.
using Leeway = FunctionRef<Wide(Int i, const Value& expected)>;

/// Infinities and NaN must agree whatever the leeway.
void expect_close(Case&, const Sample& actual, const Sample& expected, Match, Leeway);
void expect_same(Case&, const Sample& actual, const Sample& expected, Match);

/// Runs the problem on both. The outputs must be the same.
void expect_like_core(Case&, const Problem&, Match);
/// The same for a problem of one output, which may be off.
void expect_near_core(Case&, const Problem&, Match, Leeway);

}  // namespace ndx::conformance
