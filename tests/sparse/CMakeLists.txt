ndx_add_test_suite(sparse)
