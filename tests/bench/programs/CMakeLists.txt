# Unlike the other benchmarks this is always built, since a test checks its results against NumPy's.
add_executable(bench_programs)
ndx_configure_target(bench_programs)
ndx_add_folders(bench_programs .)
target_link_libraries(bench_programs PRIVATE ndx::ndx)
add_dependencies(bench_programs test_device_backend)
if(TARGET benchmarks)
  add_dependencies(benchmarks bench_programs)
endif()

set(check sh -c [["$0" -c 'from numpy import unstack' 2>/dev/null || exec echo "skipped: no NumPy 2"
                  exec "$0" -B "$@"]]
          "$<IF:$<BOOL:${NDX_NUMPY_PYTHON}>,${NDX_NUMPY_PYTHON},false>"
          ${CMAKE_CURRENT_SOURCE_DIR}/../programs.py $<TARGET_FILE_DIR:bench_programs> --check)
add_test(NAME programs COMMAND ${check})
foreach(device test_device bare_device)
  add_test(NAME programs_on_${device}
           COMMAND ${check} --device ${PROJECT_BINARY_DIR}/tests/device/modules ${device})
endforeach()
set_tests_properties(programs programs_on_test_device programs_on_bare_device
                     PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: no NumPy 2")
