# Plugins use the SDK alone, as an outsider's would. Each example backend is its own project.
ndx_add_module(profile plugin)
target_link_libraries(ndx_profile PRIVATE ndx::sdk)
