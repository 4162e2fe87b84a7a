ndx_add_test_suite(abi)
target_link_libraries(test_abi PRIVATE ndx_fixtures)
