# One library that stands in for NVIDIA's driver, cuBLAS, cuSOLVER, cuFFT and CUB, and interprets the PTX that
# the real NVRTC makes. To run any program on it, put this folder in LD_LIBRARY_PATH:
set(NDX_SIMULATED_GPU ${PROJECT_BINARY_DIR}/tests/cuda/simulated)
set(NDX_SIMULATED_GPU ${NDX_SIMULATED_GPU} PARENT_SCOPE)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpu_simulator MODULE EXCLUDE_FROM_ALL ${sources})
ndx_configure_target(gpu_simulator)
target_compile_options(gpu_simulator PRIVATE -O2 -frounding-math -ffp-contract=off)
target_include_directories(gpu_simulator PRIVATE ${PROJECT_SOURCE_DIR}/backends/cuda)
target_include_directories(gpu_simulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gpu_simulator PRIVATE
  ndx::sdk ${NDX_NETLIB_LAPACK_ARCHIVE} ${NDX_NETLIB_BLAS_ARCHIVE} ${NDX_GFORTRAN_LIBRARY})
target_link_options(gpu_simulator PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(gpu_simulator PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${NDX_SIMULATED_GPU})

file(MAKE_DIRECTORY ${NDX_SIMULATED_GPU})
foreach(name libcuda.so.1 libcublas.so.13 libcusolver.so.12 libcufft.so.12 libndx_cuda_sort.so)
  file(CREATE_LINK libgpu_simulator.so ${NDX_SIMULATED_GPU}/${name} SYMBOLIC)
endforeach()
