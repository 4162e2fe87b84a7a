#include "tool/timing/bench_workload.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/linalg.hpp"
#include "ndx/testing.hpp"
#include "runtime/call.hpp"

namespace ndx::cli::tuning {
namespace {

constexpr double shortest_timing = 1e-4;

// BLAS sees an array in C order as its transpose.
NDArray random_matrix(Index rows, Index columns, DType dtype, std::uint64_t seed = 1) {
  return testing::seeded_values({columns, rows}, seed, dtype);
}

/// Well conditioned, as are its triangles. With `is_reversed`, LU must exchange its rows.
NDArray dominant_matrix(Index rows, Index columns, DType dtype, bool is_reversed = false) {
  NDArray a = random_matrix(rows, columns, dtype) / (rows + columns);
  for (Index i = 0; i < std::min(rows, columns); ++i) a(i, is_reversed ? rows - 1 - i : i) = 2;
  return a;
}

}  // namespace

std::string Subject::name() const { return text(abi::name_of(routine), ' ', abi::name_of(type)); }

Workload::Workload(Subject subject, const CallSizes& sizes) {
  const DType dtype = subject.dtype();
  const Index m = sizes[0], n = sizes[1], k = sizes[2], small = std::min(m, n);
  is_single_ = real_dtype(dtype) == DType::float32;
  constexpr abi::Number one{1, 0}, zero{0, 0};
  constexpr auto as_is = abi::Transpose::none;
  constexpr auto lower = abi::Uplo::lower;

  std::vector<NDArray> kept;
  const auto keep = [&](const NDArray& array) { return bytes_of(kept.emplace_back(array)); };
  const auto output = [&](const NDArray& start) {
    original_ = start;
    answer_ = output_ = start.copy();
    return bytes_of(output_);
  };
  const auto values = [&](Index count) {
    answer_ = zeros({count}, real_dtype(dtype));
    return bytes_of(answer_);
  };
  const auto use = [&](bool destroys, auto... arguments) {
    run_ = [this, kept, subject, dtype, destroys, arguments...](Backend backend) {
      if (destroys) restore();
      (runtime::call(backend, subject.routine, dtype, &arguments), ...);
    };
  };

  using enum abi::Routine;
  switch (subject.routine) {
    case dot:
      use(false,
          abi::Dot<>{n, keep(random_matrix(n, 1, dtype)), 1, keep(random_matrix(n, 1, dtype)), 1,
                     reinterpret_cast<abi::Number*>(output(zeros({2})))});
      break;
    case axpy:
      use(false, abi::Axpy<>{n, one, keep(random_matrix(n, 1, dtype)), 1,
                             output(random_matrix(n, 1, dtype, 2)), 1});
      break;
    case gemv: {
      // A route serves both A x and its transpose, whose speeds differ, so this is one of each.
      const void* a = keep(random_matrix(m, n, dtype));
      const void* x = keep(random_matrix(std::max(m, n), 1, dtype, 2));
      std::byte* y = output(zeros({m + n}, dtype));
      use(false, abi::Gemv<>{as_is, m, n, one, a, m, x, 1, zero, y, 1},
          abi::Gemv<>{abi::Transpose::transpose, m, n, one, a, m, x, 1, zero,
                      y + m * itemsize(dtype), 1});
      break;
    }
    case gemm:
      use(false, abi::Gemm<>{as_is, as_is, m, n, k, one, keep(random_matrix(m, k, dtype)), m,
                             keep(random_matrix(k, n, dtype, 2)), k, zero,
                             output(zeros({n, m}, dtype)), m});
      break;
    case syrk:
      use(false, abi::Syrk<>{lower, as_is, n, k, one, keep(random_matrix(n, k, dtype)), n, zero,
                             output(zeros({n, n}, dtype)), n});
      break;
    case trsm:
      use(true, abi::Trmm<>{abi::Side::left, lower, as_is, abi::Diagonal::non_unit, m, n, one,
                            keep(dominant_matrix(m, m, dtype)), m,
                            output(random_matrix(m, n, dtype)), m});
      break;
    case getrf:
      use(true, abi::Getrf<>{m, n, output(dominant_matrix(m, n, dtype, true)), m,
                             reinterpret_cast<abi::Int*>(keep(zeros({small}, DType::int64)))});
      break;
    case potrf: use(true, abi::Potrf<>{lower, n, output(dominant_matrix(n, n, dtype)), n}); break;
    case geqrf:
      use(true,
          abi::Geqrf<>{m, n, output(dominant_matrix(m, n, dtype)), m, keep(zeros({small}, dtype))});
      break;
    case gesdd:
      use(true, abi::Gesdd<>{abi::SvdJob::thin, m, n, output(random_matrix(m, n, dtype)), m,
                             values(small), keep(zeros({small, m}, dtype)), m,
                             keep(zeros({n, small}, dtype)), small});
      break;
    case syevd:
    case heevd:
      use(true, abi::Syevd<>{abi::EigenJob::vectors, lower, n, output(random_matrix(n, n, dtype)),
                             n, values(n)});
      break;
    default: fail<ValueError>(subject.name(), "it cannot be timed; choose another routine");
  }
}

void Workload::restore() const {
  std::memcpy(bytes_of(output_), bytes_of(original_), output_.size() * itemsize(output_.dtype()));
}

bool Workload::agree(Backend first, Backend second) const {
  const auto answer_of = [&](Backend backend) {
    answer_.assign(zeros({}, answer_.dtype()));
    restore();
    run(backend);
    return answer_.copy();
  };
  const NDArray expected = answer_of(first);
  const auto error = linalg::norm(answer_of(second) - expected).item<double>();
  // Wide enough for a plain sum of a million terms. `ndx conform` is the strict test.
  return error <= (is_single_ ? 1e-2 : 1e-9) * linalg::norm(expected).item<double>();
}

double Workload::seconds(Backend backend, Index& calls) const {
  // The first call of all may set the backend up, and others find its data out of the cache.
  if (calls != 1) run(backend);
  const bool is_first = calls == 0;
  for (calls = std::max<Index>(calls, 1);; calls *= 2) {
    const auto start = std::chrono::steady_clock::now();
    for (Index i = 0; i < calls; ++i) run(backend);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    const double wanted = calls == 1 ? 10 * shortest_timing : shortest_timing;
    if (!is_first || time.count() >= wanted) return time.count() / static_cast<double>(calls);
  }
}

}  // namespace ndx::cli::tuning
