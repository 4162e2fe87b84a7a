// The files that this process has mapped. Two mappings of one file hold the same bytes at different
// addresses, which no comparison of addresses can show.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "ndx/shape.hpp"

namespace ndx {

struct Mapping {
  const std::byte* start;
  Index size;
  bool is_writable;
  bool is_shared;  ///< otherwise, a write changes only a private copy of its page
  dev_t device;
  ino_t inode;

  bool writes_file() const { return is_writable && is_shared; }
};

/// Maps the first `size` bytes of an open file until the result is dropped. On failure the result
/// is null, and errno says why.
std::shared_ptr<void> map_descriptor(int descriptor, Index size, bool writable, bool shared);

/// The live mappings of the file with this status.
std::vector<Mapping> mappings_of(const struct stat&);

/// If the addresses lie in mappings of one file, and a write through one can show in the other:
/// what to add to an address in the second to reach the same byte in the first.
std::optional<Index> alias_distance(const std::byte*, const std::byte*);

}  // namespace ndx
