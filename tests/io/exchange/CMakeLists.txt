ndx_add_test_suite(exchange)
target_include_directories(test_exchange SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})

find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  target_sources(test_exchange PRIVATE optional/eigen_test.cpp)
  target_link_libraries(test_exchange PRIVATE Eigen3::Eigen)
else()
  add_test(NAME exchange_eigen COMMAND test_exchange)
  set_tests_properties(exchange_eigen PROPERTIES DISABLED ON)
endif()

# NumPy and ndx meet in one process, which cannot be Python's if ndx needs a sanitizer's runtime.
add_library(numpy_bridge MODULE numpy/bridge.cpp)
ndx_configure_target(numpy_bridge)
target_compile_options(numpy_bridge PRIVATE -O0)
target_link_libraries(numpy_bridge PRIVATE ndx::ndx)
set_target_properties(numpy_bridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME exchange_numpy
  COMMAND ${CMAKE_COMMAND} -E env ${NDX_NUMPY_PYTHON}
          ${CMAKE_CURRENT_SOURCE_DIR}/numpy/dlpack.py $<TARGET_FILE:numpy_bridge>)
if(NOT NDX_NUMPY_PYTHON OR NDX_SANITIZE)
  set_tests_properties(exchange_numpy PROPERTIES DISABLED ON)
endif()
