#include "io/permissions.hpp"

#include <endian.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <map>

namespace ndx::io {
namespace {

constexpr char posix_acl[] = "system.posix_acl_access";

/// What a call of getxattr or its kin puts into a buffer; nothing if it fails.
template <class Get>
std::string attribute_bytes(Get get) {
  std::string bytes(XATTR_SIZE_MAX, '\0');
  const ssize_t size = get(bytes.data(), bytes.size());
  return bytes.substr(0, size < 0 ? 0 : size);
}

std::map<std::string, std::string> attributes_of(const std::string& path) {
  const std::string names = attribute_bytes(
      [&](char* to, std::size_t room) { return listxattr(path.c_str(), to, room); });
  std::map<std::string, std::string> attributes;
  for (const char* name = names.data(); name < names.data() + names.size();
       name += std::strlen(name) + 1) {
    attributes[name] = attribute_bytes(
        [&](char* to, std::size_t room) { return getxattr(path.c_str(), name, to, room); });
  }
  // These vouch for the old contents.
  for (const char* name : {"security.capability", "security.ima", "security.evm"}) {
    attributes.erase(name);
  }
  return attributes;
}

/// For a file that changes its group: the new group gets nothing, and the others, who now include
/// the old group, no more than that had.
void shut_out_group(std::string& acl, unsigned mask) {
  unsigned old_group = 0;
  posix_acl_xattr_entry entry;
  for (std::size_t at = sizeof(posix_acl_xattr_header); at + sizeof entry <= acl.size();
       at += sizeof entry) {
    std::memcpy(&entry, &acl[at], sizeof entry);
    if (le16toh(entry.e_tag) == ACL_GROUP_OBJ) {
      old_group = le16toh(entry.e_perm) & mask;
      entry.e_perm = 0;
    }
    if (le16toh(entry.e_tag) == ACL_OTHER)
      entry.e_perm &= htole16(static_cast<std::uint16_t>(old_group));
    std::memcpy(&acl[at], &entry, sizeof entry);
  }
}

}  // namespace

bool copy_permissions(const std::string& path, const struct stat& status, int descriptor) {
  // Only root may give a file away, and some file systems have no owners or modes at all.
  const bool has_group = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                         fchown(descriptor, -1, status.st_gid) == 0;
  const unsigned group_bits = status.st_mode >> 3 & 07;
  std::map<std::string, std::string> attributes = attributes_of(path);
  if (const auto acl = attributes.find(posix_acl); acl != attributes.end()) {
    // The ACL will set the mode, whose group bits are then its mask.
    if (!has_group) shut_out_group(acl->second, group_bits);
  } else {
    // The folder may have handed one down.
    if (fgetxattr(descriptor, posix_acl, nullptr, 0) > 0 &&
        fremovexattr(descriptor, posix_acl) != 0) {
      return false;
    }
    fchmod(descriptor, status.st_mode & (has_group ? 0777 : 0700 | group_bits));
  }
  for (const auto& attribute : attributes) {
    const char* name = attribute.first.c_str();
    const std::string& value = attribute.second;
    const auto present = [&](char* to, std::size_t room) {
      return fgetxattr(descriptor, name, to, room);
    };
    if (attribute_bytes(present) == value && !value.empty()) continue;
    const bool is_acl = attribute.first.starts_with("system.");
    if (fsetxattr(descriptor, name, value.data(), value.size(), 0) != 0 && is_acl) return false;
  }
  return true;
}

}  // namespace ndx::io
