ndx_add_test_suite(ops)
ndx_repeat_for_instruction_sets(ops)
ndx_repeat_on_devices(ops)
