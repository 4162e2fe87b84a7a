# Too large and too slow for the quick suite; `scripts/test --long` builds and runs it.
add_executable(test_long EXCLUDE_FROM_ALL)
ndx_configure_target(test_long)
ndx_add_folders(test_long .)
target_link_libraries(test_long PRIVATE ndx_test_support)
