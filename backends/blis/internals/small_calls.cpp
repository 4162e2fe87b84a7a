// Keeps BLIS's small level 3 calls quick.
//
// BLIS starts its whole team even for a 2 x 2 product, and LAPACK's recursive routines make
// thousands of such calls. And its AVX-512 kernels, unlike those for AVX2, have no forms for thin
// products or for triangular solves. The linker sends the functions in which BLIS plans a call
// through here. They are internal, so this file is built only with a BLIS that declares them so.
#include <blis.h>

#include <algorithm>
#include <type_traits>

namespace {

/// About where a second thread starts to pay, for gemm and trsm in float64.
constexpr double least_threaded_volume = 64.0 * 64 * 64;

/// `runtime` is this call's own copy of the settings.
void limit_threads(dim_t m, dim_t n, dim_t k, rntm_t* runtime) {
  const double volume = static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  if (volume < least_threaded_volume) bli_rntm_set_num_threads(1, runtime);
}

/// The AVX2 kernels, where those for AVX-512 are in use and the call is too small to gain by them.
cntx_t* kernels_for([[maybe_unused]] bool is_small, cntx_t* given) {
#if defined(BLIS_CONFIG_SKX) && defined(BLIS_CONFIG_HASWELL)
  if (given == nullptr && is_small && bli_arch_query_id() == BLIS_ARCH_SKX) {
    return bli_gks_lookup_nat_cntx(BLIS_ARCH_HASWELL);
  }
#endif
  return given;
}

}  // namespace

extern "C" {

decltype(bli_rntm_set_ways_for_op) __real_bli_rntm_set_ways_for_op;
decltype(bli_rntm_set_ways_from_rntm_sup) __real_bli_rntm_set_ways_from_rntm_sup;
decltype(bli_gemm_ex) __real_bli_gemm_ex;
decltype(bli_trsm_ex) __real_bli_trsm_ex;

void __wrap_bli_gemm_ex(obj_t* alpha, obj_t* a, obj_t* b, obj_t* beta, obj_t* c, cntx_t* kernels,
                        rntm_t* runtime) {
  const bool is_thin =
      std::min({bli_obj_length(c), bli_obj_width(c), bli_obj_width_after_trans(a)}) <= 100;
  __real_bli_gemm_ex(alpha, a, b, beta, c, kernels_for(is_thin, kernels), runtime);
}

void __wrap_bli_trsm_ex(side_t side, obj_t* alpha, obj_t* a, obj_t* b, cntx_t* kernels,
                        rntm_t* runtime) {
  __real_bli_trsm_ex(side, alpha, a, b, kernels_for(bli_obj_length(a) <= 512, kernels), runtime);
}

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
static_assert(std::is_same_v<decltype(__wrap_bli_gemm_ex), decltype(bli_gemm_ex)>);
static_assert(std::is_same_v<decltype(__wrap_bli_trsm_ex), decltype(bli_trsm_ex)>);
