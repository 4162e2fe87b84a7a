find_package(nlohmann_json 3.11 REQUIRED)
ndx_add_test_suite(compatibility)
target_link_libraries(test_compatibility PRIVATE ndx_fixtures nlohmann_json::nlohmann_json)
