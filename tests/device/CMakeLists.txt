add_subdirectory(backend)

ndx_add_test_suite(device)
target_link_libraries(test_device PRIVATE test_device_controls)
