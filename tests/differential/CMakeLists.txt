ndx_add_test_suite(differential)
target_compile_definitions(test_differential PRIVATE
  NDX_NUMPY_PYTHON="${NDX_NUMPY_PYTHON}" NDX_CASES_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/cases.py")
set_tests_properties(differential PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: no NumPy 2")
