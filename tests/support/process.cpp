#include "support/process.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.hpp"

namespace ndx::test {
namespace {

constexpr unsigned time_limit = 300;

bool redirect(int descriptor, const char* file, int flags) {
  return dup2(open(file, flags | O_CLOEXEC, 0600), descriptor) >= 0;
}

}  // namespace

Finished run(const std::vector<std::string>& command, const Environment& environment,
             const std::string& folder) {
  std::vector<std::string> words = {"env"};
  for (const auto& [name, value] : environment) words.emplace_back(name).append("=").append(value);
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  const TemporaryFolder captured;
  const std::string output = captured.path() / "output";
  const std::string errors = captured.path() / "errors";
  const pid_t child = fork();
  if (child == 0) {
    alarm(time_limit);
    if (redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
        redirect(STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_APPEND) &&
        redirect(STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT | O_APPEND) &&
        (folder.empty() || chdir(folder.c_str()) == 0)) {
      execvp(arguments[0], arguments.data());
    }
    _exit(127);
  }
  REQUIRE(child > 0);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_file(output),
          read_file(errors)};
}

std::string output_of(const std::vector<std::string>& command, const Environment& environment) {
  const Finished finished = run(command, environment);
  std::string line;
  for (const std::string& word : command) line += word + ' ';
  REQUIRE_MESSAGE(finished.status == 0, line, "\n", finished.output, finished.errors);
  return finished.output;
}

}  // namespace ndx::test
