# Plugins use the SDK alone, as an outsider's would. example-backend is a project of its own.
ndx_add_module(profile plugin)
target_link_libraries(ndx_profile PRIVATE ndx::sdk)
