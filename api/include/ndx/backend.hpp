/// \file
/// Choosing the backend, and the number of threads.
///
/// Highest first, the choice falls to: a Backend handle, a BackendScope, use_backend, NDX_BACKEND,
/// the configuration file, and the backend of highest priority that loads. Names ignore letter
/// case. Everything here may be called from any thread, and reports trouble as a BackendError.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ndx/errors.hpp"
#include "ndx/export.hpp"

namespace ndx {

class Blas;
class Lapack;
class NDArrayFactory;
namespace runtime {
class Router;
}

/// A handle to a loaded backend, which stays loaded until the process ends.
class NDX_API Backend {
public:
  /// For ndx's own use: get a Backend from backend() or load_backend().
  explicit Backend(const runtime::Router& router) : router_(&router) {}

  /// The name by which it is selected, in lower case.
  std::string name() const;
  /// Whose routines it runs, such as "OpenBLAS".
  std::string vendor() const;
  /// The vendor's version.
  std::string version() const;
  /// The CPU kernels that the vendor picked, such as "Haswell"; empty if it has no such choice.
  std::string kernel() const;
  /// The path of the backend's library.
  std::string library() const;
  /// The threads that a large call would use now; 0 if the backend cannot tell.
  int num_threads() const;

  /// Creates arrays in this backend's memory.
  NDArrayFactory factory() const;
  /// This backend's BLAS, whichever backend is current.
  Blas blas() const;
  /// This backend's LAPACK, whichever backend is current.
  Lapack lapack() const;

  /// Whether both are handles to the same backend.
  bool operator==(const Backend&) const = default;
  /// For ndx's own use.
  const runtime::Router& router() const { return *router_; }

private:
  const runtime::Router* router_;
};

/// This thread's current backend, loaded if need be.
NDX_API Backend backend();
/// A handle to the named backend. The current one stays.
NDX_API Backend load_backend(std::string_view name);
/// Makes the named backend current in every thread that is outside a BackendScope.
NDX_API void use_backend(std::string_view name);
/// The same, from a handle.
NDX_API void use_backend(Backend);
/// The names of the backends that are installed or configured, highest priority first, but for
/// devices and those with only primitives, which must be named. None is loaded, so load_backend may
/// still refuse one.
NDX_API std::vector<std::string> backend_names();
/// Where arrays can be, as NDArray::device names it: "cpu", and the devices that have been loaded.
NDX_API std::vector<std::string> device_names();

/// Makes a backend current in this thread until the scope ends. Scopes nest.
class NDX_API BackendScope {
public:
  /// Loads the named backend if need be.
  [[nodiscard]] explicit BackendScope(std::string_view name);
  /// The same, from a handle.
  [[nodiscard]] explicit BackendScope(Backend);
  BackendScope(const BackendScope&) = delete;
  BackendScope& operator=(const BackendScope&) = delete;
  /// Returns this thread to the enclosing scope, or else to the choice of the process.
  ~BackendScope();

private:
  const runtime::Router* outer_;
};

/// Sets the most threads that ndx's kernels and every backend use, for calls from any thread. The
/// program's own OpenMP settings stay as they are. A count outside 1 to 1024 is a ValueError.
NDX_API void set_num_threads(int count);
/// That number.
NDX_API int num_threads();

/// Returns once every device has done the work that it was given. Only timing needs it.
NDX_API void synchronize();

/// The version of the ndx library that is running, such as "1.0.0".
NDX_API std::string_view version();

}  // namespace ndx
