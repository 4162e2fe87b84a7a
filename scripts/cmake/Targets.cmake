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
