ndx_add_test_suite(differential)
ndx_repeat_on_devices(differential)
target_compile_definitions(test_differential PRIVATE
  NDX_NUMPY_PYTHON="${NDX_NUMPY_PYTHON}" NDX_CASES_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/cases.py")
set_tests_properties(differential differential_on_test_device differential_on_bare_device
                     PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: no NumPy 2")
