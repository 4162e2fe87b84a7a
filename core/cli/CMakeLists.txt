add_executable(ndx_cli)
ndx_configure_target(ndx_cli)
ndx_add_folders(ndx_cli . ../conformance)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(ndx_cli PROPERTIES OUTPUT_NAME ndx INSTALL_RPATH $ORIGIN/${bin_to_lib})
target_include_directories(ndx_cli PRIVATE ..)
target_link_libraries(ndx_cli PRIVATE
  ndx::ndx Boost::program_options nlohmann_json::nlohmann_json Threads::Threads)
install(TARGETS ndx_cli)
