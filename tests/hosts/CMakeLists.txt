ndx_add_test_suite(hosts)
target_link_libraries(test_hosts PRIVATE ndx_fixtures)

add_executable(hosts_scenarios programs/scenarios.cpp programs/statics.cpp)
add_library(hosts_extension MODULE programs/statics.cpp)
add_executable(hosts_interpreter programs/interpreter.cpp)
foreach(target hosts_scenarios hosts_extension hosts_interpreter)
  ndx_configure_target(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(test_hosts ${target})
endforeach()
target_link_libraries(hosts_scenarios PRIVATE ndx::ndx OpenMP::OpenMP_CXX)
target_link_libraries(hosts_extension PRIVATE ndx::ndx)

# core/CMakeLists.txt gives the reason.
add_test(NAME no_foreign_thread_locals COMMAND ${CMAKE_READELF} --wide --dyn-syms $<TARGET_FILE:ndx>)
set_tests_properties(no_foreign_thread_locals PROPERTIES FAIL_REGULAR_EXPRESSION "TLS +[A-Z]+ +[A-Z]+ +UND")
