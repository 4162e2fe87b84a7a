add_executable(ndx_tool)
ndx_configure_target(ndx_tool)
ndx_add_folders(ndx_tool . conformance files timing)
ndx_add_folders(ndx_tool conformance/memory conformance/oracle conformance/primitives
  conformance/routines)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(ndx_tool PROPERTIES OUTPUT_NAME ndx)
set_property(TARGET ndx_tool APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
target_include_directories(ndx_tool PRIVATE ..)
target_link_libraries(ndx_tool PRIVATE
  ndx::ndx Boost::program_options nlohmann_json::nlohmann_json Threads::Threads)
install(TARGETS ndx_tool)
