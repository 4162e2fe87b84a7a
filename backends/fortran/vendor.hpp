// All that differs between libraries with the Fortran BLAS and LAPACK interface. A backend defines
// make_vendor, and the adapter in this folder does the rest.
#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "fortran/body.hpp"
#include "ndx/abi/backend.hpp"
#include "ndx/sdk/module.hpp"

namespace ndx::fortran {

using abi::Int;
using Symbol = void (*)();

/// How the library's functions are called.
struct Conventions {
  bool wide_integers = false;       ///< 64 bits, not 32
  bool complex_by_pointer = false;  ///< a complex result goes to a hidden first argument
};

/// What the library is known to get wrong, so that the adapter leaves it to a fallback.
struct Faults {
  Int buffer_bytes = 0;         ///< it copies vectors into a buffer of this size, unchecked
  bool overruns_caxpy = false;  ///< in complex64, axpy writes just outside its vector
  bool inverts_pivots = false;  ///< also inside LAPACK's gels, where the adapter cannot step in
};

class Vendor {
public:
  virtual ~Vendor() = default;

  /// The function of a plain name such as "dgemm", or null.
  virtual Symbol find(std::string_view name) const = 0;
  /// Gives the vendor, version, kernels and threads.
  virtual void describe(abi::Description&) const = 0;
  /// Makes one call of a routine of that group, with whatever threads and memory it needs.
  virtual void run(abi::Group, Body call) const { call(); }
  virtual Conventions conventions() const { return {}; }
  virtual Faults faults() const { return {}; }
  /// The file that holds a function; null for the backend's own.
  virtual const char* file_of(Symbol) const { return nullptr; }
};

std::unique_ptr<Vendor> make_vendor(sdk::Options&);

/// What ndx lends. It is null only while the library's own constructors run.
inline constinit std::atomic<const abi::Host*> lent_host = nullptr;
inline const abi::Host& host() { return *lent_host.load(std::memory_order_relaxed); }

}  // namespace ndx::fortran
