#include "ops/sort/tally.hpp"

#include "array/residence.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/sorting.hpp"
#include "ops/repeats.hpp"

namespace ndx {

Tally::Tally(std::string_view operation, const NDArray& view) {
  const Beside beside(view);
  NDArray stored;
  const NDArray places = map_distinct(view, [&](const NDArray& part) {
    stored = part.ravel();
    return arange(part.size()).reshape(part.shape());
  });
  const NDArray uses = allocate(operation, {stored.size()}, DType::int64);
  run({operation, abi::Histogram{abi::Binning::value, false}, {&places}, {&uses}});
  const NDArray used = flatnonzero(uses);
  const NDArray order = take(used, argsort(take(stored, used, 0)), 0);
  values = take(stored, order, 0);
  counts = take(uses, order, 0);
}

}  // namespace ndx
