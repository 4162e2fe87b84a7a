// NVRTC, which needs no GPU.
#pragma once

#include <string>
#include <vector>

namespace ndx::cuda {

class Compiler {
public:
  /// Throws if NVRTC is missing, or the architecture is too old for it.
  explicit Compiler(int architecture);

  /// Machine code, or for a GPU that is newer than NVRTC, PTX for its driver to finish.
  std::string compile(const std::string& source) const;

  /// All that the code depends on besides the source.
  const std::string& identity() const { return identity_; }

private:
  bool gives_machine_code_;
  std::vector<std::string> options_;
  std::string identity_;
};

}  // namespace ndx::cuda
