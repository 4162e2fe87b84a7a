# The extension ndx._core. In a wheel the install prefix is ndx/_native, so the package is its parent.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.12 CONFIG REQUIRED)

# In a domain of its own, the types of nanobind's functions are this module's to extend.
nanobind_add_module(ndx_python NB_STATIC NB_DOMAIN ndx NOMINSIZE NB_SUPPRESS_WARNINGS)
ndx_configure_target(ndx_python)
ndx_add_folders(ndx_python src/bridge src/functions)
set_target_properties(ndx_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} INSTALL_RPATH $ORIGIN/_native/lib)
target_include_directories(ndx_python PRIVATE src ${PROJECT_SOURCE_DIR}/core)
target_include_directories(ndx_python SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_compile_options(ndx_python PRIVATE -O2 -fno-plt)
# The newer kind of search path would hide the interpreter's, and with it the libstdc++ that conda's other
# packages need.
target_link_options(ndx_python PRIVATE LINKER:--disable-new-dtags)
target_link_libraries(ndx_python PRIVATE ndx::ndx)

if(SKBUILD)
  install(TARGETS ndx_python DESTINATION ..)
  install(DIRECTORY ndx/ DESTINATION .. PATTERN __pycache__ EXCLUDE)
  file(GLOB notice ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/ndx/licenses RENAME nanobind)
  # The stubs come from the module as it is installed.
  install(CODE "
    cmake_path(GET CMAKE_INSTALL_PREFIX PARENT_PATH package)
    cmake_path(GET package PARENT_PATH site)
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
      \"${Python_EXECUTABLE}\" -B -m nanobind.stubgen --quiet --recursive --include-private --module ndx._core
      --import \"\${site}\" --output-dir \"\${package}\" --marker-file \"\${package}/py.typed\"
      --pattern-file \"${CMAKE_CURRENT_SOURCE_DIR}/stubs.pattern\")")
endif()
