ndx_add_test_suite(sparse)
ndx_repeat_on_devices(sparse)
