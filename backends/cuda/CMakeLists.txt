# The backend takes only headers from the toolkit, and loads NVIDIA's libraries when it runs.
find_package(CUDAToolkit 13 REQUIRED)

# The text of what kernels include, as runtime/headers.hpp declares it.
file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} kernels/*.hpp)
set(names)
set(texts)
foreach(name IN LISTS kernel_headers ITEMS ndx/half.hpp ndx/sdk/binomial.hpp ndx/sdk/gamma.hpp
        ndx/sdk/portable_math.hpp)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  if(name MATCHES ^ndx/)
    set(path ${PROJECT_SOURCE_DIR}/api/include/${name})
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND names "\"${name}\",\n")
  string(APPEND texts "R\"header(${text})header\",\n")
endforeach()
foreach(name bit cmath concepts cstdint limits numbers type_traits)
  string(APPEND names "\"${name}\",\n")
  string(APPEND texts "\"#include \\\"kernels/standard.hpp\\\"\",\n")
endforeach()
string(SHA256 digest "${names}${texts}")
configure_file(runtime/headers.cpp.in headers.cpp @ONLY)

# Apart from the module, so that tests can call the compiler and the cache.
add_library(ndx_cuda_runtime OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
ndx_configure_target(ndx_cuda_runtime)
ndx_add_folders(ndx_cuda_runtime runtime)
target_include_directories(ndx_cuda_runtime PUBLIC .)
target_include_directories(ndx_cuda_runtime SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(ndx_cuda_runtime PRIVATE NDX_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
target_link_libraries(ndx_cuda_runtime PUBLIC ndx::sdk Boost::boost ${CMAKE_DL_LIBS})

ndx_add_module(cuda backend .)
ndx_add_folders(ndx_cuda launch primitives linalg signal routines)
target_link_libraries(ndx_cuda PRIVATE ndx_cuda_runtime)
target_link_options(ndx_cuda PRIVATE LINKER:--version-script=${exports},--enable-new-dtags)
# g++ 12 wrongly sees reads past the end in copies of Boost's small_vector.
target_compile_options(ndx_cuda PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
file(REAL_PATH ${CUDA_nvrtc_LIBRARY} nvrtc)
cmake_path(GET nvrtc PARENT_PATH toolkit_libraries)
set(NDX_CUDA_LIBRARY_DIR ${toolkit_libraries} CACHE PATH
    "Where the cuda backend looks for NVIDIA's libraries, after LD_LIBRARY_PATH")
set_target_properties(ndx_cuda PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;${NDX_CUDA_LIBRARY_DIR}")

# nvcc runs as a command, so that the project needs no second language and any compiler builds the rest.
set(NDX_CUDA_ARCHITECTURES "75;80;90;100;120" CACHE STRING
    "The GPUs for which long sorts have machine code, oldest first; the driver compiles it for others")
set(code)
foreach(architecture IN LISTS NDX_CUDA_ARCHITECTURES)
  list(APPEND code -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()
list(GET NDX_CUDA_ARCHITECTURES 0 oldest)
set(sort ${NDX_MODULE_DIR}/libndx_cuda_sort.so)
add_custom_command(OUTPUT ${sort} DEPENDS sort/sort.cu sort/sort.hpp VERBATIM
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O2 -shared -ccbin g++ --threads 0
          -Xcompiler=-fPIC,-fvisibility=hidden -Xlinker=--exclude-libs,ALL
          ${code} -gencode=arch=compute_${oldest},code=compute_${oldest}
          -I${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/sort/sort.cu -o ${sort})
add_custom_target(ndx_cuda_sort ALL DEPENDS ${sort})
install(FILES ${sort} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ndx)
