// What the simulated cuBLAS and cuSOLVER share. Both run netlib's routines on the simulated memory.
#pragma once

#pragma GCC visibility push(default)
#include <cusolverDn.h>
#pragma GCC visibility pop

#include <bit>
#include <stdexcept>
#include <type_traits>

#include "call.hpp"
#include "memory.hpp"

namespace ndx::simulator {

using Int = std::int64_t;
using Routine = void (*)(...);

inline Word bytes_of(cudaDataType type) {
  return type == CUDA_C_64F                         ? 16
         : type == CUDA_C_32F || type == CUDA_R_64F ? 8
         : type == CUDA_R_32F                       ? 4
                                                    : 2;
}
inline bool is_complex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }

inline void require(bool condition, const char* rule) {
  if (!condition) throw std::invalid_argument(rule);
}

/// Where the host finds a column-major matrix of the GPU.
inline void* matrix(cudaDataType type, const void* first, Int rows, Int columns, Int leading) {
  require(rows > 0 && columns > 0 && leading >= rows, "a matrix is empty, or its columns overlap");
  require(std::bit_cast<Word>(first) % bytes_of(type) == 0, "a matrix is misaligned");
  return on_host(std::bit_cast<Word>(first), ((columns - 1) * leading + rows) * bytes_of(type));
}

template <class T>
T* list(const T* first, Int count) {
  return reinterpret_cast<T*>(on_host(std::bit_cast<Word>(first), count * sizeof(T[1])));
}

inline char letter(cublasOperation_t op) { return "NTC"[op]; }
inline char letter(cublasFillMode_t uplo) { return "LU"[uplo]; }
inline char letter(cublasDiagType_t diagonal) { return "NU"[diagonal]; }
inline char letter(cublasSideMode_t side) { return "LR"[side]; }
inline char letter(cusolverEigMode_t job) { return "NV"[job]; }

/// Passes numbers by address, sizes in 32 bits and options as letters.
template <class... Arguments>
void fortran(Routine routine, Arguments... arguments) {
  const auto held = []<class T>(T value) {
    if constexpr (std::is_enum_v<T>) {
      return letter(value);
    } else {
      return static_cast<std::conditional_t<std::is_same_v<T, Int>, int, T>>(value);
    }
  };
  const auto address = []<class T>(T& value) -> const void* {
    if constexpr (std::is_pointer_v<T>) {
      return value;
    } else {
      return &value;
    }
  };
  [&](auto... values) {
    routine(address(values)..., Word{1}, Word{1}, Word{1}, Word{1});
  }(held(arguments)...);
}

inline Routine by_type(cudaDataType type, Routine s, Routine d, Routine c, Routine z) {
  return type == CUDA_R_32F ? s : type == CUDA_R_64F ? d : type == CUDA_C_32F ? c : z;
}

}  // namespace ndx::simulator

#define NDX_NETLIB(real, complex) \
  extern "C" void s##real##_(...), d##real##_(...), c##complex##_(...), z##complex##_(...);
#define NDX_BY_TYPE(type, real, complex) \
  by_type(type, s##real##_, d##real##_, c##complex##_, z##complex##_)

/// X(NVIDIA's letter, netlib's, the type, its real type, its cudaDataType, further arguments)
#define NDX_REAL_TYPES(X, ...) \
  X(S, s, float, float, CUDA_R_32F, __VA_ARGS__) X(D, d, double, double, CUDA_R_64F, __VA_ARGS__)
#define NDX_COMPLEX_TYPES(X, ...)                    \
  X(C, c, cuComplex, float, CUDA_C_32F, __VA_ARGS__) \
  X(Z, z, cuDoubleComplex, double, CUDA_C_64F, __VA_ARGS__)
#define NDX_ALL_TYPES(X, ...) NDX_REAL_TYPES(X, __VA_ARGS__) NDX_COMPLEX_TYPES(X, __VA_ARGS__)
