#include "ndx/fuse.hpp"

#include "ops/operands.hpp"

namespace ndx {

void detail::deliver_fused(const Operand& result, Destination out) {
  deliver("fuse", as_array(result, dtype_of_operand(result)), out);
}

}  // namespace ndx
