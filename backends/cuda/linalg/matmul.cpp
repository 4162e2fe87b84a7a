#include "linalg/matmul.hpp"

#include "kernels/families/matrices.hpp"
#include "launch/launch.hpp"
#include "linalg/matrices.hpp"
#include "linalg/vendor.hpp"
#include "primitives/elements.hpp"
#include "primitives/reduce.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

bool is_single(DType dtype) { return real_dtype(dtype) == DType::float32; }

/// For products that use each element only a few times, whose speed is that of the memory.
void multiply_by_reducing(Gpu& gpu, const Tensor& a, const Tensor& b, const Tensor& c) {
  const bool is_half = c.dtype == DType::float16 || c.dtype == DType::bfloat16;
  Expression terms;
  terms.apply(Operation::multiply, is_half ? DType::float32 : c.dtype,
              {terms.input(a.with_axis(-2)), terms.input(b.transposed().with_axis(-3))});
  reduce(gpu, c.dtype == DType::boolean ? abi::Reduction::max : abi::Reduction::sum, terms,
         AxisSet{1} << c.rank(), c.with_axis(-1));
}

/// Through the matrices of A, B and C.
Axes batch_axes(const Tensor& a, const Tensor& b, const Tensor& c) {
  const Tensor arrays[] = {a, b, c};
  return {c.shape, arrays, (AxisSet{1} << (c.rank() - 2)) - 1};
}

void multiply_wholes(Gpu& gpu, const Tensor& a, const Tensor& b, const Tensor& c) {
  constexpr Int side = kernels::product_tile;
  const Int m = c.length(-2), n = c.length(-1);
  Axes tiles(5);
  tiles.add({divide_up(n, side), {0, side * b.stride(-1), side * c.stride(-1), 0, side}});
  tiles.add({divide_up(m, side), {side * a.stride(-2), 0, side * c.stride(-2), side, 0}});
  for (Axis axis : batch_axes(a, b, c).list) {
    axis.strides.resize(tiles.count);
    tiles.add(axis);
  }
  Launch(gpu, "matrices", "WholeProduct")
      .of(c.dtype, tiles.merge())
      .with(a, b, c, tiles, m, n, a.length(-1), a.stride(-2), a.stride(-1), b.stride(-2),
            b.stride(-1), c.stride(-2), c.stride(-1))
      .in_blocks(tiles.size());
}

bool is_column_major(const Tensor& x) { return x.stride(-2) == 1 && x.stride(-1) >= x.length(-2); }

bool suits_cublas(const Tensor& x) {
  return (is_column_major(x) || is_column_major(x.transposed())) &&
         x.is_aligned(itemsize(x.dtype)) &&
         std::none_of(x.strides.begin(), x.strides.end(), [](Int stride) { return stride < 0; });
}

/// All three suit cuBLAS, and C is column-major.
void multiply_by_cublas(Gpu& gpu, const Tensor& a, const Tensor& b, const Tensor& c,
                        bool allows_tf32) {
  // Matrices of B and C that stand side by side and share their A are one product.
  Axes batch = batch_axes(a, b, c).sort_by(2);
  batch.list.insert(batch.list.begin(), {c.length(-1), {0, b.stride(-1), c.stride(-1)}});
  const Int n = is_column_major(b) ? batch.merge().list[0].size : c.length(-1);
  batch.list.erase(batch.list.begin());
  batch.merge();
  // cuBLAS takes the longest axis of the batch, and the host goes through the others.
  const auto longest = std::max_element(batch.list.begin(), batch.list.end(),
                                        [](auto& x, auto& y) { return x.size < y.size; });
  const Axis inner = *longest;
  batch.list.erase(longest);
  const auto op = [](const Tensor& x) {
    return is_column_major(x) ? abi::Transpose::none : abi::Transpose::transpose;
  };
  const auto leading = [](const Tensor& x) { return x.stride(is_column_major(x) ? -1 : -2); };
  const Int k = a.length(-1), run = is_single(c.dtype) ? most_single_terms : k,
            unit = itemsize(c.dtype);
  for (Int i = 0; i < batch.size(); ++i) {
    Int offsets[3] = {}, rest = i;
    for (const Axis& axis : batch.list) {
      for (const int array : {0, 1, 2}) offsets[array] += rest % axis.size * axis.strides[array];
      rest /= axis.size;
    }
    for (Int first = 0; first < k; first += run) {
      gemm(gpu, c.dtype,
           {op(a),
            op(b),
            c.length(-2),
            n,
            std::min(run, k - first),
            {1, 0},
            a.data + (offsets[0] + first * a.stride(-1)) * unit,
            leading(a),
            inner.strides[0],
            b.data + (offsets[1] + first * b.stride(-2)) * unit,
            leading(b),
            inner.strides[1],
            {first > 0 ? 1.0 : 0.0, 0},
            c.data + offsets[2] * unit,
            leading(c),
            inner.strides[2],
            inner.size},
           allows_tf32);
    }
  }
}

}  // namespace

void gemm(Gpu& gpu, DType dtype, const abi::GemmBatched<>& p, bool allows_tf32) {
  const cudaDataType type = vendor_type(dtype);
  const cublasComputeType_t precision = real_dtype(dtype) == DType::float64 ? CUBLAS_COMPUTE_64F
                                        : is_single(dtype) && allows_tf32
                                            ? CUBLAS_COMPUTE_32F_FAST_TF32
                                            : CUBLAS_COMPUTE_32F;
  NDX_CUDA(cublasGemmStridedBatchedEx_64)
  (gpu.cublas(), vendor(p.trans_a), vendor(p.trans_b), p.m, p.n, p.k,
   Factor(p.alpha, dtype).address(), p.a, type, p.lda, p.stride_a, p.b, type, p.ldb, p.stride_b,
   Factor(p.beta, dtype).address(), p.c, type, p.ldc, p.stride_c, p.batch, precision,
   CUBLAS_GEMM_DEFAULT);
}

void matmul(Gpu& gpu, const Tensor& a, const Tensor& b, const Tensor& c, bool allows_tf32) {
  const Int m = c.length(-2), n = c.length(-1), k = a.length(-1);
  if (c.size() == 0 || k == 0) return clear(gpu, c);
  const bool is_whole = c.dtype <= DType::uint64;
  if (std::min({m, n, k}) == 1 || (m * n <= 64 && (is_whole || k <= 4 || k > most_single_terms)) ||
      (is_single(c.dtype) && k > most_single_terms * most_single_terms)) {
    return multiply_by_reducing(gpu, a, b, c);
  }
  if (is_whole) return multiply_wholes(gpu, a, b, c);
  const Tensor left = suits_cublas(a) ? a : packed(gpu, a),
               right = suits_cublas(b) ? b : packed(gpu, b);
  const Tensor result = suits_cublas(c) ? c : Tensor(gpu, c.dtype, c.shape);
  if (is_column_major(result)) {
    multiply_by_cublas(gpu, left, right, result, allows_tf32);
  } else {
    multiply_by_cublas(gpu, right.transposed(), left.transposed(), result.transposed(),
                       allows_tf32);
  }
  if (result.data != c.data) copy(gpu, result, c);
}

void run(Gpu& gpu, const abi::Matmul&, Tensors inputs, Tensors outputs) {
  Tensor a = inputs[0], b = inputs[1], c = outputs[0];
  if (b.rank() == 1) b = b.with_axis(-1), c = c.with_axis(-1);
  if (a.rank() == 1) a = a.with_axis(-2), c = c.with_axis(-2);
  matmul(gpu, a, b, c, gpu.settings.allows_tf32);
}

}  // namespace ndx::cuda
