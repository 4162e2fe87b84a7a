// Runs another program and captures what it does.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace ndx::test {

struct Finished {
  int status;          ///< the exit status, or 128 plus the signal that ended it
  std::string output;  ///< standard output
  std::string errors;  ///< standard error
};

/// Variables to set on top of this process's own.
using Environment = std::map<std::string, std::string>;

/// Runs `command`, whose first word is a path or is found in PATH, in `folder` if one is given.
/// After five minutes it is ended by SIGALRM.
Finished run(const std::vector<std::string>& command, const Environment& = {},
             const std::string& folder = "");

/// Runs a command that must succeed, and returns its standard output.
std::string output_of(const std::vector<std::string>& command, const Environment& = {});

}  // namespace ndx::test

/// Checks that a text holds a part, and shows both if it does not.
#define CHECK_HOLDS(text, part)                                                         \
  do {                                                                                  \
    const std::string whole_ = text, part_ = part;                                      \
    CHECK_MESSAGE(whole_.find(part_) != std::string::npos, whole_, "\nlacks: ", part_); \
  } while (false)
