ndx_add_test_suite(raw)
