// Works out how to call an unknown library. Each call made is legal under every convention that it
// tells apart, so none can reach the library's xerbla. All throw std::runtime_error.
#pragma once

#include <string>
#include <string_view>

#include "generic/shared_library.hpp"

namespace ndx::fortran {

/// What a library puts around a name such as "dgemm".
struct Decoration {
  std::string prefix;
  std::string suffix;

  std::string operator()(std::string_view name) const {
    return prefix + std::string(name) + suffix;
  }
};

/// Tries the usual prefixes and suffixes, unless one is given.
Decoration find_decoration(const SharedLibrary&, const std::optional<std::string>& prefix,
                           const std::optional<std::string>& suffix);

/// `vendor` need only find symbols.
Conventions find_conventions(const Vendor& vendor);

/// Checks a few small products and a factorisation, as far as the library has them.
void check_known_answers(const Vendor&);

}  // namespace ndx::fortran
