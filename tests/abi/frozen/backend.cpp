// A backend of ABI 1.0, built without today's headers. It must load in every 1.x. Never edit this.
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "abi_1_0.hpp"

namespace abi_1_0 {
namespace {

Status dot(void*, const void* arguments, Outcome*) {
  Dot<double> p;
  std::memcpy(&p, arguments, sizeof p);
  if (p.incx < 0 || p.incy < 0) return Status::declined;
  *p.result = {};
  for (Int i = 0; i < p.n; ++i) p.result->real += p.x[i * p.incx] * p.y[i * p.incy];
  return Status::done;
}

Status gemm(void*, const void* arguments, Outcome*) {
  Gemm<double> p;
  std::memcpy(&p, arguments, sizeof p);
  if (p.trans_a != Transpose::none || p.trans_b != Transpose::none) return Status::declined;
  for (Int j = 0; j < p.n; ++j) {
    for (Int i = 0; i < p.m; ++i) {
      double sum = 0;
      for (Int l = 0; l < p.k; ++l) sum += p.a[i + l * p.lda] * p.b[l + j * p.ldb];
      double& c = p.c[i + j * p.ldc];
      c = p.alpha.real * sum + (p.beta.real == 0 ? 0 : p.beta.real * c);
    }
  }
  return Status::done;
}

Status getrf(void*, const void* arguments, Outcome* outcome) {
  Getrf<double> p;
  std::memcpy(&p, arguments, sizeof p);
  const auto a = [&](Int i, Int j) -> double& { return p.a[i + j * p.lda]; };
  for (Int d = 0; d < p.m && d < p.n; ++d) {
    Int& pivot = p.pivots[d] = d;
    for (Int i = d; i < p.m; ++i) pivot = std::abs(a(i, d)) > std::abs(a(pivot, d)) ? i : pivot;
    for (Int j = 0; j < p.n; ++j) std::swap(a(d, j), a(pivot, j));
    if (a(d, d) == 0 && outcome->info == 0) outcome->info = d + 1;
    for (Int i = d + 1; i < p.m && a(d, d) != 0; ++i) {
      a(i, d) /= a(d, d);
      for (Int j = d + 1; j < p.n; ++j) a(i, j) -= a(i, d) * a(d, j);
    }
  }
  return Status::done;
}

constexpr Factory factory = {
    sizeof factory,
    nullptr,
    [](void*, Int bytes) { return std::aligned_alloc(64, (bytes + 63) / 64 * 64); },
    [](void*, void* memory, Int) { std::free(memory); },
    nullptr,
    [](void*, void* to, const void* from, Int bytes) { std::memcpy(to, from, bytes); }};

Int threads = 0;

constexpr Backend entry = {
    {sizeof entry, 1, 0},
    [](const Setup* setup, void** instance, Outcome* outcome) {
      *instance = nullptr;
      if (setup->option_count == 0) return Status::done;
      std::strncat(outcome->message, setup->options[0].value, sizeof outcome->message - 1);
      return Status::failed;
    },
    [](void*, Routine routine, ScalarType type) -> RoutineFunction {
      if (type != ScalarType::float64) return nullptr;
      if (routine == Routine::dot) return dot;
      if (routine == Routine::gemm) return gemm;
      return routine == Routine::getrf ? getrf : nullptr;
    },
    [](void*, const char* name, std::uint32_t version) -> const void* {
      return std::strcmp(name, "ndx.factory") == 0 && version == 1 ? &factory : nullptr;
    },
    [](void*, Description* description) {
      description->version = "frozen at 1.0";
      description->largest_size = 12345;
      description->threads = threads;
    },
    [](void*, Routine, ScalarType) -> const char* { return nullptr; },
    [](void*, Int count) { threads = count; }};

}  // namespace
}  // namespace abi_1_0

extern "C" __attribute__((visibility("default"))) const abi_1_0::Backend* ndx_backend_entry() {
  return &abi_1_0::entry;
}
