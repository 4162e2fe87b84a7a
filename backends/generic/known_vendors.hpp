// Names, versions, kernels and threads, for which each vendor has functions of its own.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "generic/openmp.hpp"
#include "generic/probe.hpp"

namespace ndx::fortran {

struct VendorControls {
  std::string vendor = "unknown vendor";
  std::string version;
  std::string kernel;
  const char* better_kernel = "";
  /// 0 if its threads cannot be set.
  int most_threads = 0;
  /// Makes a call on that many threads.
  std::function<void(int, Body)> run = [](int, Body call) { call(); };
  std::optional<OpenMp> openmp = {};
  Faults faults = {};
  /// The address space that a thread may take, and without which the library hangs or aborts.
  std::size_t bytes_per_thread = 32 << 20;
};

/// Recognises OpenBLAS, MKL and BLIS. Any other library keeps the threads that it chooses itself.
VendorControls recognise(const SharedLibrary&, const Decoration&);

/// If the library has picked weaker kernels than the processor allows, and can be told of better
/// ones, loads it again with those. The user's own variable wins.
void improve_kernels(SharedLibrary&, const Decoration&);

}  // namespace ndx::fortran
