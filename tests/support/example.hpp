#pragma once

#include <doctest/doctest.h>

#include <iostream>
#include <sstream>

#include "support/files.hpp"

namespace ndx::test {

/// Runs an example of the manual in an empty folder, and returns what it wrote to std::cout.
inline std::string run_example(void (*example)()) {
  struct Surroundings {
    std::filesystem::path folder = std::filesystem::current_path();
    std::streambuf* output = std::cout.rdbuf();
    ~Surroundings() {
      std::cout.rdbuf(output);
      std::filesystem::current_path(folder);
    }
  };
  const TemporaryFolder folder;
  std::ostringstream output;
  const Surroundings restored_at_the_end;
  std::filesystem::current_path(folder.path());
  std::cout.rdbuf(output.rdbuf());
  example();
  return output.str();
}

}  // namespace ndx::test
