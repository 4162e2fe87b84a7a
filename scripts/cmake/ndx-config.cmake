# Defines ndx::ndx, the library, and ndx::sdk, the headers with which a backend or plugin is written.
include("${CMAKE_CURRENT_LIST_DIR}/ndx-targets.cmake")
