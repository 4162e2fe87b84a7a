// The products behind both Blas and matmul. The operands have any layout and size, but must fit
// together, and the output must not overlap an input.
#pragma once

#include "cpu/linalg/batch.hpp"
#include "cpu/linalg/call.hpp"
#include "primitives/task.hpp"

namespace ndx::dense {

/// By `call`, which is dot, dotc or dsdot.
Coefficient dot(const Call& call, const Matrix& x, const Matrix& y);
void gemv(const Call&, Coefficient alpha, const Matrix& a, const Matrix& x, Coefficient beta,
          const Matrix& y);
void gemm(const Call&, Coefficient alpha, const Matrix& a, const Matrix& b, Coefficient beta,
          const Matrix& c);
/// By `call`, which is syrk or herk, or with a `b` syr2k or her2k. Sizes past its limit are
/// refused.
void update_triangle(const Call& call, bool hermitian, Coefficient alpha, Matrix a,
                     std::optional<Matrix> b, Coefficient beta, Matrix c, Uplo);
/// By `call`, which is trmm or trsm. Sizes past its limit are refused.
void apply_triangle(const Call& call, Coefficient alpha, Matrix a, Matrix b, Uplo, Side, Diagonal);

/// C = A A^T with no backend, for an A that has a kernels::gram_kernel.
void multiply_by_transpose(std::string_view operation, const Matrix& a, const Matrix& c);
/// C = A B for integers or booleans, with no backend.
void multiply_integers(std::string_view operation, const Matrix& a, const Matrix& b,
                       const Matrix& c);
/// The same for each matrix of a batch.
void multiply_integer_stacks(std::string_view operation, const Shape& batch, const EvenRun&,
                             const Stack& a, const Stack& b, const Stack& c);
/// The matmul primitive for float16 and bfloat16.
void multiply_halves(const Task&);

}  // namespace ndx::dense
