// A backend in plain loops: its own memory, three BLAS routines and one of LAPACK's. Whatever it
// lacks goes to the fallback.
#include <cmath>
#include <ndx/sdk/backend.hpp>
#include <new>

namespace {

namespace abi = ndx::abi;
using abi::Int;

template <class T>
T conjugate(T value) {
  if constexpr (abi::is_complex<T>) return std::conj(value);
  return value;
}

/// Element i of a vector of n. With a negative increment, the first is at the highest address.
template <class T>
T& element(T* x, Int n, Int increment, Int i) {
  return x[(increment > 0 ? i : i + 1 - n) * increment];
}

/// Element (i, j) of op(A).
template <class T>
T element(abi::Transpose op, const T* a, Int ld, Int i, Int j) {
  if (op == abi::Transpose::none) return a[i + j * ld];
  return op == abi::Transpose::conjugate ? conjugate(a[j + i * ld]) : a[j + i * ld];
}

struct Blas {
  template <class T>
  void dot(const abi::Dot<T>& p) const {
    T sum{};
    for (Int i = 0; i < p.n; ++i)
      sum += element(p.x, p.n, p.incx, i) * element(p.y, p.n, p.incy, i);
    *p.result = abi::Number::of(sum);
  }

  template <class T>
  void axpy(const abi::Axpy<T>& p) const {
    const T alpha = p.alpha.template as<T>();
    for (Int i = 0; i < p.n; ++i) {
      element(p.y, p.n, p.incy, i) += alpha * element(p.x, p.n, p.incx, i);
    }
  }

  template <class T>
  void gemm(const abi::Gemm<T>& p) const {
    const T alpha = p.alpha.template as<T>();
    const T beta = p.beta.template as<T>();
    for (Int j = 0; j < p.n; ++j) {
      for (Int i = 0; i < p.m; ++i) {
        T sum{};
        for (Int l = 0; l < p.k; ++l) {
          sum += element(p.trans_a, p.a, p.lda, i, l) * element(p.trans_b, p.b, p.ldb, l, j);
        }
        T& c = p.c[i + j * p.ldc];
        c = beta == T{} ? alpha * sum : alpha * sum + beta * c;  // C may hold NaN if beta is 0
      }
    }
  }
};

struct Lapack {
  // Not a template, so it is offered in float64 only.
  Int potrf(const abi::Potrf<double>& p) const {
    if (p.uplo != abi::Uplo::lower) throw ndx::sdk::Declined("only the lower triangle is written");
    const auto a = [&](Int i, Int j) -> double& { return p.a[i + j * p.lda]; };
    for (Int j = 0; j < p.n; ++j) {
      for (Int l = 0; l < j; ++l) {
        for (Int i = j; i < p.n; ++i) a(i, j) -= a(i, l) * a(j, l);
      }
      if (a(j, j) <= 0) return j + 1;
      a(j, j) = std::sqrt(a(j, j));
      for (Int i = j + 1; i < p.n; ++i) a(i, j) /= a(j, j);
    }
    return 0;
  }
};

struct Factory {
  static constexpr std::align_val_t alignment{64};

  void* allocate(Int bytes) {
    return ::operator new(static_cast<std::size_t>(bytes), alignment, std::nothrow);
  }
  void release(void* memory, Int /*bytes*/) { ::operator delete(memory, alignment); }
};

struct Example {
  Blas blas;
  Lapack lapack;
  Factory factory;

  void describe(abi::Description& description) const {
    description.vendor = "Example";
    description.version = "1.0";
  }
};

}  // namespace

NDX_EXPORT_BACKEND(Example)
