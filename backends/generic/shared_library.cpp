#include "generic/shared_library.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <list>
#include <span>
#include <stdexcept>
#include <thread>
#include <vector>

#include "fortran/mappings.hpp"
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

/// Adds a variable to the environment for a while. Unlike setenv it leaves the host's own list
/// alone, and frees nothing, so other threads may go on reading.
class ExtraVariable {
public:
  explicit ExtraVariable(const std::string& variable) : hosts_(environ) {
    static auto* const kept = new std::list<std::pair<std::string, std::vector<char*>>>;
    auto& [text, list] = kept->emplace_back(variable, std::vector<char*>{});
    list.push_back(text.data());
    for (char** entry = hosts_; entry != nullptr && *entry != nullptr; ++entry) {
      list.push_back(*entry);
    }
    list.push_back(nullptr);
    environ = list.data();
  }
  ExtraVariable(const ExtraVariable&) = delete;
  ExtraVariable& operator=(const ExtraVariable&) = delete;
  ~ExtraVariable() { environ = hosts_; }

private:
  char** hosts_;
};

/// As it loads, OpenBLAS tries for ever to reserve 128 MiB for each processor, and MKL exits if it
/// cannot map its other files.
void require_room_to_load(const std::string& path) {
  const std::string file = real_path(path.c_str());
  std::size_t mebibytes = file.find("libmkl") != std::string::npos ? 256 : 0;
  if (file.find("openblas") != std::string::npos) {
    mebibytes = 129 * (std::size_t{std::thread::hardware_concurrency()} + 1);
  }
  if (mebibytes == 0 || !is_address_space_capped() || has_room(mebibytes << 20)) return;
  throw std::runtime_error(path + " needs " + std::to_string(mebibytes) +
                           " MiB of address space; raise the limit (ulimit -v), or use a stock "
                           "backend");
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
  is_sole_user_ = handle_ == nullptr;
  if (handle_ != nullptr) return;
  if (rival != nullptr && has_sanitizer()) {
    throw std::runtime_error(
        "the program links " + file_holding(rival) + ", which would capture the calls within " +
        path + ", and a sanitizer forbids the cure; use a sealed backend, such as openblas");
  }
  require_room_to_load(path);
  // MKL's files expect the program to have linked libm, which the host of a plug-in may not have.
  dlopen(LIBM_SO, RTLD_NOW | RTLD_GLOBAL);
  open();
}

void SharedLibrary::open() {
  handle_ =
      dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL | (prefers_own_symbols_ ? RTLD_DEEPBIND : 0));
  if (handle_ == nullptr) {
    throw std::runtime_error("the loader refuses " + path_ + " (" + dlerror() +
                             "); correct the path, or install what it needs");
  }
}

void SharedLibrary::reload(const std::string& variable, Body start) {
  dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);  // which leaks if it is unloaded
  dlclose(handle_);
  const ExtraVariable extra(variable);
  open();
  start();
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

bool holds_code(Symbol neighbour, std::string_view bytes) {
  struct Search {
    std::uintptr_t address;
    std::string_view bytes;
  } search{reinterpret_cast<std::uintptr_t>(neighbour), bytes};
  const auto look_in = [](dl_phdr_info* library, std::size_t, void* erased) {
    const Search& wanted = *static_cast<Search*>(erased);
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
      if (segment.p_type != PT_LOAD || wanted.address - start >= segment.p_filesz) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
      const auto* code = reinterpret_cast<const void*>(start);
      return memmem(code, segment.p_filesz, wanted.bytes.data(), wanted.bytes.size()) ? 1 : -1;
    }
    return 0;
  };
  return dl_iterate_phdr(look_in, &search) == 1;
}

}  // namespace ndx::fortran
