// Opens a vendor's shared library so that it runs its own code. Once in use, it is never closed.
#pragma once

#include <string>

#include "fortran/vendor.hpp"

namespace ndx::fortran {

class SharedLibrary {
public:
  /// Throws std::runtime_error with the loader's reason.
  explicit SharedLibrary(const std::string& path);

  const std::string& path() const { return path_; }
  /// Whether the process did not have it loaded already.
  bool is_sole_user() const { return is_sole_user_; }
  /// Loads it anew and calls `start`, while the environment has one more "NAME=value".
  void reload(const std::string& variable, Body start);

  /// A function of the library or of one that it depends on; null if there is none.
  Symbol find(const std::string& name) const;
  /// The function that the library's own calls to that name reach.
  Symbol binding(const std::string& name) const;

private:
  void open();

  std::string path_;
  bool is_sole_user_;
  bool prefers_own_symbols_;
  void* handle_;
};

/// The file that holds a function, with links followed.
std::string file_holding(Symbol);

/// Whether the code around a function holds those bytes.
bool holds_code(Symbol neighbour, std::string_view bytes);

}  // namespace ndx::fortran
