#include "generic/known_vendors.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <map>
#include <mutex>

#include "fortran/blis_threads.hpp"
#include "fortran/openblas_threads.hpp"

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
OpenBlasThreads* share_threads(const OpenMp& openmp, void (*apply)(int), int most) {
  static std::mutex mutex;
  static auto* const by_library = new std::map<void (*)(int), OpenBlasThreads>;
  const std::scoped_lock lock(mutex);
  return &by_library->try_emplace(apply, openmp, apply, most).first->second;
}

/// An OpenBLAS with threads of its own prints a warning for each threaded call from an OpenMP team,
/// such as the one that shares a batch. Its count is the process's, so each call sets what it
/// needs.
void control_own_pool(const OpenMp& openmp, int (*get)(), void (*set)(int), int most,
                      VendorControls& controls) {
  const auto wanted = std::make_shared<std::atomic<int>>(get());
  controls.set_threads = [wanted, most](int count) { *wanted = std::min(count, most); };
  controls.prepare_thread = [wanted, get, set, in_parallel = openmp.in_parallel] {
    const int count = in_parallel() != 0 ? 1 : wanted->load();
    if (get() != count) set(count);
  };
}

bool recognise_openblas(const SharedLibrary& library, const Decoration& decoration,
                        VendorControls& controls) {
  // Where Fortran names end in "_64_", C names end in "64_".
  const std::string& suffix = decoration.suffix;
  const Decoration in_c{decoration.prefix, suffix.substr(suffix.starts_with('_') ? 1 : 0)};
  const auto configuration = as<const char*()>(library.find(in_c("openblas_get_config")));
  const auto core = as<const char*()>(library.find(in_c("openblas_get_corename")));
  const auto threading = as<int()>(library.find(in_c("openblas_get_parallel")));
  const auto get = as<int()>(library.find(in_c("openblas_get_num_threads")));
  const auto set = as<void(int)>(library.find(in_c("openblas_set_num_threads")));
  if (!configuration || !core || !threading || !get || !set) return false;
  controls = {"OpenBLAS", word_after(configuration(), "OpenBLAS "), core(), set, get};

  const std::optional<OpenMp> openmp = openmp_of(library);
  if (!openmp) return true;
  constexpr int uses_own_pool = 1, uses_openmp = 2;
  int most = OpenBlasThreads::limit_in(configuration());
  if (threading() == uses_own_pool) control_own_pool(*openmp, get, set, most, controls);
  if (threading() != uses_openmp) return true;

  // Later releases never take more threads than OpenMP offered when they were loaded.
  const auto* at_load = as<const int>(library.find("blas_omp_number_max"));
  if (at_load != nullptr && *at_load > 0) most = std::min(most, *at_load);
  const auto apply = as<void(int)>(library.find(in_c("goto_set_num_threads")));
  OpenBlasThreads* threads = share_threads(*openmp, apply != nullptr ? apply : set, most);
  controls.set_threads = [threads](int count) { threads->set(count); };
  controls.threads = [threads] { return threads->count(); };
  controls.openmp = openmp;
  controls.openblas_threads = threads;
  return true;
}

bool recognise_mkl(const SharedLibrary& library, VendorControls& controls) {
  const auto version = as<void(char*, int)>(library.find("MKL_Get_Version_String"));
  const auto get = as<int()>(library.find("MKL_Get_Max_Threads"));
  const auto set = as<void(int)>(library.find("MKL_Set_Num_Threads"));
  if (!version || !get || !set) return false;
  char text[256] = {};
  version(text, sizeof text - 1);
  controls = {"MKL", word_after(text, "Version "), "", set, get};
  return true;
}

bool recognise_blis(const SharedLibrary& library, VendorControls& controls) {
  const auto start = as<void()>(library.find("bli_init"));
  const auto version = as<const char*()>(library.find("bli_info_get_version_str"));
  const auto kernel_id = as<int()>(library.find("bli_arch_query_id"));
  const auto kernel_name = as<const char*(int)>(library.find("bli_arch_string"));
  // Its integers have 32 or 64 bits; these two signatures suit both.
  const auto get = as<int()>(library.find("bli_thread_get_num_threads"));
  const auto set = as<void(Int)>(library.find("bli_thread_set_num_threads"));
  if (!start || !version || !kernel_id || !kernel_name || !get || !set) return false;
  start();
  controls = {"BLIS", version(), kernel_name(kernel_id()), {}, get};
  const auto threads = std::make_shared<BlisThreads>(set);
  controls.openmp = openmp_of(library);
  const int most = controls.openmp ? controls.openmp->get_thread_limit() : INT_MAX;
  controls.set_threads = [threads, most](int count) { threads->set(std::min(count, most)); };
  controls.prepare_thread = [threads] { threads->apply(); };
  return true;
}

}  // namespace

VendorControls recognise(const SharedLibrary& library, const Decoration& decoration) {
  VendorControls controls;
  if (!recognise_mkl(library, controls) && !recognise_openblas(library, decoration, controls)) {
    recognise_blis(library, controls);
  }
  return controls;
}

}  // namespace ndx::fortran
