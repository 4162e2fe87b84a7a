/// \file
/// A check for backends that open a vendor's library themselves.
#pragma once

#include <link.h>

#include <cstring>
#include <fstream>
#include <string>

namespace ndx::sdk {

/// Whether a shared library's file ends inside a segment. dlopen would map it and die of SIGBUS.
/// Any other fault in the file gives false, as dlopen reports those itself.
inline bool is_truncated_library(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  const auto read = [&](auto& record) {
    return static_cast<bool>(file.read(reinterpret_cast<char*>(&record), sizeof record));
  };
  ElfW(Ehdr) header;
  file.seekg(0);
  if (!read(header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_phentsize != sizeof(ElfW(Phdr))) {
    return false;
  }
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (int i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment;
    if (!read(segment)) return true;
    const auto end = static_cast<std::streamoff>(segment.p_offset + segment.p_filesz);
    if (segment.p_type == PT_LOAD && end > size) return true;
  }
  return false;
}

}  // namespace ndx::sdk
