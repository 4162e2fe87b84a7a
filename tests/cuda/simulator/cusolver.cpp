#include <algorithm>
#include <cstring>
#include <vector>

#include "netlib.hpp"

NDX_NETLIB(getrf, getrf)
NDX_NETLIB(potrf, potrf)
NDX_NETLIB(geqrf, geqrf)
NDX_NETLIB(orgqr, ungqr)
NDX_NETLIB(ormqr, unmqr)
NDX_NETLIB(gesvd, gesvd)
NDX_NETLIB(syev, heev)
NDX_NETLIB(sygv, hegv)
NDX_NETLIB(geev, geev)

namespace ndx::simulator {
namespace {

constexpr int asked_size = 100;

cusolverStatus_t solver_call(const std::function<void()>& work) {
  return in_context(work) == 0 ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_EXECUTION_FAILED;
}

cusolverStatus_t ask(size_t* on_gpu, size_t* on_host) {
  return solver_call([&] { *on_gpu = *on_host = asked_size; });
}

/// Checks the caller's workspace, and has netlib's own.
struct Work {
  Work(Int order, void* on_gpu, size_t gpu_bytes)
      : size(66 * order + 4200), main(2 * size), real(size) {
    require(gpu_bytes >= asked_size, "the workspace is too small");
    std::memset(list(static_cast<char*>(on_gpu), static_cast<Int>(gpu_bytes)), 0xFD, gpu_bytes);
  }
  Int size;
  std::vector<double> main, real;
};

/// cuSOLVER may use the triangle that it does not read.
void spoil_other_triangle(cudaDataType type, void* a, cublasFillMode_t uplo, Int n, Int lda) {
  for (Int j = 0; j < n; ++j) {
    const Int first = uplo == CUBLAS_FILL_MODE_LOWER ? 0 : j + 1,
              end = uplo == CUBLAS_FILL_MODE_LOWER ? j : n;
    std::memset(static_cast<char*>(a) + (first + j * lda) * bytes_of(type), 0xFF,
                (end - first) * bytes_of(type));
  }
}

void cholesky(cudaDataType type, cublasFillMode_t uplo, Int n, void* a, Int lda, int* info) {
  fortran(NDX_BY_TYPE(type, potrf, potrf), uplo, n, matrix(type, a, n, n, lda), lda, list(info, 1));
  spoil_other_triangle(type, matrix(type, a, n, n, lda), uplo, n, lda);
}

}  // namespace
}  // namespace ndx::simulator

using namespace ndx::simulator;
using Handle = cusolverDnHandle_t;
using Parameters = cusolverDnParams_t;
using Type = cudaDataType;

cusolverStatus_t cusolverDnCreate(Handle* handle) {
  if (total_bytes() - used_bytes() < 4 << 20) return CUSOLVER_STATUS_INTERNAL_ERROR;  // as NVIDIA's
  return solver_call([&] { *handle = std::bit_cast<Handle>(Word{1}); });
}
cusolverStatus_t cusolverDnCreateParams(Parameters* parameters) {
  return solver_call([&] { *parameters = std::bit_cast<Parameters>(Word{1}); });
}
cusolverStatus_t cusolverDnSetStream(Handle, cudaStream_t) { return CUSOLVER_STATUS_SUCCESS; }
cusolverStatus_t cusolverDnSetDeterministicMode(Handle, cusolverDeterministicMode_t) {
  return CUSOLVER_STATUS_SUCCESS;
}

#define NDX_QUERY(name, ...)                                                                       \
  cusolverStatus_t cusolverDnX##name##_bufferSize(Handle, Parameters, __VA_ARGS__, size_t* on_gpu, \
                                                  size_t* on_host) {                               \
    return ask(on_gpu, on_host);                                                                   \
  }
NDX_QUERY(getrf, Int, Int, Type, const void*, Int, Type)
NDX_QUERY(potrf, cublasFillMode_t, Int, Type, const void*, Int, Type)
NDX_QUERY(geqrf, Int, Int, Type, const void*, Int, Type, const void*, Type)
NDX_QUERY(gesvd, signed char, signed char, Int, Int, Type, const void*, Int, Type, const void*,
          Type, const void*, Int, Type, const void*, Int, Type)
NDX_QUERY(syevd, cusolverEigMode_t, cublasFillMode_t, Int, Type, const void*, Int, Type,
          const void*, Type)
NDX_QUERY(geev, cusolverEigMode_t, cusolverEigMode_t, Int, Type, const void*, Int, Type,
          const void*, Type, const void*, Int, Type, const void*, Int, Type)

cusolverStatus_t cusolverDnXsyevBatched_bufferSize(Handle, Parameters, cusolverEigMode_t,
                                                   cublasFillMode_t, Int, Type, const void*, Int,
                                                   Type, const void*, Type, size_t* on_gpu,
                                                   size_t* on_host, Int count) {
  return solver_call([&] { *on_gpu = count << 16, *on_host = asked_size; });
}

cusolverStatus_t cusolverDnXgetrf(Handle, Parameters, Int m, Int n, Type type, void* a, Int lda,
                                  Int* pivots, Type, void* space, size_t bytes, void*, size_t,
                                  int* info) {
  return solver_call([&] {
    const Work work(0, space, bytes);
    std::vector<int> rows(std::min(m, n));
    fortran(NDX_BY_TYPE(type, getrf, getrf), m, n, matrix(type, a, m, n, lda), lda, rows.data(),
            list(info, 1));
    std::copy(rows.begin(), rows.end(), list(pivots, std::ssize(rows)));
  });
}

cusolverStatus_t cusolverDnXpotrf(Handle, Parameters, cublasFillMode_t uplo, Int n, Type type,
                                  void* a, Int lda, Type, void* space, size_t bytes, void*, size_t,
                                  int* info) {
  return solver_call([&] {
    const Work work(0, space, bytes);
    cholesky(type, uplo, n, a, lda, info);
  });
}

cusolverStatus_t cusolverDnXgeqrf(Handle, Parameters, Int m, Int n, Type type, void* a, Int lda,
                                  Type, void* tau, Type, void* space, size_t bytes, void*, size_t,
                                  int* info) {
  return solver_call([&] {
    Work work(n, space, bytes);
    fortran(NDX_BY_TYPE(type, geqrf, geqrf), m, n, matrix(type, a, m, n, lda), lda,
            matrix(type, tau, 1, std::min(m, n), 1), work.main.data(), work.size, list(info, 1));
  });
}

cusolverStatus_t cusolverDnXgesvd(Handle, Parameters, signed char of_u, signed char of_vt, Int m,
                                  Int n, Type type, void* a, Int lda, Type real, void* s, Type,
                                  void* u, Int ldu, Type, void* vt, Int ldvt, Type, void* space,
                                  size_t bytes, void*, size_t, int* info) {
  return solver_call([&] {
    require(m >= n, "gesvd takes no wide matrix");
    Work work(m + n, space, bytes);
    const auto call = [&](auto... last) {
      fortran(NDX_BY_TYPE(type, gesvd, gesvd), of_u, of_vt, m, n, matrix(type, a, m, n, lda), lda,
              matrix(real, s, n, 1, n),
              of_u == 'N' ? nullptr : matrix(type, u, m, of_u == 'A' ? m : n, ldu), ldu,
              of_vt == 'N' ? nullptr : matrix(type, vt, n, n, ldvt), ldvt, work.main.data(),
              work.size, last...);
    };
    is_complex(type) ? call(work.real.data(), list(info, 1)) : call(list(info, 1));
  });
}

cusolverStatus_t cusolverDnXsyevBatched(Handle, Parameters, cusolverEigMode_t job,
                                        cublasFillMode_t uplo, Int n, Type type, void* a, Int lda,
                                        Type real, void* w, Type, void* space, size_t bytes, void*,
                                        size_t, int* infos, Int count) {
  return solver_call([&] {
    Work work(n, space, bytes);
    for (Int i = 0; i < count; ++i) {
      const auto call = [&](auto... last) {
        fortran(NDX_BY_TYPE(type, syev, heev), job, uplo, n,
                matrix(type, static_cast<char*>(a) + i * n * lda * bytes_of(type), n, n, lda), lda,
                matrix(real, static_cast<char*>(w) + i * n * bytes_of(real), n, 1, n),
                work.main.data(), work.size, last...);
      };
      is_complex(type) ? call(work.real.data(), list(infos + i, 1)) : call(list(infos + i, 1));
    }
  });
}

cusolverStatus_t cusolverDnXsyevd(Handle handle, Parameters parameters, cusolverEigMode_t job,
                                  cublasFillMode_t uplo, Int n, Type type, void* a, Int lda,
                                  Type real, void* w, Type, void* space, size_t bytes, void*,
                                  size_t, int* info) {
  return cusolverDnXsyevBatched(handle, parameters, job, uplo, n, type, a, lda, real, w, type,
                                space, bytes, nullptr, 0, info, 1);
}

cusolverStatus_t cusolverDnXgeev(Handle, Parameters, cusolverEigMode_t left,
                                 cusolverEigMode_t right, Int n, Type type, void* a, Int lda,
                                 Type complex, void* w, Type, void*, Int, Type, void* vectors,
                                 Int ldv, Type, void* space, size_t bytes, void*, size_t,
                                 int* info) {
  return solver_call([&] {
    require(left == CUSOLVER_EIG_MODE_NOVECTOR && is_complex(complex),
            "geev gives complex values and right vectors");
    Work work(n, space, bytes);
    void* const given = matrix(type, a, n, n, lda);
    void* const v = right == CUSOLVER_EIG_MODE_VECTOR ? matrix(type, vectors, n, n, ldv) : nullptr;
    auto* const values = static_cast<char*>(matrix(complex, w, n, 1, n));
    const Routine routine = NDX_BY_TYPE(type, geev, geev);
    if (is_complex(type))
      return fortran(routine, left, right, n, given, lda, values, v, 1, v, ldv, work.main.data(),
                     work.size, work.real.data(), list(info, 1));
    const Word part = bytes_of(type);
    auto* const parts = reinterpret_cast<char*>(work.real.data());
    fortran(routine, left, right, n, given, lda, parts, parts + n * part, v, 1, v, ldv,
            work.main.data(), work.size, list(info, 1));
    for (Int i = 0; i < 2 * n; ++i)
      std::memcpy(values + i * part, parts + (i / 2 + i % 2 * n) * part, part);
  });
}

#define NDX_TYPED(L, l, T, R, type, orgqr, ormqr, sy)                                              \
  cusolverStatus_t cusolverDn##L##potrfBatched(Handle, cublasFillMode_t uplo, int n, T* a[],       \
                                               int lda, int* infos, int count) {                   \
    return solver_call([&] {                                                                       \
      for (Int i = 0; i < count; ++i) cholesky(type, uplo, n, list(a, count)[i], lda, infos + i);  \
    });                                                                                            \
  }                                                                                                \
  cusolverStatus_t cusolverDn##L##orgqr##_bufferSize(Handle, int, int, int, const T*, int,         \
                                                     const T*, int* size) {                        \
    return solver_call([&] { *size = asked_size; });                                               \
  }                                                                                                \
  cusolverStatus_t cusolverDn##L##orgqr(Handle, int m, int n, int k, T* a, int lda, const T* tau,  \
                                        T* space, int size, int* info) {                           \
    return solver_call([&] {                                                                       \
      Work work(n, space, size * sizeof(T));                                                       \
      fortran(l##orgqr##_, m, n, k, matrix(type, a, m, n, lda), lda, list(tau, k),                 \
              work.main.data(), work.size, list(info, 1));                                         \
    });                                                                                            \
  }                                                                                                \
  cusolverStatus_t cusolverDn##L##ormqr##_bufferSize(Handle, cublasSideMode_t, cublasOperation_t,  \
                                                     int, int, int, const T*, int, const T*,       \
                                                     const T*, int, int* size) {                   \
    return solver_call([&] { *size = asked_size; });                                               \
  }                                                                                                \
  cusolverStatus_t cusolverDn##L##ormqr(Handle, cublasSideMode_t side, cublasOperation_t op,       \
                                        int m, int n, int k, const T* a, int lda, const T* tau,    \
                                        T* c, int ldc, T* space, int size, int* info) {            \
    return solver_call([&] {                                                                       \
      Work work(m + n, space, size * sizeof(T));                                                   \
      fortran(l##ormqr##_, side, op, m, n, k,                                                      \
              matrix(type, a, side == CUBLAS_SIDE_LEFT ? m : n, k, lda), lda, list(tau, k),        \
              matrix(type, c, m, n, ldc), ldc, work.main.data(), work.size, list(info, 1));        \
    });                                                                                            \
  }                                                                                                \
  cusolverStatus_t cusolverDn##L##sy##gvd_bufferSize(Handle, cusolverEigType_t, cusolverEigMode_t, \
                                                     cublasFillMode_t, int, const T*, int,         \
                                                     const T*, int, const R*, int* size) {         \
    return solver_call([&] { *size = asked_size; });                                               \
  }                                                                                                \
  cusolverStatus_t cusolverDn##L##sy##gvd(                                                         \
      Handle, cusolverEigType_t problem, cusolverEigMode_t job, cublasFillMode_t uplo, int n,      \
      T* a, int lda, T* b, int ldb, R* w, T* space, int size, int* info) {                         \
    return solver_call([&] {                                                                       \
      Work work(n, space, size * sizeof(T));                                                       \
      const auto call = [&](auto... last) {                                                        \
        fortran(l##sy##gv_, static_cast<int>(problem), job, uplo, n, matrix(type, a, n, n, lda),   \
                lda, matrix(type, b, n, n, ldb), ldb, list(w, n), work.main.data(), work.size,     \
                last...);                                                                          \
      };                                                                                           \
      is_complex(type) ? call(work.real.data(), list(info, 1)) : call(list(info, 1));              \
    });                                                                                            \
  }
NDX_REAL_TYPES(NDX_TYPED, orgqr, ormqr, sy)
NDX_COMPLEX_TYPES(NDX_TYPED, ungqr, unmqr, he)
