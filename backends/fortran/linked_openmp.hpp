// For a backend that links OpenMP itself.
#pragma once

#include <omp.h>

#include "fortran/openmp.hpp"

namespace ndx::fortran {

inline constexpr OpenMp linked_openmp{
    omp_get_max_threads,  omp_set_num_threads,       omp_get_dynamic,           omp_set_dynamic,
    omp_get_thread_limit, omp_get_max_active_levels, omp_set_max_active_levels, omp_in_parallel};

}  // namespace ndx::fortran
