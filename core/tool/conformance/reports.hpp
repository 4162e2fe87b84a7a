// A run's results, for people and for programs. docs/conformance.md gives the formats.
#pragma once

#include "tool/conformance/runner.hpp"

namespace ndx::conformance {

/// A table by group, the notes, and the first failures. `verbose` gives a row to each suite and
/// shows every failure that was kept.
std::string to_text(const Report&, const Run&, bool verbose);
/// The lines that tell of one failure.
std::string to_text(const Finding&);

std::string to_json(const std::vector<Report>&, const Run&);
std::string to_junit(const std::vector<Report>&, const Run&);

}  // namespace ndx::conformance
