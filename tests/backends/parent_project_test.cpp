// ndx as a part of a CMake project with habits of its own.
#include <sstream>

#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

namespace fs = std::filesystem;

/// It records where the libraries would go, which needs nothing to be compiled.
constexpr char parent[] = R"(
cmake_minimum_required(VERSION 3.22)
project(parent CXX)
set(CMAKE_DEBUG_POSTFIX _d)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY_DEBUG ${CMAKE_BINARY_DIR}/elsewhere)
add_subdirectory(${NDX_SOURCE} ndx)
file(GENERATE OUTPUT $<CONFIG>.txt CONTENT
  "$<TARGET_FILE:ndx>\n$<TARGET_FILE:ndx_generic>\n$<TARGET_FILE:ndx_profile>\n")
)";

TEST_CASE_FIXTURE(Sandbox, "under a parent's postfix and folders, manifests match their modules" *
                               doctest::skip(!sanitizer_flags().empty())) {
  write("CMakeLists.txt", parent);
  for (const std::string generator : {"Ninja", "Ninja Multi-Config"}) {
    INFO(generator);
    output_of({"cmake", "-S", path(), "-B", file(generator), "-G", generator,
               "-DCMAKE_BUILD_TYPE=Debug", "-DNDX_WITH_BLIS=OFF", "-DNDX_WITH_OPENBLAS=OFF",
               "-DNDX_SOURCE=" + source_file("")});
    std::istringstream lines(read_file(file(generator + "/Debug.txt")));
    std::string library, module;
    std::getline(lines, library);
    const fs::path folder = fs::path(library).parent_path() / "ndx";
    for (const char* manifest : {"generic.backend.json", "profile.plugin.json"}) {
      std::getline(lines, module);
      CHECK(fs::path(module).parent_path() == folder);
      CHECK_HOLDS(read_file(folder / manifest), '"' + fs::path(module).filename().string() + '"');
    }
  }
}

}  // namespace
}  // namespace ndx::test
