find_package(nlohmann_json 3.11 REQUIRED)
ndx_add_test_suite(tool)
target_link_libraries(test_tool PRIVATE ndx_fixtures nlohmann_json::nlohmann_json test_device_controls)
add_dependencies(test_tool announcing_backend)

# The judging of timings is tested on made-up ones.
target_sources(test_tool PRIVATE ${PROJECT_SOURCE_DIR}/core/tool/timing/tune_search.cpp)

add_library(sleepy_backend MODULE sleepy/sleepy.cpp)
ndx_configure_target(sleepy_backend)
target_link_libraries(sleepy_backend PRIVATE ndx::sdk)
add_dependencies(test_tool sleepy_backend)
set_target_properties(sleepy_backend PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fixtures)
