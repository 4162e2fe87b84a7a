# A device made of the host's parts. To run any program on it, name test_device or bare_device in
# NDX_BACKEND, and this folder in NDX_BACKEND_PATH:
set(modules ${PROJECT_BINARY_DIR}/tests/device/modules)

add_library(test_device_backend MODULE)
ndx_configure_target(test_device_backend)
ndx_add_folders(test_device_backend .)
target_compile_options(test_device_backend PRIVATE -O1)
target_link_libraries(test_device_backend PRIVATE ndx::sdk Threads::Threads)
set_target_properties(test_device_backend PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${modules})
foreach(name test_device bare_device)
  configure_file(${name}.backend.json ${modules}/${name}.backend.json COPYONLY)
endforeach()

# For tests that load it, from the folder NDX_TEST_DEVICES, and include controls.hpp.
add_library(test_device_controls INTERFACE)
target_compile_definitions(test_device_controls INTERFACE NDX_TEST_DEVICES="${modules}")
target_link_libraries(test_device_controls INTERFACE ${CMAKE_DL_LIBS})
add_dependencies(test_device_controls test_device_backend)
