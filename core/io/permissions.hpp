// Who may use a file that takes the place of another.
#pragma once

#include <sys/stat.h>

#include <string>

namespace ndx::io {

/// Gives a new file, open and still private, the owner, group, mode, ACL and extended attributes of
/// the one at `path`, as far as the process may, but never lets in anyone whom that one keeps out.
/// False, with errno set, if an ACL cannot be carried over.
bool copy_permissions(const std::string& path, const struct stat& status, int descriptor);

}  // namespace ndx::io
