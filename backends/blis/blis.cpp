// The OpenMP build of BLIS, with netlib's LAPACK linked over it.
#include <algorithm>
#include <cstdint>

#include "fortran/blis_threads.hpp"
#include "fortran/linked_openmp.hpp"
#include "fortran/vendor.hpp"

// From blis.h, which is 1.5 MB long and defines names such as `restrict`.
extern "C" {
void bli_init();
void bli_ind_init();
const char* bli_info_get_version_str();
int bli_arch_query_id();
const char* bli_arch_string(int);
std::int64_t bli_thread_get_num_threads();
void bli_thread_set_num_threads(std::int64_t);
}

namespace ndx::fortran {
namespace {

class Blis : public LinkedVendor {
public:
  Blis() { bli_init(); }

  void describe(abi::Description& description) const override {
    description.vendor = "BLIS";
    description.version = bli_info_get_version_str();
    description.kernel = bli_arch_string(bli_arch_query_id());
    description.threads = std::max<Int>(bli_thread_get_num_threads(), 1);
  }
  void set_threads(Int count) override {
    // BLIS aborts if OpenMP gives it a smaller team than it asked for.
    threads_.set(std::min<Int>(count, omp_get_thread_limit()));
  }
  void prepare_thread() const override {
    // Where BLIS lacks complex kernels it builds them from the real ones, but only on the thread
    // that initialised it. The others would be slow, and round differently.
    [[maybe_unused]] thread_local const bool has_complex_kernels = (bli_ind_init(), true);
    threads_.apply();
  }
  const OpenMp* openmp() const override { return &linked_openmp; }

private:
  BlisThreads threads_{bli_thread_set_num_threads};
};

}  // namespace

std::unique_ptr<Vendor> make_vendor(sdk::Options&) { return std::make_unique<Blis>(); }

}  // namespace ndx::fortran
