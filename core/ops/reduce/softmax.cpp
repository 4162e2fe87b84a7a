#include "base/shapes.hpp"
#include "ndx/abi/primitives/axes.hpp"
#include "ndx/math.hpp"
#include "ndx/reductions.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/along_axis.hpp"

namespace ndx {
namespace {

abi::Softmax checked_softmax(std::string_view operation, const NDArray& x, int axis,
                             bool logarithmic) {
  const abi::Softmax attributes{resolve_axis(operation, axis, x.rank()), logarithmic};
  require_real(operation, x.dtype());
  return attributes;
}

}  // namespace

#define NDX_DEFINE_SOFTMAX(name, logarithmic)                                     \
  NDArray name(const NDArray& x, int axis) {                                      \
    return run_along_axis(#name, checked_softmax(#name, x, axis, logarithmic), x, \
                          inexact_dtype(x.dtype()));                              \
  }                                                                               \
  void name(const NDArray& x, int axis, Destination out) {                        \
    run_along_axis(#name, checked_softmax(#name, x, axis, logarithmic), x,        \
                   inexact_dtype(x.dtype()), out);                                \
  }
NDX_DEFINE_SOFTMAX(softmax, false)
NDX_DEFINE_SOFTMAX(log_softmax, true)

}  // namespace ndx
