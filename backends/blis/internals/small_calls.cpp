// Keeps BLIS's small level 3 calls on one thread.
//
// BLIS starts its whole team even for a 2 x 2 product, and LAPACK's recursive routines make
// thousands of such calls. The linker sends the two functions in which BLIS plans a call's threads
// through here. They are internal, so this file is built only with a BLIS that declares them so.
#include <blis.h>

#include <type_traits>

namespace {

/// About where a second thread starts to pay, for gemm and trsm in float64.
constexpr double least_threaded_volume = 64.0 * 64 * 64;

/// `runtime` is this call's own copy of the settings.
void limit_threads(dim_t m, dim_t n, dim_t k, rntm_t* runtime) {
  const double volume = static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  if (volume < least_threaded_volume) bli_rntm_set_num_threads(1, runtime);
}

}  // namespace

extern "C" {

decltype(bli_rntm_set_ways_for_op) __real_bli_rntm_set_ways_for_op;
decltype(bli_rntm_set_ways_from_rntm_sup) __real_bli_rntm_set_ways_from_rntm_sup;

void __wrap_bli_rntm_set_ways_for_op(opid_t operation, side_t side, dim_t m, dim_t n, dim_t k,
                                     rntm_t* runtime) {
  limit_threads(m, n, k, runtime);
  __real_bli_rntm_set_ways_for_op(operation, side, m, n, k, runtime);
}

void __wrap_bli_rntm_set_ways_from_rntm_sup(dim_t m, dim_t n, dim_t k, rntm_t* runtime) {
  limit_threads(m, n, k, runtime);
  __real_bli_rntm_set_ways_from_rntm_sup(m, n, k, runtime);
}
}

static_assert(
    std::is_same_v<decltype(__wrap_bli_rntm_set_ways_for_op), decltype(bli_rntm_set_ways_for_op)>);
static_assert(std::is_same_v<decltype(__wrap_bli_rntm_set_ways_from_rntm_sup),
                             decltype(bli_rntm_set_ways_from_rntm_sup)>);
