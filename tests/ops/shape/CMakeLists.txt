ndx_add_test_suite(shape)
