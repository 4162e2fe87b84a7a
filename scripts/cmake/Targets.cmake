# Gives a target of this project its language level, warnings, visibility and sanitizers.
function(ndx_configure_target target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON)
  # g++ takes a source file that is compiled as part of a unit for a header.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-sign-conversion
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(NDX_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(NDX_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${NDX_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${NDX_SANITIZE})
  endif()
endfunction()

# Adds every .cpp file directly inside the given folders to a target. The standard headers cost a
# compiler more than most files do, so a folder's files are compiled several at a time.
function(ndx_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    string(MAKE_C_IDENTIFIER ${folder} name)
    set(position 0)
    foreach(source IN LISTS sources)
      math(EXPR unit "${position} / ${NDX_FILES_PER_UNIT}")
      math(EXPR position "${position} + 1")
      set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${name}_${unit})
    endforeach()
  endforeach()
endfunction()

# Puts a file where libndx looks for modules and settings, in the build tree and when installed.
function(ndx_add_module_file file)
  cmake_path(GET file FILENAME name)
  file(GENERATE OUTPUT ${NDX_MODULE_DIR}/${name} INPUT ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ndx)
endfunction()

# Builds the folder of that name, or one given third, into the backend or plugin ndx_<name>, beside its
# manifest. Its file has the name that the manifest gives, whatever a parent project adds to those of
# its own libraries.
function(ndx_add_module name kind)
  set(folder ${name})
  if(ARGN)
    set(folder ${ARGN})
  endif()
  set(target ndx_${name})
  add_library(${target} MODULE)
  ndx_configure_target(${target})
  ndx_add_folders(${target} ${folder})
  set_target_properties(${target} PROPERTIES
    PREFIX lib SUFFIX .so LIBRARY_OUTPUT_DIRECTORY ${NDX_MODULE_DIR})
  foreach(configuration IN LISTS NDX_CONFIGURATIONS)
    set_target_properties(${target} PROPERTIES
      ${configuration}_POSTFIX "" LIBRARY_OUTPUT_DIRECTORY_${configuration} ${NDX_MODULE_DIR})
  endforeach()
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ndx)
  ndx_add_module_file(${folder}/${name}.${kind}.json)
  # Whatever uses libndx in this build tree will look for its modules.
  add_dependencies(ndx_modules ${target})
endfunction()
