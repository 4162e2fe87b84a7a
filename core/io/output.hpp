// What every writer writes to: a file that replaces its target whole or not at all.
#pragma once

#include <sys/stat.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/function_ref.hpp"
#include "io/byte_source.hpp"
#include "io/descriptor.hpp"

namespace ndx::io {

/// The bytes go to a new file beside the target, which commit() flushes to the disk and renames.
/// Without a commit the target stays as it was. A symbolic link is followed, and the old file's
/// permissions are kept. A pipe, a device or /dev/stdout cannot be replaced, and is written
/// directly. A target that is mapped for writing is refused.
class NDX_API Output : public Origin {
public:
  Output(std::string_view operation, const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Saves a file whose new contents depend on its old ones, which `write` reads. If another writer
  /// changes the file meanwhile, `write` is called again, so that neither change is lost.
  static void revise(std::string_view operation, const std::string& path,
                     FunctionRef<void(Output&)> write);

  /// Whether there is an old file that commit() will replace.
  bool replaces_file() const { return old_ && !is_direct_; }

  void write(std::string_view bytes);
  /// Refuses a pipe, and a log that has begun. It must come before the first write, if seek() or
  /// map_zeros() is to be called.
  void require_whole_file();
  /// Where the next write goes.
  void seek(Index offset);
  /// Gives the file this many zeros, and room on the disk for them, and maps them for writing.
  std::shared_ptr<void> map_zeros(Index bytes);
  /// A name by which other processes may write the new file until commit(). It refuses a target
  /// that cannot be replaced.
  const std::string& shared_name();
  void commit();

private:
  explicit Output(Origin origin) : Origin(std::move(origin)) {}
  [[noreturn]] void fail_to(const char* action) const;
  void refuse_if_mapped() const;
  void open_directly(const std::string& path);
  void reopen();
  void create(unsigned mode);
  void give_name();
  void drop_old_bytes();
  bool is_outdated() const;
  bool replace(bool unless_outdated);

  std::string target_;
  std::string temporary_;  // the new file's name, while it has one of its own
  std::optional<struct stat> old_;
  Descriptor file_;
  bool is_direct_ = false;
  bool holds_old_bytes_ = false;  // which go only once nothing is left to refuse
};

}  // namespace ndx::io
