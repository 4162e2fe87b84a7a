if(NOT TARGET ndx_cuda)
  return()
endif()
find_package(CUDAToolkit REQUIRED)
add_subdirectory(simulator)

# scripts/cuda runs it, so that scripts/test needs no toolkit and stays short.
add_executable(test_cuda EXCLUDE_FROM_ALL)
ndx_configure_target(test_cuda)
ndx_add_folders(test_cuda .)
# The backend's folders come first, as the core has some of the same names.
target_link_libraries(test_cuda PRIVATE ndx_cuda_runtime ndx_test_support)
target_compile_options(test_cuda PRIVATE -ffp-contract=off)
set_target_properties(test_cuda PROPERTIES BUILD_RPATH ${NDX_CUDA_LIBRARY_DIR})
target_compile_definitions(test_cuda PRIVATE
  NDX_SIMULATED_GPU="${NDX_SIMULATED_GPU}" NDX_CUDA_STUB="${CUDA_cuda_driver_LIBRARY}"
  NDX_CUDA_LIBRARY_DIR="${NDX_CUDA_LIBRARY_DIR}")
add_dependencies(test_cuda gpu_simulator ndx_cuda_sort ndx_tool)
