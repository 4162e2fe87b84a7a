// How the core runs a routine on a backend.
#pragma once

#include "ndx/abi/routines.hpp"
#include "ndx/backend.hpp"
#include "ndx/dtype.hpp"

namespace ndx::runtime {

class Driver;

/// The ABI's name for float32, float64, complex64 or complex128; no other dtype may be given.
constexpr abi::ScalarType scalar_type(DType dtype) {
  return static_cast<abi::ScalarType>(static_cast<int>(dtype) - static_cast<int>(DType::float32));
}

/// Runs the routine on the first that neither lacks nor declines it: the backend of a route that
/// matches, the backend itself, and its fallbacks. It tells the plugins. `arguments` points to the
/// routine's struct, which must be legal by the rules in ndx/abi/blas.hpp. Returns LAPACK's info (0
/// for BLAS). Throws std::bad_alloc, or BackendError if the call fails or nobody serves it.
NDX_API abi::Int call(Backend, abi::Routine, DType, const void* arguments);

/// The same, checking the struct's type: call<abi::Routine::scal>(backend, dtype, {n, alpha, x,
/// 1}).
template <abi::Routine Id>
abi::Int call(Backend backend, DType dtype, const abi::Arguments<Id>& arguments) {
  return call(backend, Id, dtype, &arguments);
}

/// Who is asked first for the routine, routes apart: the backend, one of its fallbacks, or nobody.
NDX_API const Driver* serving_driver(Backend, abi::Routine, abi::ScalarType);

/// The largest size, increment, leading dimension, or vector size times increment, that the backend
/// which serves the routine takes, and those of its routes. The caller splits or refuses anything
/// larger.
NDX_API abi::Int largest_size(Backend, abi::Routine, DType);

/// Caps largest_size for the whole process until the scope ends, so that tests reach the code that
/// splits calls.
class NDX_API LargestSizeCap {
public:
  explicit LargestSizeCap(abi::Int cap);
  LargestSizeCap(const LargestSizeCap&) = delete;
  LargestSizeCap& operator=(const LargestSizeCap&) = delete;
  ~LargestSizeCap();

private:
  abi::Int outer_;
};

}  // namespace ndx::runtime
