// The Blas role over a Fortran library: each routine lists its arguments in Fortran's order.
#pragma once

#include <algorithm>

#include "fortran/library.hpp"
#include "fortran/pivots.hpp"
#include "fortran/workarounds.hpp"

namespace ndx::fortran {

class Blas {
public:
  explicit Blas(const Library& library) : library_(library) {}

  // clang-format off
  // Routines that share an argument struct differ only in the function that is called.
#define NDX_ROUTINE(name, Struct) \
  template <class T> void name(const abi::Struct<T>& p) const { run(Routine::name, p); }
  NDX_ROUTINE(rotg, Rotg) NDX_ROUTINE(rot, Rot) NDX_ROUTINE(rotmg, Rotmg) NDX_ROUTINE(rotm, Rotm)
  NDX_ROUTINE(swap, Swap) NDX_ROUTINE(scal, Scal) NDX_ROUTINE(rscal, Scal) NDX_ROUTINE(copy, Copy)
  NDX_ROUTINE(axpy, Axpy) NDX_ROUTINE(dot, Dot) NDX_ROUTINE(dotc, Dot) NDX_ROUTINE(dsdot, Dot)
  NDX_ROUTINE(sdsdot, Sdsdot) NDX_ROUTINE(nrm2, Nrm2) NDX_ROUTINE(asum, Nrm2)
  NDX_ROUTINE(iamax, Iamax)
  NDX_ROUTINE(gemv, Gemv) NDX_ROUTINE(gbmv, Gbmv) NDX_ROUTINE(symv, Symv) NDX_ROUTINE(hemv, Symv)
  NDX_ROUTINE(sbmv, Sbmv) NDX_ROUTINE(hbmv, Sbmv) NDX_ROUTINE(spmv, Spmv) NDX_ROUTINE(hpmv, Spmv)
  NDX_ROUTINE(trmv, Trmv) NDX_ROUTINE(trsv, Trmv) NDX_ROUTINE(tbmv, Tbmv) NDX_ROUTINE(tbsv, Tbmv)
  NDX_ROUTINE(tpmv, Tpmv) NDX_ROUTINE(tpsv, Tpmv) NDX_ROUTINE(ger, Ger) NDX_ROUTINE(gerc, Ger)
  NDX_ROUTINE(syr, Syr) NDX_ROUTINE(her, Syr) NDX_ROUTINE(spr, Spr) NDX_ROUTINE(hpr, Spr)
  NDX_ROUTINE(syr2, Syr2) NDX_ROUTINE(her2, Syr2) NDX_ROUTINE(spr2, Spr2) NDX_ROUTINE(hpr2, Spr2)
  NDX_ROUTINE(gemm, Gemm) NDX_ROUTINE(gemm_batched, GemmBatched) NDX_ROUTINE(symm, Symm)
  NDX_ROUTINE(hemm, Symm) NDX_ROUTINE(syrk, Syrk) NDX_ROUTINE(herk, Syrk) NDX_ROUTINE(syr2k, Syr2k)
  NDX_ROUTINE(her2k, Syr2k) NDX_ROUTINE(trmm, Trmm) NDX_ROUTINE(trsm, Trmm);
#undef NDX_ROUTINE

private:
  // clang-format on
  // Where Fortran wants a real scalar beside complex arrays (rscal, herk, her2k), it is given the
  // address of a complex one, which is that of its real part.
  template <class T>
  static T as(abi::Number number) {
    return number.as<T>();
  }
  template <class T>
  static abi::Real<T> real(double number) {
    return static_cast<abi::Real<T>>(number);
  }
  /// The vendor indexes a packed triangle with its own integers.
  void require_packable(Int n) const {
    library_.require_countable(static_cast<double>(n) * static_cast<double>(n + 1));
  }
  /// Band routines give each thread a vector of its own, beside the copies of x and y.
  template <class T>
  void require_band_buffer(Int n) const {
    if (n > 4096) library_.require_buffer<T>(n, host().threads() + 2);
  }
  /// Whether the routine solves, and its pivots are such that the adapter has done so.
  template <class Arguments>
  bool has_solved(Routine id, const Arguments& p) const {
    const bool solves =
        id == Routine::trsv || id == Routine::tbsv || id == Routine::tpsv || id == Routine::trsm;
    return solves && library_.works_around() && pivots::solve(p);
  }

  template <class T>
  void run(Routine id, const abi::Rotg<T>& p) const {
    T a = as<T>(p.a), b = as<T>(p.b), s{};
    abi::Real<T> c{};
    const abi::Real<T> scale = library_.works_around() ? workarounds::rotg_scale(a, b) : 1;
    a /= scale;
    b /= scale;
    library_.call<T>(id, &a, &b, &c, &s);
    *p.c = c;
    *p.s = abi::Number::of(s);
    *p.r = abi::Number::of(a * scale);
  }
  template <class T>
  void run(Routine id, const abi::Rot<T>& p) const {
    library_.call<T>(id, p.n, p.x, p.incx, p.y, p.incy, real<T>(p.c), real<T>(p.s));
  }
  template <class T>
  void run(Routine id, const abi::Rotmg<T>& p) const {
    if (library_.works_around()) return workarounds::rotmg(p);
    T d1 = real<T>(*p.d1), d2 = real<T>(*p.d2), x1 = real<T>(*p.x1), parameters[5] = {};
    library_.call<T>(id, &d1, &d2, &x1, real<T>(p.y1), &parameters[0]);
    *p.d1 = d1;
    *p.d2 = d2;
    *p.x1 = x1;
    std::copy_n(parameters, 5, p.parameters);
  }
  template <class T>
  void run(Routine id, const abi::Rotm<T>& p) const {
    T parameters[5];
    std::transform(p.parameters, p.parameters + 5, parameters, real<T>);
    library_.call<T>(id, p.n, p.x, p.incx, p.y, p.incy, &parameters[0]);
  }
  template <class T>
  void run(Routine id, const abi::Swap<T>& p) const {
    library_.call<T>(id, p.n, p.x, p.incx, p.y, p.incy);
  }
  template <class T>
  void run(Routine id, const abi::Scal<T>& p) const {
    library_.call<T>(id, p.n, as<T>(p.alpha), p.x, p.incx);
  }
  template <class T>
  void run(Routine id, const abi::Copy<T>& p) const {
    library_.call<T>(id, p.n, p.x, p.incx, p.y, p.incy);
  }
  template <class T>
  void run(Routine id, const abi::Axpy<T>& p) const {
    library_.call<T>(id, p.n, as<T>(p.alpha), p.x, p.incx, p.y, p.incy);
  }
  template <class T>
  void run(Routine id, const abi::Dot<T>& p) const {
    if constexpr (std::is_same_v<T, float>) {
      if (id == Routine::dsdot) {
        *p.result =
            abi::Number::of(library_.works_around()
                                ? workarounds::wide_dot(p)
                                : library_.evaluate<T, double>(id, p.n, p.x, p.incx, p.y, p.incy));
        return;
      }
    }
    *p.result = abi::Number::of(library_.evaluate<T, T>(id, p.n, p.x, p.incx, p.y, p.incy));
  }
  template <class T>
  void run(Routine id, const abi::Sdsdot<T>& p) const {
    *p.result = abi::Number::of(
        library_.works_around()
            ? real<T>(real<T>(p.addend) + workarounds::wide_dot(p))
            : library_.evaluate<T, T>(id, p.n, real<T>(p.addend), p.x, p.incx, p.y, p.incy));
  }
  template <class T>
  void run(Routine id, const abi::Nrm2<T>& p) const {
    using Real = abi::Real<T>;
    if (library_.works_around() && abi::is_complex<T> && id == Routine::asum && p.incx == 1 &&
        library_.symbol(id, abi::scalar_type_of<Real>) != nullptr) {
      *p.result = library_.evaluate<Real, Real>(id, 2 * p.n, p.x, p.incx);
      return;
    }
    *p.result = library_.evaluate<T, abi::Real<T>>(id, p.n, p.x, p.incx);
  }
  template <class T>
  void run(Routine id, const abi::Iamax<T>& p) const {
    const Int from_one = library_.integer(library_.evaluate<T, Int>(id, p.n, p.x, p.incx));
    *p.result = std::max<Int>(from_one - 1, 0);
  }

  template <class T>
  void run(Routine id, const abi::Gemv<T>& p) const {
    if (p.incx != 1 || p.incy != 1) library_.require_buffer<T>(p.m + p.n, 2);
    library_.call<T>(id, p.trans, p.m, p.n, as<T>(p.alpha), p.a, p.lda, p.x, p.incx, as<T>(p.beta),
                     p.y, p.incy);
  }
  template <class T>
  void run(Routine id, const abi::Gbmv<T>& p) const {
    require_band_buffer<T>(std::max(p.m, p.n));
    library_.call<T>(id, p.trans, p.m, p.n, p.kl, p.ku, as<T>(p.alpha), p.a, p.lda, p.x, p.incx,
                     as<T>(p.beta), p.y, p.incy);
  }
  template <class T>
  void run(Routine id, const abi::Symv<T>& p) const {
    library_.call<T>(id, p.uplo, p.n, as<T>(p.alpha), p.a, p.lda, p.x, p.incx, as<T>(p.beta), p.y,
                     p.incy);
  }
  template <class T>
  void run(Routine id, const abi::Sbmv<T>& p) const {
    require_band_buffer<T>(p.n);
    library_.call<T>(id, p.uplo, p.n, p.k, as<T>(p.alpha), p.a, p.lda, p.x, p.incx, as<T>(p.beta),
                     p.y, p.incy);
  }
  template <class T>
  void run(Routine id, const abi::Spmv<T>& p) const {
    require_packable(p.n);
    library_.call<T>(id, p.uplo, p.n, as<T>(p.alpha), p.a, p.x, p.incx, as<T>(p.beta), p.y, p.incy);
  }
  template <class T>
  void run(Routine id, const abi::Trmv<T>& p) const {
    if (has_solved(id, p)) return;
    library_.call<T>(id, p.uplo, p.trans, p.diag, p.n, p.a, p.lda, p.x, p.incx);
  }
  template <class T>
  void run(Routine id, const abi::Tbmv<T>& p) const {
    if (has_solved(id, p)) return;
    require_band_buffer<T>(p.n);
    library_.call<T>(id, p.uplo, p.trans, p.diag, p.n, p.k, p.a, p.lda, p.x, p.incx);
  }
  template <class T>
  void run(Routine id, const abi::Tpmv<T>& p) const {
    if (has_solved(id, p)) return;
    require_packable(p.n);
    library_.call<T>(id, p.uplo, p.trans, p.diag, p.n, p.a, p.x, p.incx);
  }
  template <class T>
  void run(Routine id, const abi::Ger<T>& p) const {
    if (p.incx != 1) library_.require_buffer<T>(p.m, 1);
    library_.call<T>(id, p.m, p.n, as<T>(p.alpha), p.x, p.incx, p.y, p.incy, p.a, p.lda);
  }
  template <class T>
  void run(Routine id, const abi::Syr<T>& p) const {
    library_.call<T>(id, p.uplo, p.n, real<T>(p.alpha), p.x, p.incx, p.a, p.lda);
  }
  template <class T>
  void run(Routine id, const abi::Spr<T>& p) const {
    require_packable(p.n);
    library_.call<T>(id, p.uplo, p.n, real<T>(p.alpha), p.x, p.incx, p.a);
  }
  template <class T>
  void run(Routine id, const abi::Syr2<T>& p) const {
    library_.call<T>(id, p.uplo, p.n, as<T>(p.alpha), p.x, p.incx, p.y, p.incy, p.a, p.lda);
  }
  template <class T>
  void run(Routine id, const abi::Spr2<T>& p) const {
    require_packable(p.n);
    library_.call<T>(id, p.uplo, p.n, as<T>(p.alpha), p.x, p.incx, p.y, p.incy, p.a);
  }

  template <class T>
  void run(Routine id, const abi::Gemm<T>& p) const {
    library_.call<T>(id, p.trans_a, p.trans_b, p.m, p.n, p.k, as<T>(p.alpha), p.a, p.lda, p.b,
                     p.ldb, as<T>(p.beta), p.c, p.ldc);
  }
  template <class T>
  void run(Routine id, const abi::GemmBatched<T>& p) const {
    if (p.m == 0 || p.n == 0) return;
    for (Int i = 0; i < p.batch; ++i) {
      const Int step = p.k > 0 ? i : 0;  // an empty A or B may be null
      run(id,
          abi::Gemm<T>{p.trans_a, p.trans_b, p.m, p.n, p.k, p.alpha, p.a + step * p.stride_a, p.lda,
                       p.b + step * p.stride_b, p.ldb, p.beta, p.c + i * p.stride_c, p.ldc});
    }
  }
  template <class T>
  void run(Routine id, const abi::Symm<T>& p) const {
    library_.call<T>(id, p.side, p.uplo, p.m, p.n, as<T>(p.alpha), p.a, p.lda, p.b, p.ldb,
                     as<T>(p.beta), p.c, p.ldc);
  }
  template <class T>
  void run(Routine id, const abi::Syrk<T>& p) const {
    library_.call<T>(id, p.uplo, p.trans, p.n, p.k, as<T>(p.alpha), p.a, p.lda, as<T>(p.beta), p.c,
                     p.ldc);
  }
  template <class T>
  void run(Routine id, const abi::Syr2k<T>& p) const {
    library_.call<T>(id, p.uplo, p.trans, p.n, p.k, as<T>(p.alpha), p.a, p.lda, p.b, p.ldb,
                     as<T>(p.beta), p.c, p.ldc);
  }
  template <class T>
  void run(Routine id, const abi::Trmm<T>& p) const {
    if (has_solved(id, p)) return;
    library_.call<T>(id, p.side, p.uplo, p.trans, p.diag, p.m, p.n, as<T>(p.alpha), p.a, p.lda, p.b,
                     p.ldb);
  }

  const Library& library_;
};

}  // namespace ndx::fortran
