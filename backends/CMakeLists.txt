# Each backend is the adapter in fortran/ plus one vendor's folder. None links libndx.
add_library(ndx_fortran OBJECT fortran/backend.cpp fortran/library.cpp fortran/openblas_threads.cpp)
add_library(ndx_fortran_linked OBJECT fortran/linked.cpp)
foreach(target ndx_fortran ndx_fortran_linked)
  ndx_configure_target(${target})
  target_include_directories(${target} PUBLIC .)
  target_link_libraries(${target} PUBLIC ndx::sdk)
endforeach()

# Builds the folder of that name into lib/ndx, beside its manifest.
function(ndx_add_backend name)
  set(target ndx_${name})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/fortran/exports.map)
  add_library(${target} MODULE)
  ndx_configure_target(${target})
  ndx_add_folders(${target} ${name})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${NDX_MODULE_DIR} LINK_DEPENDS ${exports})
  target_link_libraries(${target} PRIVATE ndx_fortran ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  if(NOT NDX_SANITIZE) # whose run-time library comes with the program
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  configure_file(${name}/${name}.backend.json ${NDX_MODULE_DIR}/${name}.backend.json COPYONLY)
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ndx)
  install(FILES ${name}/${name}.backend.json DESTINATION ${CMAKE_INSTALL_LIBDIR}/ndx)
  # Whatever uses libndx in this build tree will look for its backends.
  add_dependencies(ndx_modules ${target})
endfunction()

# Links the static archives that the given variables name, or skips the backend if one is missing.
function(ndx_add_sealed_backend name packages)
  string(TOUPPER NDX_WITH_${name} wanted)
  option(${wanted} "Build the ${name} backend if its libraries are installed" ON)
  set(archives)
  foreach(variable IN LISTS ARGN ITEMS NDX_GFORTRAN_LIBRARY)
    if(NOT ${wanted})
      set(reason "${wanted} is off")
    elseif(NOT ${variable})
      set(reason "${variable} was not found; on Debian, install ${packages}")
    endif()
    list(APPEND archives ${${variable}})
  endforeach()
  if(DEFINED reason)
    message(STATUS "ndx: skipping the ${name} backend: ${reason}")
    file(REMOVE ${NDX_MODULE_DIR}/${name}.backend.json)
    return()
  endif()
  ndx_add_backend(${name} ndx_fortran_linked ${archives} OpenMP::OpenMP_CXX Threads::Threads)
endfunction()

# Each archive is named by its own folder: plain libblas.a is whichever the system prefers.
find_library(NDX_NETLIB_BLAS_ARCHIVE blas/libblas.a)
find_library(NDX_NETLIB_LAPACK_ARCHIVE liblapack_pic.a)
find_library(NDX_OPENBLAS_ARCHIVE openblas-openmp/libopenblas.a)
find_library(NDX_BLIS_ARCHIVE blis-openmp/libblis.a)
find_library(NDX_GFORTRAN_LIBRARY NAMES libgfortran.so.5 gfortran)

add_custom_target(ndx_modules)
ndx_add_sealed_backend(reference "libblas-dev and liblapack-dev"
                       NDX_NETLIB_LAPACK_ARCHIVE NDX_NETLIB_BLAS_ARCHIVE)
ndx_add_sealed_backend(openblas libopenblas-openmp-dev NDX_OPENBLAS_ARCHIVE)
ndx_add_sealed_backend(blis "libblis-openmp-dev and liblapack-dev"
                       NDX_NETLIB_LAPACK_ARCHIVE NDX_BLIS_ARCHIVE)
ndx_add_backend(generic ${CMAKE_DL_LIBS})
add_dependencies(ndx ndx_modules)
