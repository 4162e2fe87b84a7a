#include "generic/known_vendors.hpp"

#include <map>
#include <mutex>

#include "fortran/blis_threads.hpp"
#include "fortran/openblas_threads.hpp"

namespace ndx::fortran {
namespace {

template <class Function>
Function* as(Symbol symbol) {
  return reinterpret_cast<Function*>(symbol);
}

/// The word that follows `marker`.
std::string word_after(const std::string& text, const std::string& marker) {
  const std::size_t found = text.find(marker);
  if (found == std::string::npos) return "";
  const std::size_t start = found + marker.size();
  return text.substr(start, text.find(' ', start) - start);
}

/// One for each copy of OpenBLAS, however many backends are made from it.
OpenBlasThreads* share_threads(OpenBlasThreads::Functions functions, int most) {
  static std::mutex mutex;
  static auto* const by_library = new std::map<void (*)(int), OpenBlasThreads>;
  const std::scoped_lock lock(mutex);
  return &by_library->try_emplace(functions.openblas_set_num_threads, functions, most)
              .first->second;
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

  const auto omp_get = as<int()>(library.binding("omp_get_max_threads"));
  const auto omp_set = as<void(int)>(library.binding("omp_set_num_threads"));
  constexpr int uses_openmp = 2;
  if (threading() == uses_openmp && omp_get && omp_set) {
    OpenBlasThreads* threads =
        share_threads({omp_get, omp_set, set}, OpenBlasThreads::limit_in(configuration()));
    controls.set_threads = [threads](int count) { threads->set(count); };
    controls.threads = [threads] { return threads->count(); };
    controls.openblas_threads = threads;
  }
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
  controls.set_threads = [threads](int count) { threads->set(count); };
  controls.prepare_thread = [threads] { threads->apply(); };
  return true;
}

}  // namespace

VendorControls recognise(const SharedLibrary& library, const Decoration& decoration) {
  VendorControls controls;
  if (!recognise_mkl(library, controls) && !recognise_blis(library, controls)) {
    recognise_openblas(library, decoration, controls);
  }
  return controls;
}

}  // namespace ndx::fortran
