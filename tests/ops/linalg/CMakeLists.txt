ndx_add_test_suite(linalg)
ndx_repeat_for_instruction_sets(linalg)
ndx_repeat_on_devices(linalg)

# The tests link the plugin that ndx also loads, and so see every call that reaches a backend.
add_library(ndx_spy SHARED spy/spy.cpp)
ndx_configure_target(ndx_spy)
target_link_libraries(ndx_spy PRIVATE ndx::sdk)
file(GENERATE OUTPUT spy/spy.plugin.json
     CONTENT [[{"version": 1, "name": "spy", "library": "$<TARGET_FILE:ndx_spy>"}]])
target_link_libraries(test_linalg PRIVATE ndx_spy)
target_compile_definitions(test_linalg PRIVATE NDX_SPY_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/spy")
