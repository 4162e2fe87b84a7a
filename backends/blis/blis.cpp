// The OpenMP build of BLIS, with netlib's LAPACK linked over it.
#include <cstdint>
#include <new>

#include "fortran/kernels.hpp"
#include "sealed/headroom.hpp"
#include "sealed/linked.hpp"
#include "sealed/team.hpp"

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
    description.better_kernel = better_blis_kernel(description.kernel);
    description.threads = host().threads();
  }
  void run(abi::Group group, Body call) const override {
    // Below level 3, BLIS neither allocates nor uses threads.
    if (group == abi::Group::level1 || group == abi::Group::level2) return call();
    const Headroom headroom(1);
    if (!headroom) throw std::bad_alloc();
    // Where BLIS lacks complex kernels it builds them from the real ones, but only on the thread
    // that initialised it. The others would be slow, and round differently.
    [[maybe_unused]] thread_local const bool has_complex_kernels = (bli_ind_init(), true);
    // The count is the process's in 0.9, so a caller that is one of a team leaves it alone.
    const Int threads = host().threads();
    if (threads > 1 && bli_thread_get_num_threads() != threads) bli_thread_set_num_threads(threads);
    call();
  }
  Faults faults() const override { return {.inverts_pivots = true}; }
};

}  // namespace

/// BLIS makes do with one thread in place of those that it planned for, but with no other number.
extern "C" void GOMP_parallel(void (*region)(void*), void* data, unsigned planned, unsigned) {
  const auto members = static_cast<int>(planned);
  if (members > 1 && members <= host().threads()) {
    if (const std::unique_lock lock(team::mutex, std::try_to_lock); lock) {
      const Headroom headroom(members - 1);
      if (headroom && team::prepare(members)) return team::run(members, region, data);
    }
  }
  region(data);
}

std::unique_ptr<Vendor> make_vendor(sdk::Options&) { return std::make_unique<Blis>(); }

}  // namespace ndx::fortran
