#include <vector>

#include "controls.hpp"
#include "ndx/half.hpp"
#include "netlib.hpp"

NDX_NETLIB(gemm, gemm)
NDX_NETLIB(symm, symm)
NDX_NETLIB(symm, hemm)
NDX_NETLIB(syrk, syrk)
NDX_NETLIB(syrk, herk)
NDX_NETLIB(syr2k, syr2k)
NDX_NETLIB(syr2k, her2k)
NDX_NETLIB(trmm, trmm)
NDX_NETLIB(trsm, trsm)
NDX_NETLIB(getrf, getrf)

namespace ndx::simulator {
namespace {

cublasStatus_t blas_call(const std::function<void()>& work) {
  return in_context(work) == 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

/// A, where op(A) has those rows and columns.
void* operand(cudaDataType type, const void* first, cublasOperation_t op, Int rows, Int columns,
              Int leading) {
  return op == CUBLAS_OP_N ? matrix(type, first, rows, columns, leading)
                           : matrix(type, first, columns, rows, leading);
}

void* square(cudaDataType type, const void* first, cublasSideMode_t side, Int m, Int n,
             Int leading) {
  const Int order = side == CUBLAS_SIDE_LEFT ? m : n;
  return matrix(type, first, order, order, leading);
}

template <class Half>
void multiply_halves(cublasOperation_t op_a, cublasOperation_t op_b, Int m, Int n, Int k,
                     const void* a, Int lda, const void* b, Int ldb, void* c, Int ldc) {
  const auto element = [](const void* x, cublasOperation_t op, Int i, Int j, Int leading) -> float {
    return static_cast<const Half*>(x)[op == CUBLAS_OP_N ? i + j * leading : j + i * leading];
  };
  for (Int place = 0; place < m * n; ++place) {
    const Int i = place % m, j = place / m;
    float sum = 0;
    for (Int p = 0; p < k; ++p) sum += element(a, op_a, i, p, lda) * element(b, op_b, p, j, ldb);
    static_cast<Half*>(c)[i + j * ldc] = Half(sum);
  }
}

}  // namespace
}  // namespace ndx::simulator

using namespace ndx::simulator;

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return blas_call([&] { *handle = std::bit_cast<cublasHandle_t>(Word{1}); });
}
cublasStatus_t cublasSetStream(cublasHandle_t, cudaStream_t) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t) { return CUBLAS_STATUS_SUCCESS; }
const char* cublasGetStatusString(cublasStatus_t) { return "the simulated call failed"; }

cublasStatus_t cublasGemmStridedBatchedEx_64(cublasHandle_t, cublasOperation_t op_a,
                                             cublasOperation_t op_b, Int m, Int n, Int k,
                                             const void* alpha, const void* a, cudaDataType type,
                                             Int lda, long long a_step, const void* b, cudaDataType,
                                             Int ldb, long long b_step, const void* beta, void* c,
                                             cudaDataType, Int ldc, long long c_step, Int count,
                                             cublasComputeType_t precision, cublasGemmAlgo_t) {
  return blas_call([&] {
    require((precision == CUBLAS_COMPUTE_64F) == (type == CUDA_R_64F || type == CUDA_C_64F),
            "that type is not computed in that precision");
    ndx_simulator_counters.tf32_products += precision == CUBLAS_COMPUTE_32F_FAST_TF32 ? 1 : 0;
    for (Int i = 0; i < count; ++i) {
      const auto item = [&](const void* first, Int step) {
        return static_cast<const char*>(first) + i * step * bytes_of(type);
      };
      const void *x = operand(type, item(a, a_step), op_a, m, k, lda),
                 *y = operand(type, item(b, b_step), op_b, k, n, ldb);
      void* const z = matrix(type, item(c, c_step), m, n, ldc);
      if (bytes_of(type) > 2) {
        fortran(NDX_BY_TYPE(type, gemm, gemm), op_a, op_b, m, n, k, alpha, x, lda, y, ldb, beta, z,
                ldc);
        continue;
      }
      require(*static_cast<const float*>(alpha) == 1 && *static_cast<const float*>(beta) == 0,
              "halves are only multiplied here");
      (type == CUDA_R_16F
           ? multiply_halves<ndx::Float16>
           : multiply_halves<ndx::BFloat16>)(op_a, op_b, m, n, k, x, lda, y, ldb, z, ldc);
    }
  });
}

#define NDX_SYMM(L, l, T, R, type, name)                                                          \
  cublasStatus_t cublas##L##name##_v2_64(                                                         \
      cublasHandle_t, cublasSideMode_t side, cublasFillMode_t uplo, Int m, Int n, const T* alpha, \
      const T* a, Int lda, const T* b, Int ldb, const T* beta, T* c, Int ldc) {                   \
    return blas_call([&] {                                                                        \
      fortran(l##name##_, side, uplo, m, n, alpha, square(type, a, side, m, n, lda), lda,         \
              matrix(type, b, m, n, ldb), ldb, beta, matrix(type, c, m, n, ldc), ldc);            \
    });                                                                                           \
  }
NDX_ALL_TYPES(NDX_SYMM, symm)
NDX_COMPLEX_TYPES(NDX_SYMM, hemm)

#define NDX_SYRK(L, l, T, R, type, name, is_hermitian)                                       \
  cublasStatus_t cublas##L##name##_v2_64(                                                    \
      cublasHandle_t, cublasFillMode_t uplo, cublasOperation_t op, Int n, Int k,             \
      const std::conditional_t<is_hermitian, R, T>* alpha, const T* a, Int lda,              \
      const std::conditional_t<is_hermitian, R, T>* beta, T* c, Int ldc) {                   \
    return blas_call([&] {                                                                   \
      fortran(l##name##_, uplo, op, n, k, alpha, operand(type, a, op, n, k, lda), lda, beta, \
              matrix(type, c, n, n, ldc), ldc);                                              \
    });                                                                                      \
  }
NDX_ALL_TYPES(NDX_SYRK, syrk, false)
NDX_COMPLEX_TYPES(NDX_SYRK, herk, true)

#define NDX_SYR2K(L, l, T, R, type, name, is_hermitian)                                          \
  cublasStatus_t cublas##L##name##_v2_64(                                                        \
      cublasHandle_t, cublasFillMode_t uplo, cublasOperation_t op, Int n, Int k, const T* alpha, \
      const T* a, Int lda, const T* b, Int ldb,                                                  \
      const std::conditional_t<is_hermitian, R, T>* beta, T* c, Int ldc) {                       \
    return blas_call([&] {                                                                       \
      fortran(l##name##_, uplo, op, n, k, alpha, operand(type, a, op, n, k, lda), lda,           \
              operand(type, b, op, n, k, ldb), ldb, beta, matrix(type, c, n, n, ldc), ldc);      \
    });                                                                                          \
  }
NDX_ALL_TYPES(NDX_SYR2K, syr2k, false)
NDX_COMPLEX_TYPES(NDX_SYR2K, her2k, true)

#define NDX_TRIANGULAR(L, l, T, R, type, ...)                                                     \
  cublasStatus_t cublas##L##trmm_v2_64(cublasHandle_t, cublasSideMode_t side,                     \
                                       cublasFillMode_t uplo, cublasOperation_t op,               \
                                       cublasDiagType_t diagonal, Int m, Int n, const T* alpha,   \
                                       const T* a, Int lda, const T* b, Int ldb, T* c, Int ldc) { \
    return blas_call([&] {                                                                        \
      require(b == c && ldb == ldc, "trmm works only in place here");                             \
      fortran(l##trmm_, side, uplo, op, diagonal, m, n, alpha, square(type, a, side, m, n, lda),  \
              lda, matrix(type, c, m, n, ldc), ldc);                                              \
    });                                                                                           \
  }                                                                                               \
  cublasStatus_t cublas##L##trsm_v2_64(cublasHandle_t, cublasSideMode_t side,                     \
                                       cublasFillMode_t uplo, cublasOperation_t op,               \
                                       cublasDiagType_t diagonal, Int m, Int n, const T* alpha,   \
                                       const T* a, Int lda, T* b, Int ldb) {                      \
    return blas_call([&] {                                                                        \
      fortran(l##trsm_, side, uplo, op, diagonal, m, n, alpha, square(type, a, side, m, n, lda),  \
              lda, matrix(type, b, m, n, ldb), ldb);                                              \
    });                                                                                           \
  }                                                                                               \
  cublasStatus_t cublas##L##trsmBatched_64(                                                       \
      cublasHandle_t, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t op,         \
      cublasDiagType_t diagonal, Int m, Int n, const T* alpha, const T* const a[], Int lda,       \
      T* const b[], Int ldb, Int count) {                                                         \
    return blas_call([&] {                                                                        \
      for (Int i = 0; i < count; ++i)                                                             \
        fortran(l##trsm_, side, uplo, op, diagonal, m, n, alpha,                                  \
                square(type, list(a, count)[i], side, m, n, lda), lda,                            \
                matrix(type, list(b, count)[i], m, n, ldb), ldb);                                 \
    });                                                                                           \
  }                                                                                               \
  cublasStatus_t cublas##L##getrfBatched(cublasHandle_t, int n, T* const a[], int lda,            \
                                         int* pivots, int* infos, int count) {                    \
    return blas_call([&] {                                                                        \
      for (Int i = 0; i < count; ++i)                                                             \
        fortran(l##getrf_, n, n, matrix(type, list(a, count)[i], n, n, lda), lda,                 \
                list(pivots + i * n, n), list(infos + i, 1));                                     \
    });                                                                                           \
  }
NDX_ALL_TYPES(NDX_TRIANGULAR, )
