# libndx_mpi, the only part that links MPI and ScaLAPACK.
find_package(MPI REQUIRED COMPONENTS CXX)
find_library(NDX_SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack REQUIRED)
if(NOT TARGET ndx_blas)
  message(FATAL_ERROR "ndx: NDX_WITH_MPI needs the drop-in BLAS, which was skipped")
endif()

add_library(ndx_mpi SHARED)
add_library(ndx::mpi ALIAS ndx_mpi)
ndx_configure_target(ndx_mpi)
ndx_add_folders(ndx_mpi exchange matrix)
get_target_property(soversion ndx SOVERSION)
set_target_properties(ndx_mpi PROPERTIES EXPORT_NAME mpi SOVERSION ${soversion} BUILD_RPATH ${NDX_MODULE_DIR}/blas)
set_property(TARGET ndx_mpi APPEND PROPERTY INSTALL_RPATH $ORIGIN $ORIGIN/ndx/blas)
target_include_directories(ndx_mpi PRIVATE ..)
target_compile_definitions(ndx_mpi PRIVATE OMPI_SKIP_MPICXX)
# ScaLAPACK asks for libblas.so.3 and liblapack.so.3, and gets the drop-in's as they are loaded by then.
# The older kind of search path goes before LD_LIBRARY_PATH. MPI and exit call back, so the library stays.
target_link_options(ndx_mpi PRIVATE LINKER:--no-as-needed,--disable-new-dtags,-z,nodelete)
target_link_libraries(ndx_mpi PUBLIC ndx::ndx
  PRIVATE $<TARGET_FILE:ndx_lapack> $<TARGET_FILE:ndx_blas> ${NDX_SCALAPACK_LIBRARY})
add_dependencies(ndx_mpi ndx_lapack ndx_blas)
# For a program that calls MPI itself. ndx-config.cmake adds the same to the installed target.
target_link_libraries(ndx_mpi PUBLIC $<BUILD_INTERFACE:MPI::MPI_CXX>)

install(TARGETS ndx_mpi EXPORT ndx-targets)
configure_file(ndx-mpi.pc.in ndx-mpi.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ndx-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
