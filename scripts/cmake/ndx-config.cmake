# Defines ndx::ndx, the library; ndx::sdk, the headers with which a backend or plugin is written; and
# ndx::mpi, if that was built.
include("${CMAKE_CURRENT_LIST_DIR}/ndx-targets.cmake")

# It needs nothing of MPI's to compile or link, but a program may call MPI beside it.
if(TARGET ndx::mpi)
  find_package(MPI QUIET COMPONENTS CXX)
  set_property(TARGET ndx::mpi APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
endif()
