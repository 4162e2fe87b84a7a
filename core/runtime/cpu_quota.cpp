#include "runtime/cpu_quota.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>
#include <string>

namespace ndx::runtime {
namespace {

/// Version 2 of control groups writes "max" for no quota, and version 1 writes -1.
int quota_of_group(const std::filesystem::path& group) {
  double time = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> time >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> time;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? static_cast<int>(std::min(std::ceil(time / period), 1e6))
                                : INT_MAX;
}

}  // namespace

std::optional<int> cpu_quota(const std::filesystem::path& root) {
  int tightest = INT_MAX;
  std::ifstream memberships(root / "proc/self/cgroup");
  std::string id, controllers, path;
  while (std::getline(memberships, id, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, path)) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos)
      continue;
    // A container may see its own group at the top, and none of the folders that the path names.
    std::filesystem::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    tightest = std::min(tightest, quota_of_group(group));
    for (const auto& folder : std::filesystem::path(path).relative_path())
      tightest = std::min(tightest, quota_of_group(group /= folder));
  }
  return tightest < INT_MAX ? std::optional(tightest) : std::nullopt;
}

}  // namespace ndx::runtime
