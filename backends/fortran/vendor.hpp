// All that differs between libraries with the Fortran BLAS and LAPACK interface. A backend defines
// make_vendor, and the adapter in this folder does the rest.
#pragma once

#include <memory>
#include <string_view>

#include "ndx/abi/backend.hpp"
#include "ndx/sdk/module.hpp"

namespace ndx::fortran {

using abi::Int;
using Symbol = void (*)();

class OpenBlasThreads;
struct OpenMp;

/// How the library's functions are called.
struct Conventions {
  bool wide_integers = false;       ///< 64 bits, not 32
  bool complex_by_pointer = false;  ///< a complex result goes to a hidden first argument
};

class Vendor {
public:
  virtual ~Vendor() = default;

  /// The function of a plain name such as "dgemm", or null.
  virtual Symbol find(std::string_view name) const = 0;
  /// Gives the vendor, version, kernel and threads.
  virtual void describe(abi::Description&) const = 0;
  virtual void set_threads(Int) {}
  /// Runs on the calling thread before each call, and before describe.
  virtual void prepare_thread() const {}
  virtual Conventions conventions() const { return {}; }
  /// The file that holds a function; null for the backend's own.
  virtual const char* file_of(Symbol) const { return nullptr; }
  /// Null unless its threads may be OpenMP's.
  virtual const OpenMp* openmp() const { return nullptr; }
  /// Not null if each call must pass through it.
  virtual OpenBlasThreads* openblas_threads() { return nullptr; }
};

std::unique_ptr<Vendor> make_vendor(sdk::Options&);

/// A vendor whose static archives are linked into the backend.
class LinkedVendor : public Vendor {
public:
  Symbol find(std::string_view name) const final;
  /// Such as "3.11.0".
  static std::string lapack_version();
};

}  // namespace ndx::fortran
