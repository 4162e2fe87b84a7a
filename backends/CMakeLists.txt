# Each BLAS backend is the adapter in fortran/ plus one vendor's folder. No backend links libndx.
# The linker redirects calls into these files, which link-time optimisation would not foresee.
add_compile_options(-fno-lto)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
add_library(ndx_fortran OBJECT fortran/backend.cpp fortran/kernels.cpp fortran/library.cpp)
add_library(ndx_stacks OBJECT fortran/deep_stack.cpp fortran/mappings.cpp)
add_library(ndx_sealed OBJECT sealed/linked.cpp)
add_library(ndx_sealed_threads OBJECT sealed/headroom.cpp sealed/team.cpp)
foreach(target ndx_fortran ndx_stacks ndx_sealed ndx_sealed_threads)
  ndx_configure_target(${target})
  target_include_directories(${target} PUBLIC .)
  target_link_libraries(${target} PUBLIC ndx::sdk Boost::context)
endforeach()
target_link_options(ndx_sealed_threads INTERFACE LINKER:--wrap=malloc)
# Sanitizers cannot follow code that changes stacks.
set_source_files_properties(fortran/deep_stack.cpp sealed/team.cpp PROPERTIES
  COMPILE_OPTIONS -fno-sanitize=all)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# Builds the folder of that name into lib/ndx, beside its manifest.
function(ndx_add_backend name)
  set(target ndx_${name})
  ndx_add_module(${name} backend)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  target_link_libraries(${target} PRIVATE ndx_stacks ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  if(NOT NDX_SANITIZE) # whose run-time library comes with the program
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

function(ndx_skip_backend name reason)
  message(STATUS "ndx: skipping the ${name} backend: ${reason}")
  file(GLOB_RECURSE stale ${PROJECT_BINARY_DIR}/lib/${name}.backend.json)
  file(REMOVE ${stale} ${PROJECT_BINARY_DIR}/lib/ndx/${name}.backend.json)
endfunction()

# Links the static archives that the given variables name, or skips the backend if one is missing.
function(ndx_add_sealed_backend name packages)
  string(TOUPPER NDX_WITH_${name} wanted)
  option(${wanted} "Build the ${name} backend if its libraries are installed" ON)
  set(archives)
  foreach(variable IN LISTS ARGN ITEMS NDX_GFORTRAN_LIBRARY)
    if(NOT ${wanted})
      set(reason "${wanted} is off")
    elseif(NOT ${variable})
      set(reason "${variable} was not found; on Debian, install ${packages}")
    endif()
    if(NOT variable MATCHES _DIR$)
      list(APPEND archives ${${variable}})
    endif()
  endforeach()
  if(DEFINED reason)
    ndx_skip_backend(${name} "${reason}")
    return()
  endif()
  ndx_add_backend(${name} ndx_fortran ndx_sealed ${archives} Threads::Threads)
endfunction()

# Each archive is named by its own folder: plain libblas.a is whichever the system prefers.
find_library(NDX_NETLIB_BLAS_ARCHIVE blas/libblas.a)
find_library(NDX_NETLIB_LAPACK_ARCHIVE liblapack_pic.a)
find_library(NDX_OPENBLAS_ARCHIVE openblas-openmp/libopenblas.a)
find_library(NDX_BLIS_ARCHIVE blis-openmp/libblis.a)
find_path(NDX_BLIS_INCLUDE_DIR blis.h PATH_SUFFIXES blis-openmp)
find_library(NDX_GFORTRAN_LIBRARY NAMES libgfortran.so.5 gfortran)

add_custom_target(ndx_modules)
ndx_add_sealed_backend(reference "libblas-dev and liblapack-dev"
                       NDX_NETLIB_LAPACK_ARCHIVE NDX_NETLIB_BLAS_ARCHIVE)
ndx_add_sealed_backend(openblas libopenblas-openmp-dev NDX_OPENBLAS_ARCHIVE)
ndx_add_sealed_backend(blis "libblis-openmp-dev and liblapack-dev"
                       NDX_NETLIB_LAPACK_ARCHIVE NDX_BLIS_ARCHIVE NDX_BLIS_INCLUDE_DIR)
ndx_add_backend(generic ndx_fortran ${CMAKE_DL_LIBS})
ndx_add_backend(fftw ${CMAKE_DL_LIBS})
add_dependencies(ndx ndx_modules)

if(TARGET ndx_openblas)
  target_link_libraries(ndx_openblas PRIVATE ndx_sealed_threads)
  foreach(function getenv sched_yield exec_blas blas_memory_alloc blas_memory_free gotoblas_dynamic_quit)
    target_link_options(ndx_openblas PRIVATE LINKER:--wrap=${function})
  endforeach()
  # Later releases also use OpenMP's locks.
  find_package(OpenMP COMPONENTS CXX)
  target_link_libraries(ndx_openblas PRIVATE -Wl,--as-needed ${OpenMP_CXX_LIBRARIES})
endif()

if(TARGET ndx_blis)
  target_link_libraries(ndx_blis PRIVATE ndx_sealed_threads)
  target_sources(ndx_blis PRIVATE blis/internals/hooks.cpp)
  target_include_directories(ndx_blis SYSTEM PRIVATE ${NDX_BLIS_INCLUDE_DIR})
  target_link_options(ndx_blis PRIVATE
    LINKER:--wrap=bli_cpuid_query_id,--wrap=bli_thrcomm_barrier_atomic)

  include(CheckCXXSourceCompiles)
  set(small_calls ${CMAKE_CURRENT_SOURCE_DIR}/blis/internals/small_calls.cpp)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_INCLUDES ${NDX_BLIS_INCLUDE_DIR})
  set(CMAKE_REQUIRED_FLAGS -std=c++20)
  check_cxx_source_compiles("#include \"${small_calls}\"" NDX_BLIS_PLANS_EACH_CALL)
  if(NDX_BLIS_PLANS_EACH_CALL)
    target_sources(ndx_blis PRIVATE ${small_calls})
    target_link_options(ndx_blis PRIVATE
      LINKER:--wrap=bli_rntm_set_ways_for_op,--wrap=bli_rntm_set_ways_from_rntm_sup
      LINKER:--wrap=bli_gemm_ex,--wrap=bli_trsm_ex)
  endif()
endif()

# oneDNN's own package file asks for OpenCL's headers, which its processor code does not need.
option(NDX_WITH_ONEDNN "Build the onednn backend if oneDNN is installed" ON)
find_library(NDX_ONEDNN_LIBRARY dnnl)
find_path(NDX_ONEDNN_INCLUDE_DIR dnnl.hpp)
if(NDX_ONEDNN_INCLUDE_DIR)
  file(STRINGS ${NDX_ONEDNN_INCLUDE_DIR}/oneapi/dnnl/dnnl_config.h onednn_threads
       REGEX "define DNNL_CPU_THREADING_RUNTIME DNNL_RUNTIME_(OMP|SEQ)")
endif()
if(NOT NDX_WITH_ONEDNN)
  ndx_skip_backend(onednn "NDX_WITH_ONEDNN is off")
elseif(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  ndx_skip_backend(onednn "it is for x86-64")
elseif(NOT NDX_ONEDNN_LIBRARY OR NOT onednn_threads)
  ndx_skip_backend(onednn "no oneDNN on OpenMP was found; on Debian, install libdnnl-dev")
else()
  ndx_add_backend(onednn ${NDX_ONEDNN_LIBRARY})
  target_include_directories(ndx_onednn SYSTEM PRIVATE ${NDX_ONEDNN_INCLUDE_DIR})
endif()

option(NDX_WITH_CUDA "Build the cuda backend, which needs NVIDIA's toolkit" OFF)
if(NDX_WITH_CUDA)
  add_subdirectory(cuda)
else()
  ndx_skip_backend(cuda "NDX_WITH_CUDA is off")
endif()
