// Zip archives by libzip, over ndx's own input and output.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/byte_source.hpp"
#include "io/output.hpp"

namespace ndx::io {

class ZipReader {
public:
  /// The input must outlive the reader.
  explicit ZipReader(const ByteSource&);
  ~ZipReader();

  /// The names of the members, by their index.
  std::vector<std::string> names() const;
  /// Up to `count` bytes from the start of a member; none if it cannot be unpacked.
  std::string start_of(Index member, Index count) const;

  /// Starts on a member and returns its size, which its bytes in the archive could really yield.
  /// Errors in it come from `origin`.
  Index open(Index member, const Origin& origin);
  /// Reads the next bytes of that member.
  void read(void* destination, Index count);
  /// Reads past the rest of it, and checks its length and its checksum.
  void finish();

private:
  struct State;
  std::unique_ptr<State> state_;
};

struct ZipMember {
  std::string name;
  Index size = 0;
  std::function<std::string_view()> next_block;  ///< empty at the end
};

/// Writes a whole archive, whose bytes depend only on the arguments. The members of `old` that
/// have other names are copied as they are.
void write_zip(Output&, const std::vector<ZipMember>&, bool compressed,
               const ByteSource* old = nullptr);

}  // namespace ndx::io
