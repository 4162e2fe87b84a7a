ndx_add_test_suite(gradients)
target_compile_definitions(test_gradients PRIVATE NDX_PYTORCH_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/pytorch_sample.txt")
ndx_repeat_on_devices(gradients)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME gradients_coverage
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/coverage_test.py ${CMAKE_CXX_COMPILER}
          ${PROJECT_SOURCE_DIR}/api/include/ndx)
set_tests_properties(gradients_coverage PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/bench)
