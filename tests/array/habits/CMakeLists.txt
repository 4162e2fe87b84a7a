find_package(fmt 9 QUIET) # which scripts/setup adds only for the tests
if(NOT fmt_FOUND)
  add_test(NAME habits COMMAND false)
  set_tests_properties(habits PROPERTIES DISABLED ON)
  return()
endif()
ndx_add_test_suite(habits)
target_link_libraries(test_habits PRIVATE fmt::fmt-header-only)

add_executable(debugged programs/debugged.cpp)
ndx_configure_target(debugged)
target_compile_options(debugged PRIVATE -O0 -g)
target_link_libraries(debugged PRIVATE ndx::ndx)
add_dependencies(test_habits debugged)
target_compile_definitions(test_habits PRIVATE NDX_COMPILER="${CMAKE_CXX_COMPILER}"
  NDX_API_FOLDER="${PROJECT_SOURCE_DIR}/api" NDX_DEBUGGED="$<TARGET_FILE:debugged>")
