#include "runtime/kernel_cache.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <fstream>
#include <random>
#include <tuple>
#include <vector>

namespace ndx::cuda {
namespace {

namespace fs = std::filesystem;

constexpr char entry_extension[] = ".ndx-kernel";

/// What stands before the code.
std::string heading_of(const std::string& key, std::string_view code) {
  boost::crc_32_type checksum;
  checksum.process_bytes(code.data(), code.size());
  return key + '\n' + std::to_string(code.size()) + ' ' + std::to_string(checksum.checksum()) +
         '\0';
}

}  // namespace

fs::path KernelCache::path_of(const std::string& key) const {
  return folder_ / (std::to_string(std::hash<std::string>{}(key)) + entry_extension);
}

std::optional<std::string> KernelCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = path_of(key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size > most_bytes_) return std::nullopt;
  std::string entry(size, '\0');
  std::ifstream(path, std::ios::binary).read(entry.data(), std::ssize(entry));
  std::string code = entry.substr(entry.find('\0') + 1);
  if (!entry.starts_with(heading_of(key, code))) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return code;
}

void KernelCache::keep(const std::string& key, const std::string& code) {
  if (folder_.empty()) return;
  std::error_code error;
  if (fs::create_directories(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);
  if (unchecked_bytes_ > most_bytes_ / 8) {
    remove_oldest();
    unchecked_bytes_ = 0;
  }
  std::random_device random;
  const fs::path draft = folder_ / ("draft-" + std::to_string(random()) + '-' +
                                    std::to_string(random()) + entry_extension);
  std::ofstream file(draft, std::ios::binary);
  file << heading_of(key, code) << code;
  file.close();
  if (file) fs::rename(draft, path_of(key), error);
  if (!file || error) fs::remove(draft, error);
  unchecked_bytes_ += key.size() + code.size();
}

void KernelCache::remove_oldest() const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::error_code error, ignored;
  for (fs::directory_iterator next(folder_, error), end; !error && next != end;
       next.increment(error)) {
    const std::uintmax_t size = next->file_size(ignored);
    if (!ignored && next->path().extension() == entry_extension)
      entries.emplace_back(next->last_write_time(ignored), size, next->path());
  }
  std::sort(entries.rbegin(), entries.rend());
  std::uintmax_t total = 0;
  for (const auto& [time, size, path] : entries) {
    if ((total += size) > most_bytes_ - most_bytes_ / 8) fs::remove(path, ignored);
  }
}

}  // namespace ndx::cuda
