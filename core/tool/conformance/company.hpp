// Cases that run in company: of other callers, or of a thread that forks.
#pragma once

#include "tool/conformance/case.hpp"

namespace ndx::conformance {

using Announce = FunctionRef<void(const std::string& arguments)>;

/// Several threads each prepare a case of their own, and make their calls at the same moment.
Verdict run_together(const runtime::Driver&, const CaseId&, std::uint64_t seed, Announce);

/// The process forks as threads begin their calls. Those must be right, and so must the child's.
Verdict run_beside_forks(const runtime::Driver&, const CaseId&, std::uint64_t seed, Announce);

}  // namespace ndx::conformance
