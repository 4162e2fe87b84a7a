// The ndx program: finds the command, parses its options, and turns errors into exit statuses.
#include <algorithm>
#include <boost/program_options/parsers.hpp>

#include "ndx/abi/types.hpp"
#include "ndx/backend.hpp"
#include "runtime/names.hpp"
#include "tool/command.hpp"
#include "tool/output.hpp"
#include "tool/table.hpp"

namespace ndx::cli {
namespace {

using Words = std::vector<std::string>;

const Command* const commands[] = {&backends_command, &conform_command, &explain_command,
                                   &bench_command,    &tune_command,    &run_command,
                                   &show_command,     &convert_command, &diff_command};

options::options_description common_options() {
  options::options_description description("Options", 100);
  description.add_options()                   //
      ("help,h", "show this help")            //
      ("version", "show the version of ndx")  //
      ("json", "write one JSON document to standard output");
  return description;
}

const Command& find_command(const std::string& typed) {
  Words names;
  for (const Command* command : commands) {
    if (typed == command->name) return *command;
    names.emplace_back(command->name);
  }
  throw UsageError("there is no command " + runtime::in_quotes(typed) +
                   runtime::suggestion(typed, names) + "; use one of: " + runtime::joined(names));
}

void print_help(const Command* command, const options::options_description& description) {
  if (command != nullptr) {
    std::cout << "Usage: ndx " << command->name << " [OPTIONS] " << command->operands << "\n\n"
              << command->summary << '\n';
  } else {
    std::cout << "Usage: ndx COMMAND [OPTIONS]\n\nCommands (each has its own --help):\n";
    Table table({}, 2);
    for (const Command* each : commands) table.add({each->name, each->summary});
    table.print(std::cout);
  }
  std::cout << '\n'
            << description << "\nExit status: 0 for success, 1 for a failure, 2 for wrong usage.\n";
}

void print_version(bool json) {
  const std::string abi_version =
      std::to_string(abi::major_version) + '.' + std::to_string(abi::minor_version);
  if (json) return print({{"version", version()}, {"abi", abi_version}});
  std::cout << "ndx " << version() << " (backend ABI " << abi_version << ")\n";
}

int run(Words words) {
  // The common options take no values, so the first other word is the command.
  const auto name = std::find_if(words.begin(), words.end(),
                                 [](const std::string& word) { return !word.starts_with('-'); });
  const Command* command = name != words.end() ? &find_command(*name) : nullptr;
  options::options_description description = common_options();
  options::positional_options_description positions;
  if (command != nullptr) {
    words.erase(name);
    command->declare(description, positions);
  }
  if (command == &run_command) {
    // Options after the program's name are the program's, even without a --.
    auto word = words.begin();
    while (word != words.end() && word->starts_with('-') && *word != "--")
      word += (*word == "--backend" || *word == "--config") && word + 1 != words.end() ? 2 : 1;
    if (word != words.end() && *word != "--") words.insert(word, "--");
  }

  options::variables_map given;
  // An abbreviation that worked today could become ambiguous in a later release.
  namespace style = options::command_line_style;
  options::store(options::command_line_parser(words)
                     .options(description)
                     .positional(positions)
                     .style(style::default_style & ~style::allow_guessing)
                     .run(),
                 given);
  const bool json = given.count("json") != 0;
  if (given.count("help") != 0) {
    print_help(command, description);
  } else if (given.count("version") != 0) {
    print_version(json);
  } else if (command == nullptr) {
    throw UsageError("give a command, such as `ndx backends`");
  } else {
    options::notify(given);
    return command->run(given, json);
  }
  return exit_success;
}

int report(const std::exception& error, int status, const Words& words) {
  const auto own_end = std::ranges::find(words, "--");
  if (std::count(words.begin(), own_end, "--json") != 0) print({{"error", error.what()}});
  std::cerr << "ndx: " << error.what() << '\n';
  if (status == exit_usage) std::cerr << "Try `ndx --help`.\n";
  return status;
}

int run_and_report(const Words& words) {
  try {
    return run(words);
  } catch (const UsageError& error) {
    return report(error, exit_usage, words);
  } catch (const options::error& error) {
    return report(error, exit_usage, words);
  } catch (const std::exception& error) {
    return report(error, exit_failure, words);
  }
}

}  // namespace
}  // namespace ndx::cli

int main(int argc, char** argv) {
  const int status = ndx::cli::run_and_report({argv + std::min(argc, 1), argv + argc});
  if (std::cout.flush()) return status;
  std::cerr << "ndx: cannot write to standard output\n";
  return ndx::cli::exit_failure;
}
