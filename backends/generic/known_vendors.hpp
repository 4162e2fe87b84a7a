// Names, versions and threads, for which each vendor has functions of its own.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "fortran/openmp.hpp"
#include "generic/probe.hpp"

namespace ndx::fortran {

struct VendorControls {
  std::string vendor = "unknown vendor";
  std::string version;
  std::string kernel;
  std::function<void(int)> set_threads = [](int) {};
  std::function<Int()> threads = [] { return 0; };
  std::function<void()> prepare_thread = [] {};
  std::optional<OpenMp> openmp = {};
  OpenBlasThreads* openblas_threads = nullptr;
};

/// Recognises OpenBLAS, MKL and BLIS. Any other library keeps the threads that it chooses itself.
VendorControls recognise(const SharedLibrary&, const Decoration&);

}  // namespace ndx::fortran
