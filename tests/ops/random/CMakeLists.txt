ndx_add_test_suite(random)
target_include_directories(test_random SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
ndx_repeat_for_instruction_sets(random)
ndx_repeat_on_devices(random)
