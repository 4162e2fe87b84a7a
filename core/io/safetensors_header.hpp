// The start of a safetensors file: the length of a JSON object, and that object.
#pragma once

#include <map>

#include "io/npy_header.hpp"

namespace ndx::io {

struct SafetensorsHeader {
  std::map<std::string, NpyHeader> arrays;  ///< whose offsets count from the start of the file
  std::map<std::string, std::string> metadata;
};

/// Checks that the arrays fill the rest of the file, without gaps or overlaps.
SafetensorsHeader read_safetensors_header(const ByteSource&);

/// For arrays whose offsets count from the end of the header, which is aligned to 8.
std::string safetensors_header_bytes(const SafetensorsHeader&);

}  // namespace ndx::io
