# The public headers alone: all that a backend or a plugin needs.
add_library(ndx_sdk INTERFACE)
add_library(ndx::sdk ALIAS ndx_sdk)
set_target_properties(ndx_sdk PROPERTIES EXPORT_NAME sdk)
target_compile_features(ndx_sdk INTERFACE cxx_std_20)
target_include_directories(ndx_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

install(TARGETS ndx_sdk EXPORT ndx-targets)
install(DIRECTORY include/ndx TYPE INCLUDE)
