// Matrix products.
#pragma once

#include "launch/tensor.hpp"
#include "ndx/abi/blas.hpp"

namespace ndx::cuda {

/// As abi::Matmul, for arrays of at least two axes.
void matmul(Gpu& gpu, const Tensor& a, const Tensor& b, const Tensor& c, bool allows_tf32 = false);

/// gemm_batched on the GPU's memory, for any floating or complex dtype.
void gemm(Gpu& gpu, DType dtype, const abi::GemmBatched<>& call, bool allows_tf32);

}  // namespace ndx::cuda
