// `ndx run` names this in LD_AUDIT. It has the loader take libblas.so.3 and liblapack.so.3 from its
// own folder, whatever search path a program or its script has set. Preloading would also capture
// the calls of other libraries with the same symbols, such as those with 64-bit integers.
//
// NDX_RUN_UNSWITCHED names a file that stays until some process has taken them, or has said that
// it did not. NDX_RUN_PROCESS is the number of the first process.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

char folder[PATH_MAX], unswitched[PATH_MAX];
long first_process = 0;

const char* file_name(const char* path) {
  const char* const slash = std::strrchr(path, '/');
  return slash != nullptr ? slash + 1 : path;
}

/// Whether a file of that name holds a BLAS.
bool is_other_blas(const char* path) {
  const char* const names[] = {"libopenblas", "_openblas",    "libmkl_rt", "libmkl_core",
                               "libblis.",    "libflexiblas", "libRblas.", "libblas.",
                               "libblas64.",  "libcblas."};
  for (const char* name : names) {
    if (std::strstr(file_name(path), name) != nullptr) return true;
  }
  return false;
}

[[gnu::destructor]] void report_at_exit() {
  if (getpid() != first_process || unlink(unswitched) != 0) return;
  dprintf(STDERR_FILENO,
          "ndx run: nothing was switched, as the program never loaded libblas.so.3. If it has a "
          "BLAS, that "
          "is linked into it; link it with `pkg-config --libs ndx-blas` instead.\n");
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

unsigned la_version(unsigned) {
  Dl_info own{};
  if (dladdr(folder, &own) == 0) return 0;
  std::snprintf(folder, sizeof folder, "%.*s",
                static_cast<int>(file_name(own.dli_fname) - own.dli_fname), own.dli_fname);
  if (const char* file = std::getenv("NDX_RUN_UNSWITCHED"))
    std::snprintf(unswitched, sizeof unswitched, "%s", file);
  if (const char* number = std::getenv("NDX_RUN_PROCESS"))
    first_process = std::strtol(number, nullptr, 10);
  return LAV_CURRENT;
}

char* la_objsearch(const char* name, uintptr_t*, unsigned stage) {
  static char path[PATH_MAX + NAME_MAX];
  if (stage != LA_SER_ORIG ||
      (std::strcmp(name, "libblas.so.3") != 0 && std::strcmp(name, "liblapack.so.3") != 0))
    return const_cast<char*>(name);
  std::snprintf(path, sizeof path, "%s%s", folder, name);
  return path;
}

unsigned la_objopen(link_map* library, Lmid_t, uintptr_t*) {
  static bool is_quiet = false;
  if (std::strncmp(library->l_name, folder, std::strlen(folder)) == 0) {
    unlink(unswitched);
  } else if (std::strncmp(file_name(library->l_name), "libndx", 6) == 0) {
    // A BLAS that follows this one is a backend's.
    is_quiet = is_quiet || std::strcmp(file_name(library->l_name), "libndx_generic.so") == 0;
  } else if (!is_quiet && is_other_blas(library->l_name)) {
    is_quiet = true;
    unlink(unswitched);
    dprintf(STDERR_FILENO,
            "ndx run: nothing was switched for the calls that go to %s, a BLAS that the program "
            "brings or names "
            "itself. Use a build that links libblas.so.3, such as the system's package.\n",
            library->l_name);
  }
  return 0;
}
}
#pragma GCC visibility pop
