// Vendors end the process when malloc fails. So the linker sends their mallocs through here: ndx's
// cache gives way first, then the headroom, and then the call is unwound with std::bad_alloc.
#pragma once

namespace ndx::fortran {

/// Address space that is set aside before a call, for a vendor that cannot be unwound because it
/// allocates under a lock or in a team. One share covers what one of BLIS's threads can ask for.
class Headroom {
public:
  explicit Headroom(int shares);
  Headroom(const Headroom&) = delete;
  Headroom& operator=(const Headroom&) = delete;
  ~Headroom();

  /// Whether it could be had.
  explicit operator bool() const { return is_held_; }

private:
  int shares_;
  bool is_held_;
};

}  // namespace ndx::fortran
