// The routines of LAPACK that cuSOLVER has or that follow from those. A call whose INFO would not
// be 0 is declined, so that the CPU leaves what LAPACK says it does.
#pragma once

#include "linalg/matrices.hpp"
#include "linalg/solver.hpp"
#include "ndx/abi/lapack.hpp"
#include "primitives/elements.hpp"
#include "routines/staging.hpp"

namespace ndx::cuda {

class Lapack {
public:
  explicit Lapack(Gpu& gpu) : gpu_(gpu) {}

  template <class T>
  void getrf(const abi::Getrf<T>& p) {
    const RoutineTurn turn(gpu_, {p.m, p.n});
    const HostMatrix given(p.a, p.m, p.n, p.lda);
    const Tensor a = ordinary(given), pivots = cuda::getrf(gpu_, a);
    given.download(gpu_, a);
    download_vector(p.pivots, pivots);
    std::for_each_n(p.pivots, pivots.size(), [](Int& pivot) { --pivot; });
  }

  template <class T>
  void getrs(const abi::Getrs<T>& p) {
    const RoutineTurn turn(gpu_, {p.n, p.nrhs});
    solve_by_lu(factor({p.a, p.n, p.n, p.lda}), p.pivots, p.trans, {p.b, p.n, p.nrhs, p.ldb},
                false);
  }

  template <class T>
  void getri(const abi::Getri<T>& p) {
    const RoutineTurn turn(gpu_, {p.n});
    const HostMatrix given(p.a, p.n, p.n, p.lda);
    solve_by_lu(factor(given), p.pivots, abi::Transpose::none, given, true);
  }

  template <class T>
  void potrf(const abi::Potrf<T>& p) {
    const RoutineTurn turn(gpu_, {p.n});
    const HostMatrix given(p.a, p.n, p.n, p.lda, p.uplo);
    const Tensor a = hermitian(given);
    cuda::potrf(gpu_, p.uplo, a);
    given.download(gpu_, a);
  }

  template <class T>
  void potrs(const abi::Potrs<T>& p) {
    const RoutineTurn turn(gpu_, {p.n, p.nrhs});
    const HostMatrix given(p.b, p.n, p.nrhs, p.ldb);
    given.download(gpu_, solved_by_cholesky({p.a, p.n, p.n, p.lda, p.uplo}, given.upload(gpu_)));
  }

  template <class T>
  void potri(const abi::Potrf<T>& p) {
    const RoutineTurn turn(gpu_, {p.n});
    const HostMatrix given(p.a, p.n, p.n, p.lda, p.uplo);
    const Tensor inverse = solved_by_cholesky(given, identity(given));
    map(gpu_, triangle(gpu_, inverse, p.uplo, OnDiagonal::real_parts), inverse);
    given.download(gpu_, inverse);
  }

  template <class T>
  void trtrs(const abi::Trtrs<T>& p) {
    const RoutineTurn turn(gpu_, {p.n, p.nrhs});
    const HostMatrix given(p.b, p.n, p.nrhs, p.ldb);
    const Tensor b = given.upload(gpu_);
    trsm(gpu_, {p.uplo, p.trans, p.diag}, factor({p.a, p.n, p.n, p.lda, p.uplo, p.diag}), b);
    given.download(gpu_, b);
  }

  template <class T>
  void trtri(const abi::Trtri<T>& p) {
    const RoutineTurn turn(gpu_, {p.n});
    const HostMatrix given(p.a, p.n, p.n, p.lda, p.uplo, p.diag);
    const Tensor inverse = identity(given);
    trsm(gpu_, {.uplo = p.uplo, .diagonal = p.diag}, factor(given), inverse);
    given.download(gpu_, inverse);
  }

  template <class T>
  void geqrf(const abi::Geqrf<T>& p) {
    const RoutineTurn turn(gpu_, {p.m, p.n});
    const HostMatrix given(p.a, p.m, p.n, p.lda);
    const Tensor a = ordinary(given);
    download_vector(p.tau, cuda::geqrf(gpu_, a));
    given.download(gpu_, a);
  }

  template <class T>
  void orgqr(const abi::Orgqr<T>& p) {
    const RoutineTurn turn(gpu_, {p.k});
    const Tensor q = new_matrices(gpu_, dtype_of<T>, {p.m, p.n});
    clear(gpu_, q.transposed());
    copy(gpu_, reflectors(p.a, p.m, p.k, p.lda), q.sliced(1, 0, p.k));
    cuda::orgqr(gpu_, q, upload_vector(p.tau, p.k));
    HostMatrix(p.a, p.m, p.n, p.lda).download(gpu_, q);
  }

  template <class T>
  void ormqr(const abi::Ormqr<T>& p) {
    const RoutineTurn turn(gpu_, {p.m, p.n, p.k});
    const HostMatrix given(p.c, p.m, p.n, p.ldc);
    const Tensor c = given.upload(gpu_);
    cuda::ormqr(gpu_, p.side, p.trans,
                reflectors(p.a, p.side == abi::Side::left ? p.m : p.n, p.k, p.lda),
                upload_vector(p.tau, p.k), c);
    given.download(gpu_, c);
  }

  template <class T>
  void gesvd(const abi::Gesvd<T>& p) {
    const RoutineTurn turn(gpu_, {p.m, p.n});
    const SingularFactors factors =
        cuda::gesvd(gpu_, p.job_u, p.job_vt, ordinary({p.a, p.m, p.n, p.lda}));
    download_vector(p.s, factors.s);
    download_matrix(p.u, p.ldu, factors.u);
    download_matrix(p.vt, p.ldvt, factors.vt);
  }

  template <class T>
  void syevd(const abi::Syevd<T>& p) {
    const RoutineTurn turn(gpu_, {p.n});
    Tensor a = hermitian({p.a, p.n, p.n, p.lda, p.uplo});
    if (p.uplo == abi::Uplo::lower) {
      Expression upper(a.transposed());
      upper.apply(Operation::conj, a.dtype, {upper.value()});
      map(gpu_, upper, a = new_matrices(gpu_, a.dtype, a.shape));
    }
    download_vector(p.w, cuda::syevd(gpu_, p.job, a));
    if (p.job == abi::EigenJob::vectors) download_matrix(p.a, p.lda, a);
  }

  template <class T>
  void sygvd(const abi::Sygvd<T>& p) {
    const RoutineTurn turn(gpu_, {p.n});
    const HostMatrix given(p.b, p.n, p.n, p.ldb, p.uplo);
    const Tensor a = hermitian({p.a, p.n, p.n, p.lda, p.uplo}), b = hermitian(given);
    download_vector(p.w, cuda::sygvd(gpu_, p.problem, p.job, p.uplo, a, b));
    given.download(gpu_, b);
    if (p.job == abi::EigenJob::vectors) download_matrix(p.a, p.lda, a);
  }

  template <class T>
  void geev(const abi::Geev<T>& p) {
    if (p.vl != nullptr) throw sdk::Declined("cuSOLVER has no left eigenvectors");
    const RoutineTurn turn(gpu_, {p.n});
    const Eigenpairs pairs =
        cuda::geev(gpu_, p.vr != nullptr ? abi::EigenJob::vectors : abi::EigenJob::values,
                   ordinary({p.a, p.n, p.n, p.lda}));
    download_vector(p.w, pairs.values);
    download_matrix(p.vr, p.ldvr, pairs.vectors);
  }

  template <class T>
  void gesdd(const abi::Gesdd<T>& p) {
    gesvd<T>({p.job, p.job, p.m, p.n, p.a, p.lda, p.s, p.u, p.ldu, p.vt, p.ldvt});
  }
  template <class T>
  void ungqr(const abi::Orgqr<T>& p) {
    orgqr(p);
  }
  template <class T>
  void unmqr(const abi::Ormqr<T>& p) {
    ormqr(p);
  }
  template <class T>
  void heevd(const abi::Syevd<T>& p) {
    syevd(p);
  }
  template <class T>
  void hegvd(const abi::Sygvd<T>& p) {
    sygvd(p);
  }

private:
  template <class T>
  Tensor upload_vector(const T* elements, Int size) {
    return HostMatrix(elements, size, 1, size).upload(gpu_).reshaped({size});
  }
  template <class T>
  void download_vector(T* to, const Tensor& from) {
    gpu_.stream.download(to, from.data, from.bytes());
  }
  /// Unless `from` is null.
  template <class T>
  void download_matrix(T* to, Int leading, const Tensor& from) {
    if (from.data != nullptr)
      HostMatrix(to, from.length(0), from.length(1), leading).download(gpu_, from);
  }
  template <class T>
  Tensor reflectors(const T* a, Int rows, Int count, Int leading) {
    return HostMatrix(a, rows, count, leading, abi::Uplo::lower, abi::Diagonal::unit).upload(gpu_);
  }

  /// Each uploads a matrix, and declines one that the GPU should not take.
  /// \{
  Tensor ordinary(const HostMatrix& given);
  Tensor hermitian(const HostMatrix& given);
  Tensor factor(const HostMatrix& given);
  /// \}
  Tensor identity(const HostMatrix& model);
  /// With `inverts`, `b` is only written.
  void solve_by_lu(const Tensor& factors, const Int* pivots, abi::Transpose op, const HostMatrix& b,
                   bool inverts);
  /// Returns `b`, which it has changed.
  Tensor solved_by_cholesky(const HostMatrix& given, const Tensor& b);

  Gpu& gpu_;
};

}  // namespace ndx::cuda
