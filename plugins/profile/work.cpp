#include "work.hpp"

#include <algorithm>

#include "ndx/sdk/plugin.hpp"

namespace ndx::profile {
namespace {

struct Problem {
  Sizes sizes;
  bool from_left = true;
  abi::Int diagonals = 0;  ///< of a general band
};

template <class Arguments>
Problem read(const abi::CallRecord& record) {
  [[maybe_unused]] const auto p = sdk::arguments_of<Arguments>(record);
  Problem call;
  if constexpr (requires { p.m; }) call.sizes.m = p.m;
  if constexpr (requires { p.n; }) call.sizes.n = p.n;
  if constexpr (requires { p.k; }) call.sizes.k = p.k;
  if constexpr (requires { p.nrhs; }) call.sizes.nrhs = p.nrhs;
  if constexpr (requires { p.batch; }) call.sizes.batch = p.batch;
  if constexpr (requires { p.side; }) call.from_left = p.side == abi::Side::left;
  if constexpr (requires { p.kl; }) call.diagonals = p.kl + p.ku + 1;
  return call;
}

double real_operations(abi::Routine routine, const Problem& call) {
  const auto m = static_cast<double>(call.sizes.m);
  const auto n = static_cast<double>(call.sizes.n);
  const auto k = static_cast<double>(call.sizes.k);
  const auto nrhs = static_cast<double>(call.sizes.nrhs);
  const double order = call.from_left ? m : n;  // of the matrix that multiplies
  const double small = std::min(m, n);
  const double lu = small * small * (std::max(m, n) - small / 3);
  using enum abi::Routine;
  // clang-format off
  switch (routine) {
    case scal: case asum: return n;
    case rscal: return n / 2;
    case axpy: case dot: case dotc: case dsdot: case sdsdot: case nrm2: return 2 * n;
    case rot: case rotm: return 6 * n;
    case gemv: case ger: case gerc: return 2 * m * n;
    case gbmv: return 2 * small * static_cast<double>(call.diagonals);
    case symv: case hemv: case spmv: case hpmv: case syr2: case her2: case spr2: case hpr2:
      return 2 * n * n;
    case trmv: case trsv: case tpmv: case tpsv: case syr: case her: case spr: case hpr:
      return n * n;
    case sbmv: case hbmv: return 2 * n * (2 * k + 1);
    case tbmv: case tbsv: return n * (2 * k + 1);
    case gemm: return 2 * m * n * k;
    case gemm_batched: return 2 * m * n * k * static_cast<double>(call.sizes.batch);
    case symm: case hemm: return 2 * m * n * order;
    case syrk: case herk: return n * n * k;
    case syr2k: case her2k: return 2 * n * n * k;
    case trmm: case trsm: return m * n * order;
    case getrf: return lu;
    case geqrf: case geqp3: return 2 * lu;
    case getrs: case potrs: return 2 * n * n * nrhs;
    case trtrs: return n * n * nrhs;
    case getri: return 4 * n * n * n / 3;
    case potri: return 2 * n * n * n / 3;
    case potrf: case trtri: return n * n * n / 3;
    case orgqr: case ungqr: return 4 * m * n * k - 2 * (m + n) * k * k + 4 * k * k * k / 3;
    case ormqr: case unmqr: return 2 * k * (2 * order - k) * (call.from_left ? n : m);
    case gels: return 2 * lu + (4 * m * n - small * small) * nrhs;
    default: return 0;
  }
  // clang-format on
}

}  // namespace

Work work_of(const abi::CallRecord& record) {
  Problem call;
  switch (record.routine) {
#define NDX_X(id, name, Struct, ...) \
  case abi::Routine::name: call = read<abi::Struct<>>(record); break;
    NDX_ROUTINES(NDX_X)
#undef NDX_X
  }
  const bool is_complex = record.type >= abi::ScalarType::complex64;
  return {call.sizes, real_operations(record.routine, call) * (is_complex ? 4 : 1)};
}

}  // namespace ndx::profile
