#include "generic/known_vendors.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <map>
#include <mutex>

#include "fortran/kernels.hpp"
#include "generic/openblas_threads.hpp"

namespace ndx::fortran {
namespace {

template <class T>
T* as(Symbol symbol) {
  return reinterpret_cast<T*>(symbol);
}

/// The word that follows `marker`.
std::string word_after(const std::string& text, const std::string& marker) {
  const std::size_t found = text.find(marker);
  if (found == std::string::npos) return "";
  const std::size_t start = found + marker.size();
  return text.substr(start, text.find(' ', start) - start);
}

/// The OpenMP that the library's own calls reach, if there is one in the process.
std::optional<OpenMp> openmp_of(const SharedLibrary& library) {
  bool is_whole = true;
  const auto bound = [&](const std::string& name) {
    const Symbol symbol = library.binding("omp_" + name);
    is_whole = is_whole && symbol != nullptr;
    return symbol;
  };
  const OpenMp openmp{as<int()>(bound("get_max_threads")),
                      as<void(int)>(bound("set_num_threads")),
                      as<int()>(bound("get_dynamic")),
                      as<void(int)>(bound("set_dynamic")),
                      as<int()>(bound("get_thread_limit")),
                      as<int()>(bound("get_max_active_levels")),
                      as<void(int)>(bound("set_max_active_levels")),
                      as<int()>(bound("in_parallel"))};
  return is_whole ? std::optional(openmp) : std::nullopt;
}

/// One for each copy of OpenBLAS, however many backends are made from it.
OpenBlasThreads& share_threads(const OpenMp& openmp, void (*apply)(int)) {
  static std::mutex mutex;
  static auto* const by_library = new std::map<void (*)(int), OpenBlasThreads>;
  const std::scoped_lock lock(mutex);
  return by_library->try_emplace(apply, openmp, apply).first->second;
}

/// For a count that the library keeps, for the process or for the thread: each call sets its own.
template <class Set>
std::function<void(int, Body)> run_with_count(int (*get)(), Set* set) {
  return [get, set](int threads, Body call) {
    if (get() != threads) set(threads);
    call();
  };
}

/// A function of OpenBLAS's C interface. Where Fortran names end in "_64_", C names end in "64_".
Symbol find_in_c(const SharedLibrary& library, const Decoration& decoration, const char* name) {
  const std::string& suffix = decoration.suffix;
  return library.find(
      Decoration{decoration.prefix, suffix.substr(suffix.starts_with('_') ? 1 : 0)}(name));
}

bool recognise_openblas(const SharedLibrary& library, const Decoration& decoration,
                        VendorControls& controls) {
  const auto find = [&](const char* name) { return find_in_c(library, decoration, name); };
  const auto configuration = as<const char*()>(find("openblas_get_config"));
  const auto core = as<const char*()>(find("openblas_get_corename"));
  const auto threading = as<int()>(find("openblas_get_parallel"));
  const auto get = as<int()>(find("openblas_get_num_threads"));
  const auto set = as<void(int)>(find("openblas_set_num_threads"));
  if (!configuration || !core || !threading || !get || !set) return false;
  controls = {"OpenBLAS",
              word_after(configuration(), "OpenBLAS "),
              core(),
              better_openblas_kernel(core()),
              openblas_thread_limit(configuration()),
              run_with_count(get, set)};
  // A build does not tell the size of its buffers, which is from 32 to 128 MiB.
  controls.faults = openblas_faults(core(), 32);
  controls.bytes_per_thread = 129 << 20;

  constexpr int uses_openmp = 2;
  if (threading() == uses_openmp) controls.openmp = openmp_of(library);
  if (!controls.openmp) return true;
  // Later releases never take more threads than OpenMP offered when they were loaded.
  const auto* at_load = as<const int>(library.find("blas_omp_number_max"));
  if (at_load != nullptr && *at_load > 0) {
    controls.most_threads = std::min(controls.most_threads, *at_load);
  }
  const auto apply = as<void(int)>(find("goto_set_num_threads"));
  OpenBlasThreads& shared = share_threads(*controls.openmp, apply != nullptr ? apply : set);
  controls.run = [&shared](int threads, Body call) { shared.run(threads, call); };
  return true;
}

bool recognise_mkl(const SharedLibrary& library, VendorControls& controls) {
  const auto version = as<void(char*, int)>(library.find("MKL_Get_Version_String"));
  const auto set_for_thread = as<int(int)>(library.find("MKL_Set_Num_Threads_Local"));
  if (!version || !set_for_thread) return false;
  char text[256] = {};
  version(text, sizeof text - 1);
  controls = {"MKL", word_after(text, "Version "), "", "", INT_MAX};
  controls.run = [set_for_thread](int threads, Body call) {
    const int hosts_count = set_for_thread(threads);
    call();
    set_for_thread(hosts_count);
  };
  return true;
}

/// The name of the kernels that BLIS has picked, or null if the library is not BLIS.
const char* start_blis(const SharedLibrary& library) {
  const auto start = as<void()>(library.find("bli_init"));
  const auto kernel_id = as<int()>(library.find("bli_arch_query_id"));
  const auto kernel_name = as<const char*(int)>(library.find("bli_arch_string"));
  if (!start || !kernel_id || !kernel_name) return nullptr;
  start();
  return kernel_name(kernel_id());
}

bool recognise_blis(const SharedLibrary& library, VendorControls& controls) {
  const auto version = as<const char*()>(library.find("bli_info_get_version_str"));
  // Its integers have 32 or 64 bits; these two signatures suit both.
  const auto get = as<int()>(library.find("bli_thread_get_num_threads"));
  const auto set = as<void(Int)>(library.find("bli_thread_set_num_threads"));
  const char* kernel = version && get && set ? start_blis(library) : nullptr;
  if (kernel == nullptr) return false;
  controls = {"BLIS",
              version(),
              kernel,
              better_blis_kernel(kernel),
              INT_MAX,
              run_with_count(get, set),
              openmp_of(library)};
  controls.faults.inverts_pivots = true;
  return true;
}

/// BLIS's number for kernels that this build is sure to have, or -1. Any other makes it abort.
int blis_kernel_number(const SharedLibrary& library, std::string_view kernel) {
  const auto name = as<const char*(int)>(library.find("bli_arch_string"));
  // The x86 kernels come first in its list, and the portable ones end it.
  int number = 0;
  while (name(number) != kernel && name(number) != std::string_view("generic")) ++number;
  if (name(number) != kernel) return -1;
  if (const auto look_up = as<void*(int)>(library.find("bli_gks_lookup_id"))) {
    return look_up(number) != nullptr ? number : -1;
  }
  // 0.9 cannot be asked. But if it holds the AVX-512 product and did not have to take it, it is a
  // build for all of Intel's processors. These are that product's first two multiplications.
  const auto version = as<const char*()>(library.find("bli_info_get_version_str"));
  const bool is_whole = version != nullptr && std::string_view(version()).starts_with("0.9") &&
                        holds_code(reinterpret_cast<Symbol>(version),
                                   "\x62\xf2\xfd\x48\xb8\xe2\x62\xf2\xf5\x48\xb8\xea");
  return is_whole ? number : -1;
}

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

}  // namespace

VendorControls recognise(const SharedLibrary& library, const Decoration& decoration) {
  VendorControls controls;
  if (!recognise_mkl(library, controls) && !recognise_openblas(library, decoration, controls)) {
    recognise_blis(library, controls);
  }
  if (controls.openmp) {
    controls.most_threads = std::min(controls.most_threads, controls.openmp->get_thread_limit());
  }
  return controls;
}

void improve_kernels(SharedLibrary& library, const Decoration& decoration) {
  if (!library.is_sole_user()) return;
  if (const auto core =
          as<const char*()>(find_in_c(library, decoration, "openblas_get_corename"))) {
    const std::string better = better_openblas_kernel(core());
    if (better.empty() || is_set("OPENBLAS_CORETYPE")) return;
    library.reload("OPENBLAS_CORETYPE=" + better, [] {});
  } else if (const char* kernel = start_blis(library)) {
    const std::string better = better_blis_kernel(kernel);
    if (better.empty() || is_set("BLIS_ARCH_TYPE")) return;
    const int number = blis_kernel_number(library, better);
    if (number < 0) return;
    if (const auto finish = as<void()>(library.find("bli_finalize"))) finish();
    library.reload("BLIS_ARCH_TYPE=" + std::to_string(number), [&] { start_blis(library); });
  }
}

}  // namespace ndx::fortran
