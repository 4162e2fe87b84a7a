# The installed configuration lies beside the backends, where the library looks for it.
foreach(file ndx.json ndx.schema.json)
  configure_file(${file} ${NDX_MODULE_DIR}/${file} COPYONLY)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ndx)
endforeach()
