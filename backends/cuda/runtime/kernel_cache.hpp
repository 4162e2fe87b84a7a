// Compiled kernels on disk. Whatever goes wrong there costs a compilation, and is no error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ndx::cuda {

/// An entry is a file with its whole key, its code and a checksum. It gets its name only when it is
/// complete, so that processes may share the folder without locks.
class KernelCache {
public:
  /// With an empty path it keeps nothing.
  explicit KernelCache(std::filesystem::path folder, std::uintmax_t most_bytes = 256 << 20)
      : folder_(std::move(folder)), most_bytes_(most_bytes), unchecked_bytes_(most_bytes) {}

  std::optional<std::string> find(const std::string& key) const;
  void keep(const std::string& key, const std::string& code);

private:
  std::filesystem::path path_of(const std::string& key) const;
  void remove_oldest() const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
  std::uintmax_t unchecked_bytes_;  // written since the folder was measured
};

}  // namespace ndx::cuda
