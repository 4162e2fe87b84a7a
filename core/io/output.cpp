#include "io/output.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/vfs.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "array/mappings.hpp"
#include "io/permissions.hpp"

namespace ndx::io {
namespace {

namespace fs = std::filesystem;

std::string folder_of(const fs::path& path) { return path.parent_path() / "."; }

/// The end of a chain of symbolic links, which need not exist; or the link in /proc, if the chain
/// leads to a file that a process holds open, as /dev/stdout does.
fs::path followed(fs::path path, bool& is_held_open) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int i = 0; i < most_links; ++i) {
    const fs::path next = fs::read_symlink(path, error);
    if (error) break;
    struct statfs system {};
    is_held_open =
        statfs(folder_of(path).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    if (is_held_open) break;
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

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool appends(int descriptor) { return (fcntl(descriptor, F_GETFL) & O_APPEND) != 0; }

/// Other revisions hold the lock only while they rename, so a longer wait would be for a stranger.
void lock_briefly(const Descriptor& folder) {
  for (int milliseconds = 0; milliseconds < 2000; ++milliseconds) {
    if (flock(folder.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    usleep(1000);
  }
}

}  // namespace

// It delegates so that the destructor runs if it throws.
Output::Output(std::string_view operation, const std::string& path)
    : Output(Origin(operation, path)) {
  old_ = status_of(path);
  if (!old_ && (errno != ENOENT || path.empty())) fail_to("open it");
  bool is_held_open = false;
  target_ = followed(path, is_held_open);
  is_direct_ = old_ && (!S_ISREG(old_->st_mode) || is_held_open);
  refuse_if_mapped();
  if (is_direct_) {
    open_directly(path);
    return;
  }
  // Renaming needs only the folder's permission, but a read-only file is meant to stay.
  if (old_ && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) fail_to("replace it");

  create(old_ ? 0600 : 0666);
  if (old_ && !copy_permissions(target_, *old_, file_.number())) {
    fail_to("give a new file its ACL");
  }
}

Output::~Output() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::revise(std::string_view operation, const std::string& path,
                    FunctionRef<void(Output&)> write) {
  // Each further attempt means that another writer has finished.
  constexpr int most_attempts = 256;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    Output output(operation, path);
    try {
      write(output);
    } catch (const std::exception&) {
      if (output.is_outdated()) continue;
      throw;
    }
    if (output.replace(true)) return;
  }
  Origin(operation, path).fail("others keep changing it; try again when they have finished");
}

void Output::refuse_if_mapped() const {
  if (!old_) return;
  for (const Mapping& mapping : mappings_of(*old_)) {
    if (!mapping.writes_file() && !is_direct_) continue;
    fail(is_direct_ ? "an array is mapped from it, and would lose its elements"
                    : "an array is mapped from it for writing, and would no longer write to it",
         "; nothing was changed; drop that array and its views first, or save elsewhere");
  }
}

/// Standard output, or a descriptor that appends, may lead to a log, which goes on where it stands.
void Output::open_directly(const std::string& path) {
  const bool is_regular = old_ && S_ISREG(old_->st_mode);
  const int named = std::atoi(fs::path(target_).filename().c_str());
  for (const int number : {appends(named) ? named : -1, STDOUT_FILENO, STDERR_FILENO}) {
    struct stat own {};
    if (is_regular && !file_.is_open() && fstat(number, &own) == 0 && is_same_file(own, *old_)) {
      file_ = Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 0));
      if (!file_.is_open()) fail_to("open it");
    }
  }
  if (file_.is_open()) return;
  file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file_.is_open()) fail_to("open it");
  holds_old_bytes_ = is_regular;
}

void Output::create(unsigned mode) {
  // A file without a name vanishes if the process is killed. Naming it later takes /proc.
  file_ = Descriptor(open(folder_of(target_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
  if (file_.is_open() && access(proc_path(file_).c_str(), F_OK) == 0) return;
  temporary_ = with_unused_name(target_, [&](const char* name) {
    const int number = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    if (number >= 0) file_ = Descriptor(number);
    return number >= 0;
  });
  if (temporary_.empty()) fail_to("create a file in its folder");
}

void Output::drop_old_bytes() {
  if (std::exchange(holds_old_bytes_, false) && ftruncate(file_.number(), 0) != 0) {
    fail_to("write it");
  }
}

void Output::write(std::string_view bytes) {
  drop_old_bytes();
  while (!bytes.empty()) {
    const auto count = TEMP_FAILURE_RETRY(::write(file_.number(), bytes.data(), bytes.size()));
    if (count < 0) fail_to("write it");
    bytes.remove_prefix(count);
  }
}

void Output::require_whole_file() {
  if (!is_direct_) return;
  const Index position = lseek(file_.number(), 0, SEEK_CUR);
  if (position < 0) fail("this format cannot be written to a pipe or a terminal; name a file");
  struct stat status {};
  if (fstat(file_.number(), &status) != 0) fail_to("open it");
  if (!holds_old_bytes_ && (position > 0 || status.st_size > 0)) {
    fail("this format cannot follow the ", status.st_size, " bytes that it holds; nothing was ",
         "changed; name a file of its own");
  }
  if (appends(file_.number())) reopen();
}

void Output::reopen() {
  file_ = Descriptor(open(proc_path(file_).c_str(), O_RDWR | O_CLOEXEC));
  if (!file_.is_open()) fail_to("open it");
}

void Output::seek(Index offset) {
  if (lseek(file_.number(), offset, SEEK_SET) < 0) fail_to("seek in it");
}

std::shared_ptr<void> Output::map_zeros(Index bytes) {
  if (is_direct_) reopen();
  std::shared_ptr<void> mapping = map_descriptor(file_.number(), bytes, true, true);
  if (!mapping) {
    fail("cannot map ", bytes, " bytes of it: ", system_reason(),
         "; nothing was changed; make the array smaller, or raise the limit on memory");
  }
  drop_old_bytes();
  // With a hole in place of the zeros, a full disk would be a SIGBUS at some later write.
  errno = posix_fallocate(file_.number(), 0, bytes);
  if (errno != 0) fail_to("make room for it");
  return mapping;
}

void Output::give_name() {
  if (!temporary_.empty()) return;
  const std::string unnamed = proc_path(file_);
  temporary_ = with_unused_name(target_, [&](const char* name) {
    return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  });
  if (temporary_.empty()) fail_to("create a file in its folder");
}

const std::string& Output::shared_name() {
  if (is_direct_) fail("several processes cannot write to a pipe or a device; name a file");
  give_name();
  return temporary_;
}

void Output::commit() { replace(false); }

bool Output::is_outdated() const {
  if (is_direct_) return false;
  const std::optional<struct stat> now = status_of(target_);
  if (!now || !old_) return now || old_;
  return !is_same_file(*now, *old_) || now->st_size != old_->st_size ||
         now->st_ctim.tv_sec != old_->st_ctim.tv_sec ||
         now->st_ctim.tv_nsec != old_->st_ctim.tv_nsec;
}

bool Output::replace(bool unless_outdated) {
  drop_old_bytes();
  if (is_direct_) return true;
  // Otherwise a crash could leave the new name on the disk without the new bytes.
  if (fsync(file_.number()) != 0 && errno != EINVAL) fail_to("write it");
  give_name();
  if (close(file_.release()) != 0) fail_to("write it");

  // A folder that may be written but not read can be neither locked nor flushed.
  const Descriptor folder(open(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (unless_outdated) {
    lock_briefly(folder);
    if (is_outdated()) return false;
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("replace it");
  temporary_.clear();
  if (unless_outdated) flock(folder.number(), LOCK_UN);
  // Otherwise a crash could bring the old file back.
  if (folder.is_open() && fsync(folder.number()) != 0 && errno == EIO) {
    fail("it was saved, but its folder cannot be flushed: ", system_reason(), "; check the disk");
  }
  return true;
}

void Output::fail_to(const char* action) const {
  const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  const std::error_code reason = system_reason();
  fail("cannot ", action, ": ", reason, is_direct_ ? "" : "; nothing was changed",
       is_full ? "; make room, or save elsewhere" : "; check the path and the permissions");
}

}  // namespace ndx::io
