// What calls of cuBLAS and cuSOLVER share.
#pragma once

#include <cusolverDn.h>

#include "launch/tensor.hpp"
#include "runtime/library.hpp"

namespace ndx::cuda {

inline cudaDataType vendor_type(DType dtype) {
  constexpr cudaDataType types[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F,
                                    CUDA_R_64F, CUDA_C_32F,  CUDA_C_64F};
  return types[static_cast<int>(dtype) - static_cast<int>(DType::float16)];
}

inline cublasOperation_t vendor(abi::Transpose op) {
  return op == abi::Transpose::none        ? CUBLAS_OP_N
         : op == abi::Transpose::transpose ? CUBLAS_OP_T
                                           : CUBLAS_OP_C;
}
inline cublasFillMode_t vendor(abi::Uplo uplo) {
  return uplo == abi::Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}
inline cublasDiagType_t vendor(abi::Diagonal diagonal) {
  return diagonal == abi::Diagonal::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}
inline cublasSideMode_t vendor(abi::Side side) {
  return side == abi::Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}
inline cusolverEigMode_t vendor(abi::EigenJob job) {
  return job == abi::EigenJob::vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

/// For functions that count in 32 bits.
inline int narrow(Int size) {
  if (size > INT32_MAX) throw sdk::Declined("it is too large for NVIDIA's library");
  return static_cast<int>(size);
}

/// A factor such as alpha, for the real or the complex type of a dtype's precision.
class Factor {
public:
  Factor(abi::Number number, DType dtype)
      : single_{static_cast<float>(number.real), static_cast<float>(number.imag)},
        double_{number.real, number.imag},
        is_double_(real_dtype(dtype) == DType::float64) {}

  Address address() const { return {is_double_ ? static_cast<const void*>(&double_) : &single_}; }

private:
  cuComplex single_;
  cuDoubleComplex double_;
  bool is_double_;
};

/// Gives a function that calls whichever of four is for the dtype.
template <class S, class D, class C, class Z>
auto for_dtype(DType dtype, S s, D d, C c, Z z) {
  return [=](const auto&... arguments) {
    if (dtype == DType::float32) return s(arguments...);
    if (dtype == DType::float64) return d(arguments...);
    dtype == DType::complex64 ? c(arguments...) : z(arguments...);
  };
}

}  // namespace ndx::cuda

#define NDX_CUDA_TYPED(dtype, library, real_name, complex_name)                      \
  for_dtype(dtype, NDX_CUDA(library##S##real_name), NDX_CUDA(library##D##real_name), \
            NDX_CUDA(library##C##complex_name), NDX_CUDA(library##Z##complex_name))
#define NDX_CUBLAS(dtype, name) NDX_CUDA_TYPED(dtype, cublas, name, name)
