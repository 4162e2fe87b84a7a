// A vendor whose static archives are linked into the backend.
#pragma once

#include <string>

#include "fortran/vendor.hpp"

namespace ndx::fortran {

class LinkedVendor : public Vendor {
public:
  Symbol find(std::string_view name) const final;
  /// Such as "3.11.0".
  static std::string lapack_version();
};

}  // namespace ndx::fortran
