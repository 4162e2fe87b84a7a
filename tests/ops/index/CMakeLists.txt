ndx_add_test_suite(index)
ndx_repeat_on_devices(index)
