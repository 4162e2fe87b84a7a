// What every reader reads from: a file, or bytes in memory.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/message.hpp"
#include "io/descriptor.hpp"

namespace ndx::io {

/// Text from a file as a message shows it: in quotes, short, and with unprintable bytes escaped.
std::string excerpt(std::string_view);

/// The operation and the file that an error is about.
class NDX_API Origin {
public:
  explicit Origin(std::string label) : label_(std::move(label)) {}
  Origin(std::string_view operation, const std::string& path)
      : label_(text(operation, ": \"", path, '"')) {}

  /// A part of the file, such as a member of an archive.
  Origin part(std::string_view name) const { return Origin(text(label_, ", ", name)); }

  /// Throws the IoError `<operation>: "<path>": <parts>`.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    ndx::fail<IoError>(label_, parts...);
  }

private:
  std::string label_;
};

/// Bytes that any thread can read at any offset. A file is read rather than mapped, so one that
/// shrinks meanwhile gives an error instead of SIGBUS, and its pages do not count as the program's.
class NDX_API ByteSource : public Origin {
public:
  enum class Access { read, read_and_write };

  /// A pipe is read to its end at once.
  static ByteSource file(std::string_view operation, const std::string& path,
                         Access = Access::read);
  /// The bytes must outlive the result.
  static ByteSource memory(std::string_view operation, std::string_view bytes);

  Index size() const { return size_; }
  /// Copies bytes that lie within size(), with threads if there are many.
  void read(Index offset, Index count, void* destination) const;
  /// Up to `count` bytes from the start.
  std::string start(Index count) const;
  /// Maps the whole file until the result is dropped. With `shared`, writes reach the file.
  std::shared_ptr<void> map(bool writable, bool shared) const;

private:
  explicit ByteSource(Origin origin) : Origin(std::move(origin)) {}
  void drain_pipe();

  Descriptor file_;
  std::unique_ptr<std::string> piped_;
  const char* memory_ = nullptr;
  Index size_ = 0;
};

}  // namespace ndx::io
