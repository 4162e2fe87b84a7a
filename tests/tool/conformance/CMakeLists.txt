ndx_add_test_suite(conformance)
target_link_libraries(test_conformance PRIVATE ndx_fixtures)

foreach(folder faulty faulty_primitives)
  set(target ${folder}_backend)
  add_library(${target} MODULE)
  ndx_configure_target(${target})
  ndx_add_folders(${target} ${folder})
  target_include_directories(${target} PRIVATE ../..)
  target_compile_options(${target} PRIVATE -O1)
  target_link_libraries(${target} PRIVATE ndx::sdk ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fixtures)
  add_dependencies(test_conformance ${target})
endforeach()

find_package(nlohmann_json 3.11 REQUIRED)
target_link_libraries(test_conformance PRIVATE nlohmann_json::nlohmann_json)

# The default run, on each backend that was built.
foreach(backend openblas blis reference onednn fftw)
  if(TARGET ndx_${backend})
    add_test(NAME conform_${backend} COMMAND ndx_tool conform --backend ${backend})
    set_tests_properties(conform_${backend} PROPERTIES ENVIRONMENT
      "NDX_CONFIG=;NDX_BACKEND_PATH=;XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}")
  endif()
endforeach()

# These seeds draw the negative strides on which FFTW crashes.
if(TARGET ndx_fftw)
  foreach(seed 3 23)
    add_test(NAME conform_fftw_${seed} COMMAND ndx_tool conform --backend fftw --seed ${seed})
    set_tests_properties(conform_fftw_${seed} PROPERTIES ENVIRONMENT
      "NDX_CONFIG=;NDX_BACKEND_PATH=;XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}")
  endforeach()
endif()

# The test devices run ndx's own primitives, so this also proves those on every layout.
foreach(backend test_device bare_device)
  add_test(NAME conform_${backend} COMMAND ndx_tool conform
    --backend ${PROJECT_BINARY_DIR}/tests/device/modules/${backend}.backend.json)
  set_tests_properties(conform_${backend} PROPERTIES ENVIRONMENT
    "NDX_CONFIG=;NDX_BACKEND_PATH=;XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
