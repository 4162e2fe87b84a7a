// Which of a vendor's kernels suit this processor. Vendors go by model numbers, and so take slow
// kernels on a processor newer than themselves; this goes by features.
#pragma once

#include <string_view>

#include "fortran/vendor.hpp"

namespace ndx::fortran {

/// OpenBLAS's name for the widest kernels that the processor runs; empty if it should choose.
const char* best_openblas_kernel();
/// The same for BLIS.
const char* best_blis_kernel();

/// That name, if the kernel in use is known to be weaker; otherwise empty.
const char* better_openblas_kernel(std::string_view in_use);
const char* better_blis_kernel(std::string_view in_use);

Faults openblas_faults(std::string_view kernel, Int buffer_mebibytes);
/// The most threads of a build, from the text of openblas_get_config.
int openblas_thread_limit(const char* configuration);

}  // namespace ndx::fortran
