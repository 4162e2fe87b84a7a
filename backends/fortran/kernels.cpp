#include "fortran/kernels.hpp"

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace ndx::fortran {
namespace {

enum class Vectors { unknown, sse2, sse4, avx, avx2, avx512 };

/// It runs before the library's constructors have all run.
Vectors processor_vectors() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("sse4.2")) return Vectors::sse2;
  if (!__builtin_cpu_supports("avx")) return Vectors::sse4;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Vectors::avx;
  const bool has_avx512 = __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return has_avx512 ? Vectors::avx512 : Vectors::avx2;
#else
  return Vectors::unknown;
#endif
}

bool is_amd() {
#if defined(__x86_64__)
  return __builtin_cpu_is("amd");
#else
  return false;
#endif
}

/// The vectors that a kernel of either vendor is written for.
Vectors vectors_of(std::string_view kernel) {
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::any_of(names.begin(), names.end(), [&](std::string_view name) {
      return name.size() == kernel.size() &&
             strncasecmp(name.data(), kernel.data(), name.size()) == 0;
    });
  };
  if (is_among({"generic", "katmai", "prescott", "opteron", "opteron_sse3", "opteron(sse3)", "atom",
                "core2", "barcelona", "bobcat", "nano"})) {
    return Vectors::sse2;
  }
  if (is_among({"penryn", "dunnington", "nehalem"})) return Vectors::sse4;
  if (is_among({"sandybridge", "bulldozer", "piledriver", "steamroller"})) return Vectors::avx;
  if (is_among({"haswell", "excavator", "zen", "zen2", "zen3"})) return Vectors::avx2;
  return Vectors::unknown;  // the widest, and those that came after them
}

bool is_weaker_than_processor(std::string_view kernel) {
  return vectors_of(kernel) != Vectors::unknown && vectors_of(kernel) < processor_vectors();
}

}  // namespace

const char* best_openblas_kernel() {
  switch (processor_vectors()) {
    case Vectors::avx512: return "SkylakeX";
    case Vectors::avx2: return is_amd() ? "Zen" : "Haswell";
    case Vectors::avx: return "Sandybridge";
    case Vectors::sse4: return "Nehalem";
    default: return "";
  }
}

const char* best_blis_kernel() {
  switch (processor_vectors()) {
    case Vectors::avx512: return "skx";
    case Vectors::avx2: return "haswell";
    case Vectors::avx: return "sandybridge";
    case Vectors::sse4: return "penryn";
    default: return "";
  }
}

const char* better_openblas_kernel(std::string_view in_use) {
  return is_weaker_than_processor(in_use) ? best_openblas_kernel() : "";
}

const char* better_blis_kernel(std::string_view in_use) {
  return is_weaker_than_processor(in_use) ? best_blis_kernel() : "";
}

Faults openblas_faults(std::string_view kernel, Int buffer_mebibytes) {
  const Vectors vectors = vectors_of(kernel);
  return {buffer_mebibytes << 20, vectors == Vectors::sse2 || vectors == Vectors::sse4, true};
}

int openblas_thread_limit(const char* configuration) {
  const char* key = "MAX_THREADS=";
  const char* found = std::strstr(configuration, key);
  if (found != nullptr) return std::max(1, std::atoi(found + std::strlen(key)));
  return std::strstr(configuration, "SINGLE_THREADED") != nullptr ? 1 : 64;
}

}  // namespace ndx::fortran
