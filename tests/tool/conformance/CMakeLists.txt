ndx_add_test_suite(conformance)
target_link_libraries(test_conformance PRIVATE ndx_fixtures)

add_library(faulty_backend MODULE)
ndx_configure_target(faulty_backend)
ndx_add_folders(faulty_backend faulty)
target_include_directories(faulty_backend PRIVATE ../..)
target_compile_options(faulty_backend PRIVATE -O1)
target_link_libraries(faulty_backend PRIVATE ndx::sdk ${CMAKE_DL_LIBS})
set_target_properties(faulty_backend PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fixtures)
add_dependencies(test_conformance faulty_backend)

find_package(nlohmann_json 3.11 REQUIRED)
target_link_libraries(test_conformance PRIVATE nlohmann_json::nlohmann_json)

# The default run, on each backend that was built.
foreach(backend openblas blis reference)
  if(TARGET ndx_${backend})
    add_test(NAME conform_${backend} COMMAND ndx_tool conform --backend ${backend})
    set_tests_properties(conform_${backend} PROPERTIES ENVIRONMENT
      "NDX_CONFIG=;NDX_BACKEND_PATH=;XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}")
  endif()
endforeach()
