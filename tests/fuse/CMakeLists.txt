ndx_add_test_suite(fuse)
target_link_libraries(test_fuse PRIVATE ndx_fixtures)
ndx_repeat_on_devices(fuse)
