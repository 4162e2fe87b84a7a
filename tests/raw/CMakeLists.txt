ndx_add_test_suite(raw)
ndx_repeat_on_devices(raw)
