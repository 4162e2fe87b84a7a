# The example programs, and the manual's programs, commands and links, are checked as tests.
function(ndx_add_example name)
  add_executable(${name} ${ARGN})
  ndx_configure_target(${name})
  target_link_libraries(${name} PRIVATE ndx::ndx)
endfunction()

file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  ndx_add_example(example_${name} ${source})
endforeach()

# tests/mpi runs these.
if(TARGET ndx_mpi)
  foreach(name heat spread_solve train_together)
    ndx_add_example(example_${name} mpi/${name}.cpp)
    target_link_libraries(example_${name} PRIVATE ndx::mpi)
  endforeach()
endif()

add_test(NAME example_classify COMMAND example_classify)
set_tests_properties(example_classify PROPERTIES PASS_REGULAR_EXPRESSION "reference .* of 400 right")
add_test(NAME example_classify_digits COMMAND ${CMAKE_COMMAND}
  -DPROGRAM=$<TARGET_FILE:example_classify> -DTABLE=${NDX_TEST_DATA}/optdigits.tes
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_digits.cmake)
set_tests_properties(example_classify_digits PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:")

add_test(NAME example_conjugate_gradients COMMAND example_conjugate_gradients)
add_test(NAME example_conjugate_gradients_bcsstk13
  COMMAND example_conjugate_gradients ${NDX_TEST_DATA}/bcsstk13.mtx)
set_tests_properties(example_conjugate_gradients_bcsstk13 PROPERTIES
  PASS_REGULAR_EXPRESSION "83883 entries\nrelative residual [0-9.]+e-(09|1[0-9]) "
  SKIP_REGULAR_EXPRESSION "cannot open it")

add_test(NAME example_fit_rod COMMAND example_fit_rod)
set_tests_properties(example_fit_rod PROPERTIES
  PASS_REGULAR_EXPRESSION "diffusion 0.30, loss 0.004; readings are off by 0.010")

find_package(ZLIB REQUIRED) # as libzip does
target_link_libraries(example_train PRIVATE ZLIB::ZLIB)
target_link_libraries(example_convnet PRIVATE ZLIB::ZLIB)
foreach(backend openblas blis reference)
  if(TARGET ndx_${backend} AND (NOT NDX_SANITIZE OR backend STREQUAL openblas))
    add_test(NAME example_train_${backend} COMMAND example_train ${backend}.npz)
    set_tests_properties(example_train_${backend} PROPERTIES ENVIRONMENT NDX_BACKEND=${backend}
      PASS_REGULAR_EXPRESSION "test accuracy (8[5-9]|9[0-9])[.][0-9]+% on ${backend}"
      SKIP_REGULAR_EXPRESSION "install dataset-fashion-mnist")
  endif()
endforeach()
if(TARGET benchmarks)
  add_dependencies(benchmarks example_train ndx_tool)
endif()

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
  list(APPEND pages ${PROJECT_SOURCE_DIR}/README.md)
  set(extractor ${PROJECT_SOURCE_DIR}/scripts/extract_examples.py)
  add_custom_command(OUTPUT manual.cpp
    COMMAND Python3::Interpreter ${extractor} manual.cpp ${pages}
    DEPENDS ${extractor} ${pages} VERBATIM)
  add_executable(test_manual manual.cpp)
  ndx_configure_target(test_manual)
  target_compile_options(test_manual PRIVATE -Wno-unused-variable -Wno-unused-but-set-variable)
  target_link_libraries(test_manual PRIVATE ndx_test_support)
  find_package(Eigen3 QUIET NO_MODULE)
  if(Eigen3_FOUND)
    target_link_libraries(test_manual PRIVATE Eigen3::Eigen)
  endif()
  add_test(NAME manual COMMAND test_manual)

  add_test(NAME manual_links COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/scripts/check_links.py)
  # The commands name the stock backends and paths in the build tree.
  if(TARGET ndx_openblas AND TARGET ndx_blis AND TARGET ndx_reference AND NOT is_multi_config)
    set(compiler ${CMAKE_CXX_COMPILER})
    if(NDX_SANITIZE)
      string(APPEND compiler " -fsanitize=${NDX_SANITIZE}")
    endif()
    add_test(NAME manual_commands
      COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/scripts/check_commands.py ${PROJECT_BINARY_DIR}
        "--compiler=${compiler}")
    add_test(NAME manual_checks
      COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/manual/checks_test.py ${PROJECT_BINARY_DIR})
  endif()
endif()
