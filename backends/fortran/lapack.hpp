// The Lapack role over a Fortran library. Each routine returns LAPACK's info.
#pragma once

#include "fortran/pivots.hpp"
#include "fortran/workspace.hpp"

namespace ndx::fortran {

class Lapack {
public:
  explicit Lapack(const Library& library) : library_(library) {}

  // clang-format off
#define NDX_ROUTINE(name, Struct) \
  template <class T> Int name(const abi::Struct<T>& p) const { return run(Routine::name, p); }
  NDX_ROUTINE(getrf, Getrf) NDX_ROUTINE(getrs, Getrs) NDX_ROUTINE(getri, Getri)
  NDX_ROUTINE(gecon, Gecon) NDX_ROUTINE(potrf, Potrf) NDX_ROUTINE(potrs, Potrs)
  NDX_ROUTINE(potri, Potrf) NDX_ROUTINE(pocon, Pocon) NDX_ROUTINE(trtrs, Trtrs)
  NDX_ROUTINE(trtri, Trtri) NDX_ROUTINE(trcon, Trcon) NDX_ROUTINE(geqrf, Geqrf)
  NDX_ROUTINE(geqp3, Geqp3) NDX_ROUTINE(orgqr, Orgqr) NDX_ROUTINE(ungqr, Orgqr)
  NDX_ROUTINE(ormqr, Ormqr) NDX_ROUTINE(unmqr, Ormqr) NDX_ROUTINE(gels, Gels)
  NDX_ROUTINE(gelsd, Gelsd) NDX_ROUTINE(gesdd, Gesdd) NDX_ROUTINE(gesvd, Gesvd)
  NDX_ROUTINE(syevd, Syevd) NDX_ROUTINE(heevd, Syevd) NDX_ROUTINE(geev, Geev)
  NDX_ROUTINE(sygvd, Sygvd) NDX_ROUTINE(hegvd, Sygvd);
#undef NDX_ROUTINE

private:
  // clang-format on
  template <class T>
  Int run(Routine id, const abi::Getrf<T>& p) const {
    if (library_.works_around() && pivots::expects_extreme_pivot(p)) {
      return sdk::factor_by_division(p);
    }
    const Int info = library_.run<T>(id, p.m, p.n, p.a, p.lda, p.pivots);
    import_indices(library_, p.pivots, std::min(p.m, p.n));
    return info;
  }
  template <class T>
  Int run(Routine id, const abi::Getrs<T>& p) const {
    if (library_.works_around() && pivots::solve(p)) return 0;
    const Scratch<Int> rows = export_indices(library_, p.pivots, p.n);
    return library_.run<T>(id, p.trans, p.n, p.nrhs, p.a, p.lda, rows.data(), p.b, p.ldb);
  }
  template <class T>
  Int run(Routine id, const abi::Getri<T>& p) const {
    if (library_.works_around() && pivots::invert(p)) return 0;
    const Scratch<Int> rows = export_indices(library_, p.pivots, p.n);
    return run_with_work<T>(id, {}, p.n, p.a, p.lda, rows.data());
  }
  template <class T>
  Int run(Routine id, const abi::Potrf<T>& p) const {
    return library_.run<T>(id, p.uplo, p.n, p.a, p.lda);
  }
  template <class T>
  Int run(Routine id, const abi::Potrs<T>& p) const {
    if (library_.works_around() && pivots::solve(p)) return 0;
    return library_.run<T>(id, p.uplo, p.n, p.nrhs, p.a, p.lda, p.b, p.ldb);
  }
  template <class T>
  Int run(Routine id, const abi::Trtrs<T>& p) const {
    if (library_.works_around() && pivots::solve(p)) return 0;
    return library_.run<T>(id, p.uplo, p.trans, p.diag, p.n, p.nrhs, p.a, p.lda, p.b, p.ldb);
  }
  template <class T>
  Int run(Routine id, const abi::Trtri<T>& p) const {
    if (library_.works_around() && pivots::invert(p)) return 0;
    return library_.run<T>(id, p.uplo, p.diag, p.n, p.a, p.lda);
  }

  template <class T>
  Int run(Routine id, const abi::Gecon<T>& p) const {
    const auto a_norm = static_cast<abi::Real<T>>(p.a_norm);
    return estimate<T>(id, p.n, p.rcond, p.norm, p.n, p.a, p.lda, a_norm);
  }
  template <class T>
  Int run(Routine id, const abi::Pocon<T>& p) const {
    const auto a_norm = static_cast<abi::Real<T>>(p.a_norm);
    return estimate<T>(id, p.n, p.rcond, p.uplo, p.n, p.a, p.lda, a_norm);
  }
  template <class T>
  Int run(Routine id, const abi::Trcon<T>& p) const {
    return estimate<T>(id, p.n, p.rcond, p.norm, p.uplo, p.diag, p.n, p.a, p.lda);
  }

  template <class T>
  Int run(Routine id, const abi::Geqrf<T>& p) const {
    if (p.m == 0 || p.n == 0) return 0;
    return run_with_work<T>(id, sides<T>(p.m, p.n, p.n), p.m, p.n, p.a, p.lda, p.tau);
  }
  template <class T>
  Int run(Routine id, const abi::Geqp3<T>& p) const {
    if (p.m == 0) {
      for (Int j = 0; j < p.n; ++j) p.permutation[j] = j;
      return 0;
    }
    const WorkNeeds needs{sides<T>(p.m, p.n, p.n, 2 * p.n), 2 * p.n};
    const Int info = with_work<T>(library_, needs, [&](const Work<T>& work) {
      if (work.length > 0) std::fill_n(p.permutation, p.n, 0);  // every column is free to move
      return run_with_reals<T>(id, work, p.m, p.n, p.a, p.lda, p.permutation, p.tau);
    });
    import_indices(library_, p.permutation, p.n);
    return info;
  }
  template <class T>
  Int run(Routine id, const abi::Orgqr<T>& p) const {
    return run_with_work<T>(id, {}, p.m, p.n, p.k, p.a, p.lda, p.tau);
  }
  template <class T>
  Int run(Routine id, const abi::Ormqr<T>& p) const {
    if (p.m == 0 || p.n == 0 || p.k == 0) return 0;
    const bool is_real_transpose = !abi::is_complex<T> && p.trans != abi::Transpose::none;
    const abi::Transpose trans = is_real_transpose ? abi::Transpose::transpose : p.trans;
    const Int width = p.side == abi::Side::left ? p.n : p.m;
    library_.require_buffer<T>(p.n, 2);
    return run_with_work<T>(id, {p.k, width, width}, p.side, trans, p.m, p.n, p.k, p.a, p.lda,
                            p.tau, p.c, p.ldc);
  }

  template <class T>
  Int run(Routine id, const abi::Gels<T>& p) const {
    if (library_.faults().inverts_pivots && pivots::expects_extreme_pivot(p)) {
      throw sdk::Declined("the library would overflow in the reciprocal of a pivot");
    }
    const bool is_real_transpose = !abi::is_complex<T> && p.trans != abi::Transpose::none;
    const abi::Transpose trans = is_real_transpose ? abi::Transpose::transpose : p.trans;
    return run_with_work<T>(id, sides<T>(p.m, p.n, p.nrhs), trans, p.m, p.n, p.nrhs, p.a, p.lda,
                            p.b, p.ldb);
  }
  template <class T>
  Int run(Routine id, const abi::Gelsd<T>& p) const {
    const auto rcond = static_cast<abi::Real<T>>(p.rcond);
    Int rank = 0;
    const WorkNeeds needs{sides<T>(p.m, p.n, p.nrhs, std::min(p.m, p.n) * p.nrhs)};
    const Int info =
        p.m == 0 || p.n == 0 ? 0 : with_work<T>(library_, needs, [&](const Work<T>& work) {
          return run_with_all<T>(id, work, p.m, p.n, p.nrhs, p.a, p.lda, p.b, p.ldb, p.s, rcond,
                                 &rank);
        });
    *p.rank = rank;
    return info;
  }

  template <class T>
  Int run(Routine id, const abi::Gesdd<T>& p) const {
    const Int small = std::min(p.m, p.n), large = std::max(p.m, p.n);
    if (small == 0) return 0;
    const bool has_vectors = p.job != abi::SvdJob::none;
    // The query does not cover RWORK. LAPACK's documentation gives it, and needs the long side
    // only until that is 17/9 of the short one, where it starts with a QR factorisation.
    const Int per_value = std::max(5 * small + 7, 2 * std::min(large, 2 * small) + 2 * small + 1);
    const Int reals = small * (has_vectors ? per_value : 7);
    if (has_vectors) require_square(small, abi::is_complex<T> ? 6 : 4);
    return with_work<T>(library_, {sides<T>(p.m, p.n), reals, 8 * small}, [&](const Work<T>& work) {
      return run_with_all<T>(id, work, p.job, p.m, p.n, p.a, p.lda, p.s, p.u, p.ldu, p.vt, p.ldvt);
    });
  }
  template <class T>
  Int run(Routine id, const abi::Gesvd<T>& p) const {
    const Int small = std::min(p.m, p.n);
    if (small == 0) return 0;
    if (p.job_u != abi::SvdJob::none || p.job_vt != abi::SvdJob::none) require_square(small, 1);
    return with_work<T>(library_, {sides<T>(p.m, p.n), 5 * small}, [&](const Work<T>& work) {
      return run_with_reals<T>(id, work, p.job_u, p.job_vt, p.m, p.n, p.a, p.lda, p.s, p.u, p.ldu,
                               p.vt, p.ldvt);
    });
  }

  template <class T>
  Int run(Routine id, const abi::Syevd<T>& p) const {
    if (p.job == abi::EigenJob::vectors) require_square(p.n, 2);
    return divide_and_conquer<T>(id, p.job, p.uplo, p.n, p.a, p.lda, p.w);
  }
  template <class T>
  Int run(Routine id, const abi::Sygvd<T>& p) const {
    if (p.job == abi::EigenJob::vectors) require_square(p.n, 2);
    return divide_and_conquer<T>(id, p.problem, p.job, p.uplo, p.n, p.a, p.lda, p.b, p.ldb, p.w);
  }
  template <class T>
  Int run(Routine id, const abi::Geev<T>& p) const {
    const auto job = [](const void* vectors) {
      return vectors != nullptr ? abi::EigenJob::vectors : abi::EigenJob::values;
    };
    if (p.n == 0) return 0;
    if constexpr (abi::is_complex<T>) {
      return with_work<T>(library_, {{}, 2 * p.n}, [&](const Work<T>& work) {
        return run_with_reals<T>(id, work, job(p.vl), job(p.vr), p.n, p.a, p.lda, p.w, p.vl, p.ldvl,
                                 p.vr, p.ldvr);
      });
    } else {
      const Scratch<T> real(p.n), imag(p.n);
      const Scratch<T> left(p.vl != nullptr ? p.n * p.n : 0),
          right(p.vr != nullptr ? p.n * p.n : 0);
      const Int info = run_with_work<T>(id, {}, job(p.vl), job(p.vr), p.n, p.a, p.lda, real.data(),
                                        imag.data(), left.data(), p.n, right.data(), p.n);
      if (info != 0) return info;
      for (Int j = 0; j < p.n; ++j) p.w[j] = {real.data()[j], imag.data()[j]};
      if (p.vl != nullptr) unpack_eigenvectors(p.n, imag.data(), left.data(), p.vl, p.ldvl);
      if (p.vr != nullptr) unpack_eigenvectors(p.n, imag.data(), right.data(), p.vr, p.ldvr);
      return 0;
    }
  }

  /// LAPACK stores the vectors of a conjugate pair as a column of real and one of imaginary parts.
  template <class T>
  static void unpack_eigenvectors(Int n, const T* imag, const T* packed, std::complex<T>* vectors,
                                  Int ld) {
    for (Int j = 0; j < n; ++j) {
      const T* column = packed + j * n;
      std::complex<T>* vector = vectors + j * ld;
      if (imag[j] == 0 || j + 1 == n) {
        std::copy_n(column, n, vector);
        continue;
      }
      for (Int i = 0; i < n; ++i) {
        vector[i] = {column[i], column[n + i]};
        vector[ld + i] = std::conj(vector[i]);
      }
      ++j;
    }
  }

  /// The sides of an m x n matrix that is reduced by reflectors. Those along its rows are strided
  /// vectors, which the vendor may copy into its buffer.
  template <class T>
  Sides sides(Int m, Int n, Int blocked = 0, Int extra = 0) const {
    library_.require_buffer<T>(std::max(n, blocked), 2);
    return {std::min(m, n), std::max({m, n, blocked}), blocked, extra};
  }

  /// The query itself overflows if a workspace of about `squares` n x n matrices cannot be counted.
  void require_square(Int n, double squares) const {
    library_.require_countable(squares * static_cast<double>(n) * static_cast<double>(n + 128));
  }

  // The ways in which an argument list ends.

  /// WORK, LWORK.
  template <class T, class... Arguments>
  Int run_with_work(Routine id, const Sides& sides, const Arguments&... arguments) const {
    return with_work<T>(library_, {sides}, [&](const Work<T>& work) {
      return library_.run<T>(id, arguments..., work.values, work.length);
    });
  }
  /// WORK, LWORK, and for a complex type RWORK.
  template <class T, class... Arguments>
  Int run_with_reals(Routine id, const Work<T>& work, const Arguments&... arguments) const {
    if constexpr (abi::is_complex<T>) {
      return library_.run<T>(id, arguments..., work.values, work.length, work.reals);
    } else {
      return library_.run<T>(id, arguments..., work.values, work.length);
    }
  }
  /// The same, and then IWORK.
  template <class T, class... Arguments>
  Int run_with_all(Routine id, const Work<T>& work, const Arguments&... arguments) const {
    if constexpr (abi::is_complex<T>) {
      return library_.run<T>(id, arguments..., work.values, work.length, work.reals, work.integers);
    } else {
      return library_.run<T>(id, arguments..., work.values, work.length, work.integers);
    }
  }
  /// The same, with a length after each array.
  template <class T, class... Arguments>
  Int divide_and_conquer(Routine id, const Arguments&... arguments) const {
    return with_work<T>(library_, {}, [&](const Work<T>& work) {
      if constexpr (abi::is_complex<T>) {
        return library_.run<T>(id, arguments..., work.values, work.length, work.reals,
                               work.real_length, work.integers, work.integer_length);
      } else {
        return library_.run<T>(id, arguments..., work.values, work.length, work.integers,
                               work.integer_length);
      }
    });
  }
  /// RCOND, WORK of up to 4 n, and IWORK of n or RWORK of up to 2 n.
  template <class T, class... Arguments>
  Int estimate(Routine id, Int n, double* rcond, const Arguments&... arguments) const {
    const Scratch<T> work(4 * n);
    const Scratch<Int> more(2 * n);
    abi::Real<T> result = 0;
    const Int info = library_.run<T>(id, arguments..., &result, work.data(), more.data());
    *rcond = result;
    return info;
  }

  const Library& library_;
};

}  // namespace ndx::fortran
