add_subdirectory(backend)

file(GLOB device_tests CONFIGURE_DEPENDS *.cpp)
if(device_tests)
  ndx_add_test_suite(device)
  target_link_libraries(test_device PRIVATE ndx_fixtures test_device_controls)
endif()
