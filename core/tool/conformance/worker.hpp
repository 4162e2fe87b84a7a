// Runs cases in a child process, which alone loads the backend.
#pragma once

#include <span>

#include "tool/child.hpp"
#include "tool/conformance/catalogue.hpp"
#include "tool/conformance/verdict.hpp"

namespace ndx::conformance {

/// What a backend says of itself.
struct Identity {
  std::string name, library, vendor, version, kernel;
  abi::Int threads = 0;
  unsigned roles = 0;
  std::vector<std::string> vendor_files = {};
};

class Worker {
public:
  /// `backend` is a name or a path, or empty for the selected one.
  Worker(const std::string& backend, std::span<const CaseId>, std::uint64_t seed);

  /// Waits for the backend to load. Throws BackendError if it does not.
  Identity await_load(double seconds);
  /// Waits for the next case to end. If it crashed, timed out or ended early, the worker is gone.
  Verdict await_case(double seconds);

private:
  cli::Child child_;
};

}  // namespace ndx::conformance
