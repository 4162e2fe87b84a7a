// Opens a vendor's shared library so that it runs its own code. It is never closed.
#pragma once

#include <string>

#include "fortran/vendor.hpp"

namespace ndx::fortran {

class SharedLibrary {
public:
  /// Throws std::runtime_error with the loader's reason.
  explicit SharedLibrary(const std::string& path);

  const std::string& path() const { return path_; }
  /// A function of the library or of one that it depends on; null if there is none.
  Symbol find(const std::string& name) const;
  /// The function that the library's own calls to that name reach.
  Symbol binding(const std::string& name) const;

private:
  std::string path_;
  bool prefers_own_symbols_;
  void* handle_;
};

/// The file that holds a function, with links followed.
std::string file_holding(Symbol);

}  // namespace ndx::fortran
