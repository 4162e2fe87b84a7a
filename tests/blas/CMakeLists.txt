# The programs here are built without a sanitizer, so they could not load a libndx that has one.
if(NOT TARGET ndx_blas OR NDX_SANITIZE)
  return()
endif()
ndx_add_test_suite(blas)
target_link_libraries(test_blas PRIVATE ndx_fixtures)
add_dependencies(test_blas ndx_tool)
