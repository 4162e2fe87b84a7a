# The drop-in libblas.so.3 and liblapack.so.3 in lib/ndx/blas, and the hook with which `ndx run` brings them in.
option(NDX_WITH_DROP_IN "Build the drop-in BLAS and LAPACK if netlib's archives are installed" ON)
if(NOT NDX_WITH_DROP_IN OR NOT NDX_NETLIB_BLAS_ARCHIVE OR NOT NDX_NETLIB_LAPACK_ARCHIVE OR NOT NDX_GFORTRAN_LIBRARY)
  message(STATUS "ndx: skipping the drop-in BLAS: it needs NDX_WITH_DROP_IN, and on Debian libblas-dev and liblapack-dev")
  return()
endif()
find_package(Boost 1.74 CONFIG REQUIRED)

# netlib's routines stay as netlib_NAME, for the calls that the ABI excludes. Its small helpers, such as
# lsame_ and ddotsub_, are linked as they are. The exports are those of its archive.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${NDX_NETLIB_BLAS_ARCHIVE})
execute_process(COMMAND ${CMAKE_NM} --extern-only --defined-only --format=posix ${NDX_NETLIB_BLAS_ARCHIVE}
                OUTPUT_VARIABLE listing ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n[A-Za-z0-9_]+ " symbols "${listing}")
list(TRANSFORM symbols STRIP)
set(routines ${symbols})
list(FILTER routines INCLUDE REGEX "^[sdczi].*_$")
list(FILTER routines EXCLUDE REGEX "(sub|cabs1)_$")
list(TRANSFORM routines REPLACE ".+" "--redefine-sym=\\0=netlib_\\0" OUTPUT_VARIABLE renamings)
set(renamed ${CMAKE_CURRENT_BINARY_DIR}/libnetlib.a)
add_custom_command(OUTPUT ${renamed} DEPENDS ${NDX_NETLIB_BLAS_ARCHIVE} VERBATIM
  COMMAND ${CMAKE_OBJCOPY} ${renamings} ${NDX_NETLIB_BLAS_ARCHIVE} ${renamed})
list(JOIN symbols "; " exports)
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: ${exports}; ndx_drop_in; local: *; };\n")
list(TRANSFORM symbols PREPEND LINKER:--undefined= OUTPUT_VARIABLE wanted)

add_library(ndx_blas SHARED cblas.cpp errors.cpp fortran.cpp ${renamed})
ndx_configure_target(ndx_blas)
target_include_directories(ndx_blas PRIVATE ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/backends)
target_compile_options(ndx_blas PRIVATE -fno-plt)
target_link_options(ndx_blas PRIVATE ${wanted} LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
target_link_libraries(ndx_blas PRIVATE ndx::ndx Boost::headers ${NDX_NETLIB_BLAS_ARCHIVE} ${renamed} ${NDX_GFORTRAN_LIBRARY})

add_library(ndx_lapack SHARED ${NDX_NETLIB_LAPACK_ARCHIVE})
set_target_properties(ndx_lapack PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(ndx_lapack PRIVATE
  -Wl,--whole-archive ${NDX_NETLIB_LAPACK_ARCHIVE} -Wl,--no-whole-archive ndx_blas ${NDX_GFORTRAN_LIBRARY})

add_library(ndx_redirect MODULE redirect.cpp)
ndx_configure_target(ndx_redirect)
# It has a copy of the C library to itself, in every process, so it links nothing else.
target_compile_options(ndx_redirect PRIVATE -fno-sanitize=all -fno-exceptions)
set_target_properties(ndx_redirect PROPERTIES LINK_OPTIONS LINKER:--as-needed)

set_target_properties(ndx_blas PROPERTIES OUTPUT_NAME blas SOVERSION 3)
set_target_properties(ndx_lapack PROPERTIES OUTPUT_NAME lapack SOVERSION 3)
set_property(TARGET ndx_blas APPEND PROPERTY INSTALL_RPATH $ORIGIN/../..)
set_property(TARGET ndx_lapack APPEND PROPERTY INSTALL_RPATH $ORIGIN)
foreach(target ndx_blas ndx_lapack ndx_redirect)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${NDX_MODULE_DIR}/blas)
  foreach(configuration IN LISTS NDX_CONFIGURATIONS)
    set_target_properties(${target} PROPERTIES
      ${configuration}_POSTFIX "" LIBRARY_OUTPUT_DIRECTORY_${configuration} ${NDX_MODULE_DIR}/blas)
  endforeach()
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ndx/blas)
  add_dependencies(ndx_tool ${target})
endforeach()

configure_file(ndx-blas.pc.in ndx-blas.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ndx-blas.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
