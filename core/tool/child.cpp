#include "tool/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <utility>

#include "base/message.hpp"

namespace ndx::cli {
namespace {

// On the pipe, each field ends in a zero byte and each message in the byte 1.
constexpr char end_of_field = '\0';
constexpr char end_of_message = '\1';

constexpr std::size_t most_output = 1500;

int checked(int result) {
  if (result >= 0) return result;
  throw std::system_error(errno, std::generic_category(), "cannot start a child process");
}

std::string start_of(int file) {
  std::string bytes(most_output, '\0');
  bytes.resize(std::max<ssize_t>(0, pread(file, bytes.data(), bytes.size(), 0)));
  bytes.erase(bytes.find_last_not_of("\r\n") + 1);
  return bytes;
}

[[noreturn]] void live(FunctionRef<void(const Parent&)> work, int pipe_end, int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  // Otherwise Fortran holds back what it prints until the process ends.
  setenv("GFORTRAN_UNBUFFERED_PRECONNECTED", "y", 1);
  // An exception must not unwind into the parent's code.
  [&]() noexcept { work(Parent(pipe_end, output)); }();
  _exit(0);
}

}  // namespace

void Parent::send(const Message& message) const {
  std::string bytes;
  for (const std::string& field : message) {
    for (const char byte : field)
      bytes += byte == end_of_field || byte == end_of_message ? ' ' : byte;
    bytes += end_of_field;
  }
  bytes += end_of_message;
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t written = write(pipe_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) _exit(1);
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

std::string Parent::take_output() const {
  std::fflush(stdout);
  if (lseek(output_, 0, SEEK_CUR) <= 0) return {};
  const std::string words = start_of(output_);
  if (ftruncate(output_, 0) == 0) lseek(output_, 0, SEEK_SET);
  return words.empty() ? "an empty line" : words;
}

Child::Child(FunctionRef<void(const Parent&)> work) {
  int ends[2];
  output_ = checked(memfd_create("ndx-child-output", MFD_CLOEXEC));
  checked(pipe2(ends, O_CLOEXEC));
  pipe_ = ends[0];
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, there is no status to wait for
  std::fflush(nullptr);
  process_ = checked(fork());
  if (process_ == 0) {
    close(ends[0]);
    live(work, ends[1], output_);
  }
  close(ends[1]);
}

Child::~Child() {
  stop();
  close(pipe_);
  close(output_);
}

int Child::stop() {
  int status = 0;
  const pid_t process = std::exchange(process_, -1);
  if (process < 0) return status;
  // One that has begun to die keeps its own status.
  kill(process, SIGKILL);
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

std::optional<Message> Child::receive(double seconds) {
  std::size_t end;
  while ((end = received_.find(end_of_message)) == std::string::npos) {
    pollfd waiting{pipe_, POLLIN, 0};
    if (poll(&waiting, 1, static_cast<int>(std::ceil(seconds * 1000))) == 0) {
      silence_ = seconds;
      return std::nullopt;
    }
    char block[4096];
    const ssize_t count = read(pipe_, block, sizeof block);
    if (count <= 0) return std::nullopt;
    received_.append(block, count);
  }
  Message message;
  for (std::size_t start = 0; start < end; start += message.back().size() + 1) {
    message.emplace_back(received_.c_str() + start);
  }
  received_.erase(0, end + 1);
  return message;
}

Ending Child::post_mortem() {
  const int status = stop();
  std::string words = start_of(output_);
  if (!words.empty()) words.insert(0, "; it printed: ");
  if (silence_) return {Ending::Kind::timed_out, text(*silence_, " s"), words};
  if (!WIFSIGNALED(status))
    return {Ending::Kind::exited, text("status ", WEXITSTATUS(status)), words};
  return {Ending::Kind::crashed,
          text("signal ", WTERMSIG(status), " (", strsignal(WTERMSIG(status)), ')'), words};
}

}  // namespace ndx::cli
