#include "linalg/solver.hpp"

#include <vector>

#include "launch/launch.hpp"
#include "linalg/matrices.hpp"
#include "linalg/vendor.hpp"
#include "primitives/elements.hpp"

namespace ndx::cuda {
namespace {

/// What cuSOLVER's calls for one batch need beside their matrices.
class Workspace {
public:
  Workspace(Gpu& gpu, const Tensor& matrices)
      : gpu_(gpu), infos_(gpu, DType::int32, {batch_size(matrices)}) {
    clear(gpu, infos_);
  }
  Workspace(const Workspace&) = delete;
  /// The stream may still use the host's part.
  ~Workspace() {
    if (!on_host_.empty()) NDX_CUDA(cuStreamSynchronize).unchecked(gpu_.stream.handle());
  }

  Int count() const { return infos_.size(); }
  const Tensor& infos() const { return infos_; }
  Address info(Int i) const { return item(infos_, i, 0); }

  /// After a query has set the sizes.
  void allocate(DType dtype = DType::uint8) {
    on_gpu_ = {};
    on_gpu_ = Tensor(gpu_, dtype, {std::max<Int>({static_cast<Int>(gpu_bytes), elements, 1})});
    on_host_.resize(host_bytes);
  }
  Address on_gpu() const { return {on_gpu_.data}; }
  void* on_host() { return on_host_.data(); }

  std::size_t gpu_bytes = 0, host_bytes = 0;
  int elements = 0;  // as the older functions count

private:
  Gpu& gpu_;
  Tensor infos_, on_gpu_;
  std::vector<std::byte> on_host_;
};

/// Calls a function of cuSOLVER's generic kind for each matrix. `with_arguments(i, call)` passes
/// the leading ones for matrix i to `call`, which are the same for the query.
template <class Query, class Solve, class WithArguments>
void solve_each(Gpu& gpu, Workspace& space, Query query, Solve solve,
                WithArguments with_arguments) {
  with_arguments(0, [&](auto... leading) {
    query(gpu.cusolver(), gpu.cusolver_parameters(), leading..., &space.gpu_bytes,
          &space.host_bytes);
  });
  space.allocate();
  for (Int i = 0; i < space.count(); ++i) {
    with_arguments(i, [&](auto... leading) {
      solve(gpu.cusolver(), gpu.cusolver_parameters(), leading..., space.on_gpu(), space.gpu_bytes,
            space.on_host(), space.host_bytes, space.info(i));
    });
  }
}

/// The same for one of the older kind, which has a function for each dtype.
template <class Query, class Solve, class WithArguments>
void solve_each_typed(Gpu& gpu, const Tensor& a, Query query, Solve solve,
                      WithArguments with_arguments) {
  Workspace space(gpu, a);
  with_arguments(0, [&](auto... leading) { query(gpu.cusolver(), leading..., &space.elements); });
  space.allocate(a.dtype);
  for (Int i = 0; i < space.count(); ++i) {
    with_arguments(i, [&](auto... leading) {
      solve(gpu.cusolver(), leading..., space.on_gpu(), space.elements, space.info(i));
    });
  }
  require_success(gpu, space.infos());
}

/// cuSOLVER refuses large batches, and may want many times their size as its workspace.
template <class WithArguments>
void syevd_in_batches(Gpu& gpu, Workspace& space, Int n, WithArguments with_arguments) {
  const auto most_bytes =
      static_cast<std::size_t>(std::min(Int{1} << 30, gpu.settings.pool_bytes / 4));
  Int count = std::min<Int>(1 << 14, (1 << 28) / n / n);
  for (Int first = 0; first < space.count(); first += count) {
    with_arguments(first, [&](auto... leading) {
      for (count = std::min(count, space.count() - first);; count /= 2) {
        NDX_CUDA(cusolverDnXsyevBatched_bufferSize)
        (gpu.cusolver(), gpu.cusolver_parameters(), leading..., &space.gpu_bytes, &space.host_bytes,
         count);
        if (count == 1 || space.gpu_bytes <= most_bytes) break;
      }
      space.allocate();
      NDX_CUDA(cusolverDnXsyevBatched)
      (gpu.cusolver(), gpu.cusolver_parameters(), leading..., space.on_gpu(), space.gpu_bytes,
       space.on_host(), space.host_bytes, space.info(first), count);
    });
    if (space.host_bytes > 0) gpu.stream.synchronize();
  }
}

}  // namespace

#define NDX_GENERIC(name) NDX_CUDA(cusolverDnX##name##_bufferSize), NDX_CUDA(cusolverDnX##name)
#define NDX_TYPED(dtype, real_name, complex_name)                                       \
  NDX_CUDA_TYPED(dtype, cusolverDn, real_name##_bufferSize, complex_name##_bufferSize), \
      NDX_CUDA_TYPED(dtype, cusolverDn, real_name, complex_name)

bool is_batched(const Tensor& matrices) {
  const Int n = matrices.length(-1);
  return n == matrices.length(-2) && n <= 512 && batch_size(matrices) > 1 + n / 64;
}

void trsm(Gpu& gpu, const TriangularSystem& system, const Tensor& a, const Tensor& b) {
  const Int count = batch_size(b), m = b.length(-2), n = b.length(-1), order = a.length(-1);
  const Factor alpha(system.alpha, b.dtype);
  const auto call = [&](auto solve, auto... rest) {
    solve(gpu.cublas(), vendor(system.side), vendor(system.uplo), vendor(system.transpose),
          vendor(system.diagonal), m, n, alpha.address(), rest...);
  };
  if (count > 1 + order / 64 && order <= 512) {
    const Tensor of_a = item_addresses(gpu, a, batch_shape(b)),
                 of_b = item_addresses(gpu, b, batch_shape(b));
    return call(NDX_CUBLAS(b.dtype, trsmBatched_64), Address{of_a.data}, order, Address{of_b.data},
                m, count);
  }
  const Tensor each = a.broadcast_to(batch_shape(b, {order, order}));
  for (Int i = 0; i < count; ++i)
    call(NDX_CUBLAS(b.dtype, trsm_64), item(each, i), order, item(b, i), m);
}

Tensor getrf(Gpu& gpu, const Tensor& a) {
  const Int m = a.length(-2), n = a.length(-1);
  Tensor pivots(gpu, is_batched(a) ? DType::int32 : DType::int64, batch_shape(a, {std::min(m, n)}));
  Workspace space(gpu, a);
  if (is_batched(a)) {
    const Tensor addresses = item_addresses(gpu, a, batch_shape(a));
    NDX_CUBLAS(a.dtype, getrfBatched)
    (gpu.cublas(), narrow(n), Address{addresses.data}, narrow(n), Address{pivots.data},
     space.info(0), narrow(space.count()));
  } else {
    const cudaDataType type = vendor_type(a.dtype);
    NDX_CUDA(cusolverDnXgetrf_bufferSize)
    (gpu.cusolver(), gpu.cusolver_parameters(), m, n, type, a.data, m, type, &space.gpu_bytes,
     &space.host_bytes);
    space.allocate();
    for (Int i = 0; i < space.count(); ++i) {
      NDX_CUDA(cusolverDnXgetrf)
      (gpu.cusolver(), gpu.cusolver_parameters(), m, n, type, item(a, i), m, item(pivots, i, 1),
       type, space.on_gpu(), space.gpu_bytes, space.on_host(), space.host_bytes, space.info(i));
    }
  }
  require_ordinary_pivots(gpu, a);
  return pivots;
}

void potrf(Gpu& gpu, abi::Uplo uplo, const Tensor& a) {
  const Int n = a.length(-1);
  const cudaDataType type = vendor_type(a.dtype);
  Workspace space(gpu, a);
  if (is_batched(a)) {
    const Tensor addresses = item_addresses(gpu, a, batch_shape(a));
    NDX_CUDA_TYPED(a.dtype, cusolverDn, potrfBatched, potrfBatched)
    (gpu.cusolver(), vendor(uplo), narrow(n), Address{addresses.data}, narrow(n), space.info(0),
     narrow(space.count()));
  } else {
    solve_each(gpu, space, NDX_GENERIC(potrf),
               [&](Int i, auto call) { call(vendor(uplo), n, type, item(a, i), n, type); });
  }
  require_success(gpu, space.infos());
  require_ordinary_pivots(gpu, a);
}

Tensor geqrf(Gpu& gpu, const Tensor& a) {
  const Int m = a.length(-2), n = a.length(-1);
  const cudaDataType type = vendor_type(a.dtype);
  Tensor tau(gpu, a.dtype, batch_shape(a, {std::min(m, n)}));
  Workspace space(gpu, a);
  solve_each(gpu, space, NDX_GENERIC(geqrf), [&](Int i, auto call) {
    call(m, n, type, item(a, i), m, type, item(tau, i, 1), type);
  });
  return tau;
}

void orgqr(Gpu& gpu, const Tensor& a, const Tensor& tau) {
  narrow(a.length(-2) * a.length(-1));
  const int m = narrow(a.length(-2)), n = narrow(a.length(-1)), k = narrow(tau.length(-1));
  solve_each_typed(gpu, a, NDX_TYPED(a.dtype, orgqr, ungqr),
                   [&](Int i, auto call) { call(m, n, k, item(a, i), m, item(tau, i, 1)); });
}

void ormqr(Gpu& gpu, abi::Side side, abi::Transpose transpose, const Tensor& a, const Tensor& tau,
           const Tensor& c) {
  narrow(std::max(a.size(), c.size()));
  const int m = narrow(c.length(0));
  const cublasOperation_t op = transpose == abi::Transpose::none ? CUBLAS_OP_N
                               : is_complex(a.dtype)             ? CUBLAS_OP_C
                                                                 : CUBLAS_OP_T;
  solve_each_typed(gpu, a, NDX_TYPED(a.dtype, ormqr, unmqr), [&](Int, auto call) {
    call(vendor(side), op, m, narrow(c.length(1)), narrow(tau.size()), Address{a.data},
         narrow(a.length(0)), Address{tau.data}, Address{c.data}, m);
  });
}

SingularFactors gesvd(Gpu& gpu, abi::SvdJob of_u, abi::SvdJob of_vt, const Tensor& given) {
  using abi::SvdJob;
  const Int m = given.length(-2), n = given.length(-1);
  if (m < n) {  // which cuSOLVER refuses
    const SingularFactors turned = gesvd(gpu, of_vt, of_u, given.transposed());
    return {turned.s, of_u == SvdJob::none ? Tensor() : turned.vt.transposed(),
            of_vt == SvdJob::none ? Tensor() : turned.u.transposed()};
  }
  const Tensor a = packed(gpu, given);
  SingularFactors factors;
  factors.s = Tensor(gpu, real_dtype(a.dtype), batch_shape(a, {n}));
  if (of_u != SvdJob::none)
    factors.u = new_matrices(gpu, a.dtype, batch_shape(a, {m, of_u == SvdJob::full ? m : n}));
  if (of_vt != SvdJob::none) factors.vt = new_matrices(gpu, a.dtype, batch_shape(a, {n, n}));
  const cudaDataType type = vendor_type(a.dtype);
  Workspace space(gpu, a);
  solve_each(gpu, space, NDX_GENERIC(gesvd), [&](Int i, auto call) {
    call(static_cast<signed char>(of_u), static_cast<signed char>(of_vt), m, n, type, item(a, i), m,
         vendor_type(factors.s.dtype), item(factors.s, i, 1), type, item(factors.u, i), m, type,
         item(factors.vt, i), n, type);
  });
  require_success(gpu, space.infos());
  return factors;
}

Tensor syevd(Gpu& gpu, abi::EigenJob job, const Tensor& a) {
  const Int n = a.length(-1);
  Tensor values(gpu, real_dtype(a.dtype), batch_shape(a, {n}));
  const cudaDataType type = vendor_type(a.dtype);
  const auto with_arguments = [&](Int i, auto call) {
    call(vendor(job), CUBLAS_FILL_MODE_UPPER, n, type, item(a, i), n, vendor_type(values.dtype),
         item(values, i, 1), type);
  };
  Workspace space(gpu, a);
  is_batched(a) ? syevd_in_batches(gpu, space, n, with_arguments)
                : solve_each(gpu, space, NDX_GENERIC(syevd), with_arguments);
  require_success(gpu, space.infos());
  return values;
}

Tensor sygvd(Gpu& gpu, Int problem, abi::EigenJob job, abi::Uplo uplo, const Tensor& a,
             const Tensor& b) {
  narrow(4 * a.size());  // as the workspace is counted
  const int n = narrow(a.length(0));
  Tensor values(gpu, real_dtype(a.dtype), {n});
  solve_each_typed(gpu, a, NDX_TYPED(a.dtype, sygvd, hegvd), [&](Int, auto call) {
    call(static_cast<cusolverEigType_t>(problem), vendor(job), vendor(uplo), n, Address{a.data}, n,
         Address{b.data}, n, Address{values.data});
  });
  return values;
}

Eigenpairs geev(Gpu& gpu, abi::EigenJob job, const Tensor& a) {
  const Int n = a.length(-1);
  const DType real = real_dtype(a.dtype),
              complex = real == DType::float32 ? DType::complex64 : DType::complex128;
  const Tensor values(gpu, complex, batch_shape(a, {n}));
  const Tensor vectors =
      job == abi::EigenJob::vectors ? new_matrices(gpu, a.dtype, a.shape) : Tensor();
  const cudaDataType type = vendor_type(a.dtype);
  Workspace space(gpu, a);
  solve_each(gpu, space, NDX_GENERIC(geev), [&](Int i, auto call) {
    call(CUSOLVER_EIG_MODE_NOVECTOR, vendor(job), n, type, item(a, i), n, vendor_type(complex),
         item(values, i, 1), type, nullptr, n, type, item(vectors, i), n, type);
  });
  require_success(gpu, space.infos());
  if (job != abi::EigenJob::vectors || a.dtype == complex) return {values, vectors};
  const Tensor joined = new_matrices(gpu, complex, a.shape);
  Launch(gpu, "matrices", "JoinEigenvectors")
      .of(real)
      .with(vectors, values, joined, a.size(), n)
      .in_threads(a.size());
  return {values, joined};
}

#undef NDX_GENERIC
#undef NDX_TYPED

}  // namespace ndx::cuda
