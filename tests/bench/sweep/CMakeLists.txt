find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME sweep_coverage WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..
  COMMAND Python3::Interpreter -B -m sweep.coverage_test ${CMAKE_CXX_COMPILER}
          ${PROJECT_SOURCE_DIR}/api/include/ndx)

# ndx's side is generated from the table. It only calls the library, so it needs little optimising.
file(GLOB table CONFIGURE_DEPENDS table/*.py)
set(rows ${CMAKE_CURRENT_BINARY_DIR}/rows.cpp)
add_custom_command(OUTPUT ${rows} DEPENDS generate.py ${table} VERBATIM
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..
  COMMAND Python3::Interpreter -B -m sweep.generate ${rows})
add_library(sweep_rows OBJECT EXCLUDE_FROM_ALL ${rows})
ndx_configure_target(sweep_rows)
set_target_properties(sweep_rows PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # not for the linters
target_compile_options(sweep_rows PRIVATE -O1)
target_include_directories(sweep_rows PRIVATE .)
target_link_libraries(sweep_rows PUBLIC ndx::ndx)

add_executable(bench_sweep EXCLUDE_FROM_ALL contender.cpp)
ndx_configure_target(bench_sweep)
target_link_libraries(bench_sweep PRIVATE sweep_rows)
