# A backend as an outsider builds one. Copy this folder, and then:
#   cmake -B build -DCMAKE_PREFIX_PATH=<where ndx is installed> && cmake --build build
#   NDX_BACKEND_PATH=$PWD/build ndx conform --backend example
cmake_minimum_required(VERSION 3.22)
project(ndx_example_backend LANGUAGES CXX)

find_package(ndx 1.0 REQUIRED)

add_library(ndx_example MODULE example.cpp)
target_link_libraries(ndx_example PRIVATE ndx::sdk)
set_target_properties(ndx_example PROPERTIES CXX_VISIBILITY_PRESET hidden)
configure_file(example.backend.json . COPYONLY)
