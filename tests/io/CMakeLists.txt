find_package(nlohmann_json 3.11 REQUIRED)
ndx_add_test_suite(io)
target_link_libraries(test_io PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(test_io PRIVATE
  NDX_PROGRAM="$<TARGET_FILE:ndx_tool>"
  IO_NUMPY_PYTHON="${NDX_NUMPY_PYTHON}"
  IO_NUMPY_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/numpy_side.py"
  IO_PEERS_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/peers_side.py")
add_dependencies(test_io ndx_tool)
