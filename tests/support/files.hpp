// Files that tests make, and the public data sets that some of them read.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ndx::test {

/// A new empty folder, removed with its contents at the end of the scope.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  /// Writes the bytes to a file in the folder, making the folders above it, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path&);

/// A file in the NDX_TEST_DATA folder. Guard its test with `* doctest::skip(!has_data(name))`.
std::filesystem::path data_file(std::string_view name);
bool has_data(std::string_view name);

}  // namespace ndx::test
