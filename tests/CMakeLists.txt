find_package(doctest REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX) # for hosts and peers; ndx itself has no need of it

set(NDX_TEST_DATA "" CACHE PATH "Folder of public data sets; tests that need one are skipped without it")
set(NDX_NUMPY_PYTHON "" CACHE FILEPATH "A Python with NumPy 2; comparisons with it are skipped without one")

add_library(ndx_test_support STATIC)
ndx_configure_target(ndx_test_support)
ndx_add_folders(ndx_test_support support)
target_include_directories(ndx_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/core)
target_compile_definitions(ndx_test_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  PRIVATE NDX_TEST_DATA="${NDX_TEST_DATA}"
          NDX_TEST_DEVICE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/device/modules")
# The tests spend their time in the library, so optimising them would only slow the build.
target_compile_options(ndx_test_support PUBLIC -O0)
# A suite may have a main() of its own.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/plain.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(ndx_test_support PUBLIC ndx::ndx doctest::doctest Threads::Threads)

# Builds the .cpp files of the current folder into the doctest program test_<name>, and registers it.
function(ndx_add_test_suite name)
  add_executable(test_${name})
  ndx_configure_target(test_${name})
  ndx_add_folders(test_${name} .)
  target_link_libraries(test_${name} PRIVATE ndx_test_support)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# Runs a suite again on the kernels of each lesser instruction set.
function(ndx_repeat_for_instruction_sets name)
  foreach(simd avx2 baseline)
    add_test(NAME ${name}_${simd} COMMAND test_${name})
    set_tests_properties(${name}_${simd} PROPERTIES ENVIRONMENT NDX_SIMD=${simd})
  endforeach()
endfunction()

# Runs a suite again on the test device that offers every primitive, and on the one that offers none.
# scripts/cuda also runs it on a GPU.
function(ndx_repeat_on_devices name)
  add_dependencies(test_${name} test_device_backend)
  foreach(device test_device bare_device)
    add_test(NAME ${name}_on_${device} COMMAND test_${name})
    set_tests_properties(${name}_on_${device} PROPERTIES ENVIRONMENT NDX_TEST_DEVICE=${device})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY NDX_DEVICE_SUITES ${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt array/*/CMakeLists.txt io/*/CMakeLists.txt
     ops/*/CMakeLists.txt tool/*/CMakeLists.txt bench/programs/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

get_property(suites GLOBAL PROPERTY NDX_DEVICE_SUITES)
list(JOIN suites "\n" suites)
file(GENERATE OUTPUT device_suites.txt CONTENT "${suites}\n")
