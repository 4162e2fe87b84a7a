# The files through which other projects find an installed ndx. All their paths are relative.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ndx)
install(EXPORT ndx-targets NAMESPACE ndx:: DESTINATION ${package_dir})
configure_file(${CMAKE_CURRENT_LIST_DIR}/ndx-config.cmake ndx-config.cmake COPYONLY)
write_basic_package_version_file(ndx-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ndx-config.cmake ${PROJECT_BINARY_DIR}/ndx-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/ndx.pc.in ndx.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ndx.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
