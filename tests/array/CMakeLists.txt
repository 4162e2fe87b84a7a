ndx_add_test_suite(array)
ndx_repeat_on_devices(array)
