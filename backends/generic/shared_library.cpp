#include "generic/shared_library.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>

#include "ndx/sdk/elf.hpp"

namespace ndx::fortran {
namespace {

std::string real_path(const char* path) {
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path, nullptr), std::free);
  return real ? real.get() : path;
}

Symbol global(const char* name) { return reinterpret_cast<Symbol>(dlsym(RTLD_DEFAULT, name)); }

/// A function of a BLAS or LAPACK that the program itself links, if it links one.
Symbol hosts_blas() {
  for (const char* name : {"dgemm_", "ddot_", "dgetrf_", "dgemm_64_"}) {
    if (const Symbol symbol = global(name)) return symbol;
  }
  return nullptr;
}

bool has_sanitizer() {
  return global("__asan_init") || global("__tsan_init") || global("__msan_init");
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& path) : path_(path) {
  if (sdk::is_truncated_library(path)) {
    throw std::runtime_error(path + " is truncated; install it again");
  }
  // The program's own BLAS would capture the calls that this one makes to itself. RTLD_DEEPBIND
  // stops that, but it also bypasses a replaced malloc and sanitizers refuse it, so it is used only
  // where it is needed.
  const Symbol rival = hosts_blas();
  handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  prefers_own_symbols_ = rival != nullptr;
  if (handle_ != nullptr) return;
  if (rival != nullptr && has_sanitizer()) {
    throw std::runtime_error(
        "the program links " + file_holding(rival) + ", which would capture the calls within " +
        path + ", and a sanitizer forbids the cure; use a sealed backend, such as openblas");
  }
  handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | (rival != nullptr ? RTLD_DEEPBIND : 0));
  if (handle_ == nullptr) {
    throw std::runtime_error("the loader refuses " + path + " (" + dlerror() +
                             "); correct the path, or install what it needs");
  }
}

Symbol SharedLibrary::find(const std::string& name) const {
  return reinterpret_cast<Symbol>(dlsym(handle_, name.c_str()));
}

Symbol SharedLibrary::binding(const std::string& name) const {
  const Symbol own = find(name);
  const Symbol hosts = global(name.c_str());
  return hosts == nullptr || (prefers_own_symbols_ && own != nullptr) ? own : hosts;
}

std::string file_holding(Symbol symbol) {
  Dl_info info{};
  const bool is_known = dladdr(reinterpret_cast<void*>(symbol), &info) != 0;
  return is_known ? real_path(info.dli_fname) : "";
}

}  // namespace ndx::fortran
