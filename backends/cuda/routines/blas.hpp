// Level 3 of BLAS. The lower levels do less work than a trip to the GPU takes, and stay on the CPU.
#pragma once

#include "linalg/matmul.hpp"
#include "linalg/matrices.hpp"
#include "linalg/solver.hpp"
#include "linalg/vendor.hpp"
#include "primitives/elements.hpp"
#include "routines/staging.hpp"

namespace ndx::cuda {

class Blas {
public:
  explicit Blas(Gpu& gpu) : gpu_(gpu) {}

  template <class T>
  void gemm(const abi::Gemm<T>& p) {
    gemm_batched<T>({p.trans_a, p.trans_b, p.m, p.n, p.k, p.alpha, p.a, p.lda, 0, p.b, p.ldb, 0,
                     p.beta, p.c, p.ldc, 0, 1});
  }

  template <class T>
  void gemm_batched(const abi::GemmBatched<T>& p) {
    const RoutineTurn turn(gpu_, {p.m, p.n, p.k, p.batch});
    Tensor a, b;
    for (Int i = 0; i < p.batch; ++i) {
      if (i == 0 || p.stride_a != 0) a = operand(p.a + i * p.stride_a, p.trans_a, p.m, p.k, p.lda);
      if (i == 0 || p.stride_b != 0) b = operand(p.b + i * p.stride_b, p.trans_b, p.k, p.n, p.ldb);
      update({p.c + i * p.stride_c, p.m, p.n, p.ldc}, p.beta, [&](Address c) {
        cuda::gemm(gpu_, dtype_of<T>,
                   {p.trans_a, p.trans_b, p.m, p.n, p.k, p.alpha, a.data, a.length(0), 0, b.data,
                    b.length(0), 0, p.beta, c, p.m, 0, 1},
                   gpu_.settings.allows_tf32);
      });
    }
  }

  template <class T>
  void symm(const abi::Symm<T>& p) {
    multiply_symmetric(p, NDX_CUBLAS(dtype_of<T>, symm_64));
  }
  template <class T>
  void hemm(const abi::Symm<T>& p) {
    multiply_symmetric(p, NDX_CUDA_TYPED(dtype_of<T>, cublas, symm_64, hemm_64));
  }
  template <class T>
  void syrk(const abi::Syrk<T>& p) {
    add_square(p, NDX_CUBLAS(dtype_of<T>, syrk_64));
  }
  template <class T>
  void herk(const abi::Syrk<T>& p) {
    add_square(p, NDX_CUDA_TYPED(dtype_of<T>, cublas, syrk_64, herk_64));
  }
  template <class T>
  void syr2k(const abi::Syr2k<T>& p) {
    add_products(p, NDX_CUBLAS(dtype_of<T>, syr2k_64));
  }
  template <class T>
  void her2k(const abi::Syr2k<T>& p) {
    add_products(p, NDX_CUDA_TYPED(dtype_of<T>, cublas, syr2k_64, her2k_64));
  }

  template <class T>
  void trmm(const abi::Trmm<T>& p) {
    const RoutineTurn turn(gpu_, {p.m, p.n});
    const Tensor a = triangle_of(p);
    update({p.b, p.m, p.n, p.ldb}, {1, 0}, [&](Address b) {
      NDX_CUBLAS(a.dtype, trmm_64)
      (gpu_.cublas(), vendor(p.side), vendor(p.uplo), vendor(p.trans), vendor(p.diag), p.m, p.n,
       Factor(p.alpha, a.dtype).address(), Address{a.data}, a.length(0), b, p.m, b, p.m);
    });
  }

  template <class T>
  void trsm(const abi::Trmm<T>& p) {
    const RoutineTurn turn(gpu_, {p.m, p.n});
    const Tensor a = triangle_of(p);
    if (p.diag == abi::Diagonal::non_unit) require_ordinary_pivots(gpu_, a);
    const HostMatrix given(p.b, p.m, p.n, p.ldb);
    const Tensor b = given.upload(gpu_);
    cuda::trsm(gpu_, {p.uplo, p.trans, p.diag, p.side, p.alpha}, a, b);
    given.download(gpu_, b);
  }

private:
  /// A, where op(A) has those rows and columns.
  template <class T>
  Tensor operand(const T* a, abi::Transpose op, Int rows, Int columns, Int leading) {
    if (op != abi::Transpose::none) std::swap(rows, columns);
    return HostMatrix(a, rows, columns, leading).upload(gpu_);
  }

  template <class T>
  Tensor triangle_of(const abi::Trmm<T>& p) {
    const Int order = p.side == abi::Side::left ? p.m : p.n;
    return HostMatrix(p.a, order, order, p.lda, p.uplo, p.diag).upload(gpu_);
  }

  /// Calls `work` with a copy of C, whose elements are not read if beta is 0.
  template <class Work>
  void update(const HostMatrix& given, abi::Number beta, Work work) {
    const bool is_read = beta.real != 0 || beta.imag != 0;
    const Tensor c =
        is_read ? given.upload(gpu_) : new_matrices(gpu_, given.dtype, {given.rows, given.columns});
    if (!is_read) clear(gpu_, c.transposed());
    work(Address{c.data});
    given.download(gpu_, c);
  }

  /// cuBLAS's updates of real matrices know only one name for a transpose.
  template <class T>
  static cublasOperation_t vendor_for(abi::Transpose op) {
    return abi::is_complex<T> || op == abi::Transpose::none ? vendor(op) : CUBLAS_OP_T;
  }

  template <class T, class Function>
  void multiply_symmetric(const abi::Symm<T>& p, Function function) {
    const RoutineTurn turn(gpu_, {p.m, p.n});
    const Int order = p.side == abi::Side::left ? p.m : p.n;
    const Tensor a = HostMatrix(p.a, order, order, p.lda, p.uplo).upload(gpu_),
                 b = HostMatrix(p.b, p.m, p.n, p.ldb).upload(gpu_);
    update({p.c, p.m, p.n, p.ldc}, p.beta, [&](Address c) {
      function(gpu_.cublas(), vendor(p.side), vendor(p.uplo), p.m, p.n,
               Factor(p.alpha, a.dtype).address(), Address{a.data}, order, Address{b.data}, p.m,
               Factor(p.beta, a.dtype).address(), c, p.m);
    });
  }

  template <class T, class Function>
  void add_square(const abi::Syrk<T>& p, Function function) {
    const RoutineTurn turn(gpu_, {p.n, p.k});
    const Tensor a = operand(p.a, p.trans, p.n, p.k, p.lda);
    update({p.c, p.n, p.n, p.ldc, p.uplo}, p.beta, [&](Address c) {
      function(gpu_.cublas(), vendor(p.uplo), vendor_for<T>(p.trans), p.n, p.k,
               Factor(p.alpha, a.dtype).address(), Address{a.data}, a.length(0),
               Factor(p.beta, a.dtype).address(), c, p.n);
    });
  }

  template <class T, class Function>
  void add_products(const abi::Syr2k<T>& p, Function function) {
    const RoutineTurn turn(gpu_, {p.n, p.k});
    const Tensor a = operand(p.a, p.trans, p.n, p.k, p.lda),
                 b = operand(p.b, p.trans, p.n, p.k, p.ldb);
    update({p.c, p.n, p.n, p.ldc, p.uplo}, p.beta, [&](Address c) {
      function(gpu_.cublas(), vendor(p.uplo), vendor_for<T>(p.trans), p.n, p.k,
               Factor(p.alpha, a.dtype).address(), Address{a.data}, a.length(0), Address{b.data},
               b.length(0), Factor(p.beta, a.dtype).address(), c, p.n);
    });
  }

  Gpu& gpu_;
};

}  // namespace ndx::cuda
