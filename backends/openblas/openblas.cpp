// The OpenMP build of OpenBLAS, with its own LAPACK.
#include <cstring>
#include <stdexcept>

#include "fortran/kernels.hpp"
#include "openblas/resources.hpp"
#include "sealed/linked.hpp"

extern "C" {
const char* openblas_get_config();
const char* openblas_get_corename();
int openblas_get_parallel();

char* __real_getenv(const char* name);

/// OpenBLAS's own questions come through here, so that it hears of its kernels while the process's
/// environment stays as it is.
const char* __wrap_getenv(const char* name) {
  const char* value = __real_getenv(name);
  if (std::strcmp(name, "OPENBLAS_CORETYPE") != 0 || (value != nullptr && *value != '\0')) {
    return value;
  }
  const char* kernel = ndx::fortran::best_openblas_kernel();
  return *kernel != '\0' ? kernel : nullptr;
}

/// At exit OpenBLAS would forget its kernels, while the program's other threads may still call.
void __wrap_gotoblas_dynamic_quit() {}
}

namespace ndx::fortran {
namespace {

/// The second word of "OpenBLAS 0.3.21 DYNAMIC_ARCH ...".
std::string openblas_version() {
  const std::string configuration = openblas_get_config();
  const std::size_t start = configuration.find(' ') + 1;
  return configuration.substr(start, configuration.find(' ', start) - start);
}

class OpenBlas : public LinkedVendor {
public:
  OpenBlas() {
    constexpr int uses_own_pool = 1;
    if (openblas_get_parallel() != uses_own_pool) return;
    throw std::runtime_error(
        "it was built on the pthreads build of OpenBLAS; rebuild it on the OpenMP build, or load "
        "that library with the generic backend");
  }

  void describe(abi::Description& description) const override {
    description.vendor = "OpenBLAS";
    description.version = version_.c_str();
    description.kernel = openblas_get_corename();
    description.better_kernel = better_openblas_kernel(description.kernel);
    description.threads = openblas::wanted_threads();
  }
  void run(abi::Group, Body call) const override {
    try {
      call();
    } catch (const std::bad_alloc&) {
      openblas::take_back_buffers();
      throw;
    }
  }
  Faults faults() const override {
    return openblas_faults(openblas_get_corename(), openblas::buffer_mebibytes);
  }

private:
  std::string version_ = openblas_version();
};

}  // namespace

std::unique_ptr<Vendor> make_vendor(sdk::Options&) { return std::make_unique<OpenBlas>(); }

}  // namespace ndx::fortran
