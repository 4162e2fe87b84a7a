#include "io/output.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <atomic>
#include <cstdio>
#include <filesystem>

namespace ndx::io {
namespace {

namespace fs = std::filesystem;

std::string folder_of(const fs::path& path) { return path.parent_path() / "."; }

/// The end of a chain of symbolic links, which need not exist. Empty if the chain leads to a file
/// that a process holds open, as /dev/stdout does.
fs::path followed(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int i = 0; i < most_links; ++i) {
    const fs::path next = fs::read_symlink(path, error);
    if (error) break;
    struct statfs system {};
    if (statfs(folder_of(path).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
      return {};
    path = path.parent_path() / next;
  }
  return path;
}

/// Calls `make(name)` with names beside `target` until it does not find one taken, and returns the
/// name, or nothing if it failed.
template <class Make>
std::string with_unused_name(const std::string& target, Make make) {
  static constinit std::atomic<unsigned> count = 0;
  while (true) {
    std::string name = text(folder_of(target), "ndx-", getpid(), '-', count++, ".tmp");
    if (make(name.c_str())) return name;
    if (errno != EEXIST) return "";
  }
}

std::string proc_path(const Descriptor& file) { return text("/proc/self/fd/", file.number()); }

/// Standard output may lead to a log, which goes on where it stands.
int open_directly(const std::string& path, const struct stat& file) {
  for (const int number : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat own {};
    if (S_ISREG(file.st_mode) && fstat(number, &own) == 0 && own.st_dev == file.st_dev &&
        own.st_ino == file.st_ino)
      return fcntl(number, F_DUPFD_CLOEXEC, 0);
  }
  return open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
}

}  // namespace

Output::Output(std::string_view operation, const std::string& path) : Origin(operation, path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path.empty())) fail_to("open it");
  target_ = followed(path);
  if (exists && (!S_ISREG(old.st_mode) || target_.empty())) {
    is_direct_ = true;
    file_ = Descriptor(open_directly(path, old));
    if (!file_.is_open()) fail_to("open it");
    return;
  }
  // Renaming needs only the folder's permission, but a read-only file is meant to stay.
  if (exists && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) fail_to("replace it");

  create(exists ? 0600 : 0666);
  if (exists) {
    // Only root may give a file away, and some file systems have no owners or modes at all.
    const bool has_group = fchown(file_.number(), old.st_uid, old.st_gid) == 0 ||
                           fchown(file_.number(), -1, old.st_gid) == 0;
    fchmod(file_.number(), old.st_mode & (has_group ? 0777 : 0707));
  }
}

Output::~Output() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::create(unsigned mode) {
  // A file without a name vanishes if the process is killed. Naming it later takes /proc.
  file_ = Descriptor(open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  if (file_.is_open() && access(proc_path(file_).c_str(), F_OK) == 0) return;
  temporary_ = with_unused_name(target_, [&](const char* name) {
    const int number = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    if (number >= 0) file_ = Descriptor(number);
    return number >= 0;
  });
  if (temporary_.empty()) fail_to("create a file in its folder");
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = TEMP_FAILURE_RETRY(::write(file_.number(), bytes.data(), bytes.size()));
    if (count < 0) fail_to("write it");
    bytes.remove_prefix(count);
  }
}

void Output::seek(Index offset) {
  if (lseek(file_.number(), offset, SEEK_SET) < 0) fail_to("seek in it");
}

void Output::reserve(Index bytes) {
  errno = posix_fallocate(file_.number(), 0, bytes);
  if (errno != 0) fail_to("make room for it");
}

void Output::commit() {
  if (is_direct_) return;
  // Otherwise a crash could leave the new name on the disk without the new bytes.
  if (fsync(file_.number()) != 0 && errno != EINVAL) fail_to("write it");
  if (temporary_.empty()) {
    const std::string unnamed = proc_path(file_);
    temporary_ = with_unused_name(target_, [&](const char* name) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
    if (temporary_.empty()) fail_to("create a file in its folder");
  }
  if (close(file_.release()) != 0) fail_to("write it");
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("replace it");
  temporary_.clear();
}

void Output::fail_to(const char* action) const {
  const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  const std::string reason = system_reason();
  fail("cannot ", action, ": ", reason, is_direct_ ? "" : "; nothing was changed",
       is_full ? "; make room, or save elsewhere" : "; check the path and the permissions");
}

}  // namespace ndx::io
