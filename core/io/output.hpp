// What every writer writes to: a file that replaces its target whole or not at all.
#pragma once

#include <string>
#include <string_view>

#include "io/descriptor.hpp"
#include "io/input.hpp"

namespace ndx::io {

/// The bytes go to a new file beside the target, which commit() flushes to the disk and renames.
/// Without a commit the target stays as it was. A symbolic link is followed, and the old file's
/// permissions are kept. A pipe, a device or /dev/stdout cannot be replaced, and is written
/// directly.
class NDX_API Output : public Origin {
public:
  Output(std::string_view operation, const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes);
  /// Where the next write goes; not for a pipe.
  void seek(Index offset);
  /// Gives the file this many zeros, and room on the disk for them.
  void reserve(Index bytes);
  void commit();

private:
  [[noreturn]] void fail_to(const char* action) const;
  void create(unsigned mode);

  std::string target_;
  std::string temporary_;  // the new file's name, while it has one of its own
  Descriptor file_;
  bool is_direct_ = false;
};

}  // namespace ndx::io
