ndx_add_test_suite(shape)
ndx_repeat_on_devices(shape)
