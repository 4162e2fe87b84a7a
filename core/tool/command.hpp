// What a command of the ndx program is. main.cpp lists the commands, and gives each --help and
// --json.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/positional_options.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <boost/program_options/variables_map.hpp>
#include <stdexcept>

namespace ndx::cli {

namespace options = boost::program_options;

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;

/// A wrong command line: main prints it and exits with exit_usage. Any other exception is printed
/// too, and gives exit_failure.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Command {
  const char* name;
  const char* operands;  ///< for the usage line, such as "[ROUTINE]"
  const char* summary;   ///< one line, for --help
  /// Adds the command's own options, and says which of them may be given by position.
  void (*declare)(options::options_description&, options::positional_options_description&);
  /// Returns the exit status. With `json`, standard output is one JSON document and nothing else.
  int (*run)(const options::variables_map&, bool json);
};

// Each is defined in the file of its name.
extern const Command backends_command;
extern const Command bench_command;
extern const Command conform_command;
extern const Command convert_command;
extern const Command diff_command;
extern const Command explain_command;
extern const Command run_command;
extern const Command show_command;
extern const Command tune_command;

}  // namespace ndx::cli
