// The OpenMP build of OpenBLAS, with its own LAPACK.
#include "fortran/linked_openmp.hpp"
#include "fortran/openblas_threads.hpp"
#include "fortran/vendor.hpp"

extern "C" {
const char* openblas_get_config();
const char* openblas_get_corename();
void goto_set_num_threads(int);
}

namespace ndx::fortran {
namespace {

/// Shared by the instances, as the library is.
OpenBlasThreads& threads() {
  static OpenBlasThreads once(linked_openmp, goto_set_num_threads,
                              OpenBlasThreads::limit_in(openblas_get_config()));
  return once;
}

/// The second word of "OpenBLAS 0.3.21 DYNAMIC_ARCH ...".
std::string openblas_version() {
  const std::string configuration = openblas_get_config();
  const std::size_t start = configuration.find(' ') + 1;
  return configuration.substr(start, configuration.find(' ', start) - start);
}

class OpenBlas : public LinkedVendor {
public:
  void describe(abi::Description& description) const override {
    description.vendor = "OpenBLAS";
    description.version = version_.c_str();
    description.kernel = openblas_get_corename();
    description.threads = threads().count();
  }
  void set_threads(Int count) override { threads().set(static_cast<int>(count)); }
  const OpenMp* openmp() const override { return &linked_openmp; }
  OpenBlasThreads* openblas_threads() override { return &threads(); }

private:
  std::string version_ = openblas_version();
};

}  // namespace

std::unique_ptr<Vendor> make_vendor(sdk::Options&) { return std::make_unique<OpenBlas>(); }

}  // namespace ndx::fortran
