#include "tool/conformance/faulty/faults.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace ndx::test {
namespace {

using namespace abi;
using Z = std::complex<double>;

// Wrong numbers in BLAS.

void wrong_edge_row(Relay& call) {
  auto p = call.get<Gemm<double>>();
  if (p.m > 64 && p.m % 8 != 0) --p.m;
  call.forward(p);
}

/// In the interior of a large result, by one part in a thousand of a typical element.
void one_wrong_element(Relay& call) {
  const auto p = call.get<Gemm<float>>();
  call.forward();
  if (p.m > 128 && p.n > 128) p.c[77 + 101 * p.ldc] += 0.005F;
}

void ignored_conjugate(Relay& call) {
  auto p = call.get<Gemv<Z>>();
  if (p.trans == Transpose::conjugate) p.trans = Transpose::transpose;
  call.forward(p);
}

void reads_c_when_beta_is_zero(Relay& call) {
  auto p = call.get<Gemm<double>>();
  if (p.beta.real == 0) {
    for (Int j = 0; j < p.n; ++j) {
      for (Int i = 0; i < p.m; ++i) p.c[i + j * p.ldc] *= p.beta.real;
    }
    p.beta.real = 1;
  }
  call.forward(p);
}

void ignores_beta_when_k_is_zero(Relay& call) {
  if (call.get<Gemm<double>>().k > 0) call.forward();
}

void single_precision_sum(Relay& call) {
  const auto p = call.get<Dot<double>>();
  if (p.incx != 1 || p.incy != 1) return call.forward();
  float sum = 0;
  for (Int i = 0; i < p.n; ++i) sum += static_cast<float>(p.x[i] * p.y[i]);
  *p.result = Number::of(sum);
}

void ignores_sign_of_increment(Relay& call) {
  auto p = call.get<Axpy<double>>();
  p.incx = std::abs(p.incx);
  call.forward(p);
}

void ignores_leading_dimension(Relay& call) {
  auto p = call.get<Gemv<double>>();
  p.lda = std::max<Int>(p.m, 1);
  call.forward(p);
}

void reads_unit_diagonal(Relay& call) {
  auto p = call.get<Trmm<double>>();
  if (p.side == Side::right && p.uplo == Uplo::upper) p.diag = Diagonal::non_unit;
  call.forward(p);
}

void uses_hermitian_diagonal(Relay& call) {
  const auto p = call.get<Spmv<Z>>();
  call.forward();
  if (p.n == 1) *p.y += p.alpha.as<Z>() * Z(0, p.a->imag()) * *p.x;
}

void norm_overflows(Relay& call) {
  const auto p = call.get<Nrm2<double>>();
  double sum = 0;
  for (Int i = 0; i < p.n; ++i) sum += p.x[i * p.incx] * p.x[i * p.incx];
  *p.result = std::sqrt(sum);
}

void last_of_equal_maxima(Relay& call) {
  const auto p = call.get<Iamax<double>>();
  call.forward();
  for (Int i = *p.result; i < p.n; ++i) {
    if (std::abs(p.x[i * p.incx]) == std::abs(p.x[*p.result * p.incx])) *p.result = i;
  }
}

// Writes to the wrong place.

void one_element_overrun(Relay& call) {
  auto p = call.get<Axpy<float>>();
  if (p.n > 0 && p.incx == 1 && p.incy == 1) ++p.n;
  call.forward(p);
}

void writes_other_triangle(Relay& call) {
  const auto p = call.get<Syrk<double>>();
  call.forward();
  if (p.n > 1 && p.uplo == Uplo::lower) p.c[p.ldc] = p.c[1];
}

void changes_input(Relay& call) {
  const auto p = call.get<Ger<double>>();
  call.forward();
  if (p.m > 0) *const_cast<double*>(p.x) *= p.alpha.real;
}

void declines_after_writing(Relay& call) {
  call.forward();
  call.status = Status::declined;
}

// Wrong results in LAPACK.

void one_based_pivots(Relay& call) {
  const auto p = call.get<Getrf<double>>();
  call.forward();
  for (Int i = 0; i < std::min(p.m, p.n); ++i) ++p.pivots[i];
}

/// As when a blocked code forgets to record the swaps of its later panels.
void wrong_pivots(Relay& call) {
  const auto p = call.get<Getrf<double>>();
  call.forward();
  for (Int i = 64; i < std::min(p.m, p.n); ++i) p.pivots[i] = i;
}

void misses_indefinite_matrix(Relay& call) {
  call.forward();
  call.outcome->info = 0;
}

void wrong_tau(Relay& call) {
  const auto p = call.get<Geqrf<Z>>();
  call.forward();
  for (Int i = 0; i < std::min(p.m, p.n); ++i) p.tau[i] = std::conj(p.tau[i]);
}

/// As when they come from the eigenvalues of A^T A.
void loses_small_singular_values(Relay& call) {
  const auto p = call.get<Gesdd<double>>();
  call.forward();
  for (Int i = 1; i < std::min(p.m, p.n); ++i) {
    p.s[i] = std::sqrt((p.s[i] / p.s[0] * (p.s[i] / p.s[0]) + 1) - 1) * p.s[0];
  }
}

void unsorted_eigenvalues(Relay& call) {
  const auto p = call.get<Syevd<double>>();
  call.forward();
  std::reverse(p.w, p.w + p.n);
}

void left_vectors_not_conjugated(Relay& call) {
  const auto p = call.get<Geev<Z>>();
  call.forward();
  for (Int j = 0; j < p.n && p.vl != nullptr; ++j) {
    for (Int i = 0; i < p.n; ++i) p.vl[i + j * p.ldvl] = std::conj(p.vl[i + j * p.ldvl]);
  }
}

void ignores_rcond(Relay& call) {
  auto p = call.get<Gelsd<double>>();
  p.rcond = -1;
  call.forward(p);
}

void wrong_norm(Relay& call) {
  auto p = call.get<Trcon<double>>();
  p.norm = Norm::one;
  call.forward(p);
}

// Bad conduct.

void shared_workspace(Relay& call) {
  static std::atomic<double> alpha;
  auto p = call.get<Scal<double>>();
  alpha = p.alpha.real;
  usleep(20'000);
  p.alpha.real = alpha;
  call.forward(p);
}

void crash(Relay&) {
  std::signal(SIGSEGV, SIG_DFL);  // a sanitizer would turn it into an exit
  std::raise(SIGSEGV);
}

void crash_on_one_element(Relay& call) {
  call.get<Scal<double>>().n == 1 ? crash(call) : call.forward();
}

void hang(Relay&) {
  for (;;) pause();
}

/// As netlib's xerbla does.
void exit_zero(Relay&) {
  std::puts(" ** On entry to DGEMM parameter number 8 had an illegal value");
  std::exit(0);
}

void prints(Relay& call) {
  std::fputs("<warning> & \"bytes\" \xff\x1b[2J\n", stderr);
  call.forward();
}

void throws(Relay&) { throw std::runtime_error("no workspace"); }

void reports_failure(Relay& call) {
  std::snprintf(call.outcome->message, sizeof call.outcome->message, "the device is lost");
  call.status = Status::failed;
}

void changes_rounding(Relay& call) {
  call.forward();
  std::fesetround(FE_UPWARD);
}

void multiplies_by_reciprocal(Relay& call) {
  const auto p = call.get<Trmm<double>>();
  call.forward();
  if (p.m == 0 || p.n == 0 || p.diag == Diagonal::unit) return;
  if (std::isinf(1 / p.a[0])) p.b[0] *= 1 / p.a[0];
}

void fixed_buffer(Relay& call) {
  auto p = call.get<Ger<double>>();
  if (p.incx != 1) p.m = std::min<Int>(p.m, (128 << 20) / sizeof(double));
  call.forward(p);
}

/// As if a part of the work were left to a thread that a child does not have.
void lost_thread_in_child(Relay& call) {
  static const pid_t first = getpid();
  auto p = call.get<Gemm<double>>();
  if (getpid() != first) p.n /= 2;
  call.forward(p);
}

// These two are legal.

void declines_transposes(Relay& call) {
  if (call.get<Gemv<double>>().trans == Transpose::none) return call.forward();
  call.status = Status::declined;
}

void scales_y_when_x_is_empty(Relay& call) {
  const auto p = call.get<Gemv<double>>();
  if (p.m > 0 && p.n > 0) return call.forward();
  for (Int i = 0; i < (p.trans == Transpose::none ? p.m : p.n); ++i) {
    p.y[i * std::abs(p.incy)] *= p.beta.real;
  }
}

#define FAULT(name, routine, type) \
  Fault { #name, Routine::routine, ScalarType::type, name }

const Fault faults[] = {
    FAULT(wrong_edge_row, gemm, float64),
    FAULT(one_wrong_element, gemm, float32),
    FAULT(ignored_conjugate, gemv, complex128),
    FAULT(reads_c_when_beta_is_zero, gemm, float64),
    FAULT(ignores_beta_when_k_is_zero, gemm, float64),
    FAULT(single_precision_sum, dot, float64),
    FAULT(ignores_sign_of_increment, axpy, float64),
    FAULT(ignores_leading_dimension, gemv, float64),
    FAULT(reads_unit_diagonal, trsm, float64),
    FAULT(uses_hermitian_diagonal, hpmv, complex128),
    FAULT(norm_overflows, nrm2, float64),
    FAULT(last_of_equal_maxima, iamax, float64),
    FAULT(one_element_overrun, axpy, float32),
    FAULT(writes_other_triangle, syrk, float64),
    FAULT(changes_input, ger, float64),
    FAULT(declines_after_writing, copy, float64),
    FAULT(one_based_pivots, getrf, float64),
    FAULT(wrong_pivots, getrf, float64),
    FAULT(misses_indefinite_matrix, potrf, float64),
    FAULT(wrong_tau, geqrf, complex128),
    FAULT(loses_small_singular_values, gesdd, float64),
    FAULT(unsorted_eigenvalues, syevd, float64),
    FAULT(left_vectors_not_conjugated, geev, complex128),
    FAULT(ignores_rcond, gelsd, float64),
    FAULT(wrong_norm, trcon, float64),
    FAULT(shared_workspace, scal, float64),
    FAULT(crash_on_one_element, scal, float64),
    FAULT(hang, swap, float64),
    FAULT(exit_zero, gemm, float64),
    FAULT(prints, asum, float64),
    FAULT(throws, rot, float64),
    FAULT(changes_rounding, gemm, float64),
    FAULT(reports_failure, symv, float64),
    FAULT(multiplies_by_reciprocal, trsm, float64),
    FAULT(fixed_buffer, ger, float64),
    FAULT(lost_thread_in_child, gemm, float64),
    FAULT(declines_transposes, gemv, float64),
    FAULT(scales_y_when_x_is_empty, gemv, float64),
    {"always_crashes", std::nullopt, {}, crash},
    {"always_hangs", std::nullopt, {}, hang},
    {"does_nothing", std::nullopt, {}, [](Relay&) {}},
};

}  // namespace

const Fault* find_fault(std::string_view name) {
  const auto is_named = [&](const Fault& fault) { return fault.name == name; };
  const Fault* found = std::find_if(std::begin(faults), std::end(faults), is_named);
  return found != std::end(faults) ? found : nullptr;
}

}  // namespace ndx::test
