cmake_minimum_required(VERSION 3.22)
project(ndx VERSION 1.0.0 LANGUAGES CXX
        DESCRIPTION "N-dimensional arrays with linear algebra backends chosen at run time")

include(GNUInstallDirs)
include(scripts/cmake/Targets.cmake)

option(NDX_WERROR "Treat warnings as errors (for work on ndx itself)" OFF)
set(NDX_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(NDX_FILES_PER_UNIT 8 CACHE STRING "How many files of a folder are compiled as one")
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and the examples" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

# The build tree has the installed layout, so the library finds ndx/ beside itself in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(is_multi_config)
  string(APPEND CMAKE_LIBRARY_OUTPUT_DIRECTORY /$<CONFIG>)
endif()
set(NDX_MODULE_DIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ndx)
string(TOUPPER "${CMAKE_CONFIGURATION_TYPES};${CMAKE_BUILD_TYPE}" NDX_CONFIGURATIONS)
list(REMOVE_ITEM NDX_CONFIGURATIONS "")
foreach(configuration IN LISTS NDX_CONFIGURATIONS)
  if(DEFINED CMAKE_LIBRARY_OUTPUT_DIRECTORY_${configuration}) # by a parent project
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY_${configuration} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  endif()
endforeach()

find_package(Threads REQUIRED)

add_subdirectory(api)
add_subdirectory(core)
add_subdirectory(backends)
add_subdirectory(api/blas)
add_subdirectory(plugins)
add_subdirectory(config)
include(scripts/cmake/Package.cmake)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(docs/examples)
endif()
