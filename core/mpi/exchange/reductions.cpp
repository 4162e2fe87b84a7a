#include "mpi/exchange/reductions.hpp"

#include <algorithm>
#include <bit>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/mpi/collectives.hpp"
#include "ndx/reductions.hpp"
#include "ndx/wrap.hpp"
#include "ops/copying.hpp"

namespace ndx::mpi {
namespace {

/// What MPI's operation is to do. MPI's own lack the half types and the order of complex numbers,
/// lose NaNs, and in Open MPI 4 saturate short integers.
struct {
  Combine combine;
  DType dtype;
} running;

void combine_for_mpi(void* given, void* total, int* count, MPI_Datatype*) noexcept {
  const NDArray totals = wrap(total, running.dtype, {*count}, {1});
  running.combine(wrap(given, running.dtype, {*count}, {1}), totals, totals);
}

MPI_Datatype carrier_of(DType dtype) {
  const MPI_Datatype by_width[] = {MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T,
                                   MPI_C_DOUBLE_COMPLEX};
  return by_width[std::countr_zero(static_cast<unsigned>(itemsize(dtype)))];
}

void reduce_bytes(const Channel& channel, Combine combine, DType dtype, Bytes own, Bytes result) {
  static MPI_Op operation = [] {
    MPI_Op made = MPI_OP_NULL;
    check(MPI_Op_create(combine_for_mpi, 1, &made));
    return made;
  }();
  running = {combine, dtype};
  // Each rank's share of a piece stays in its cache, and MPI's own buffers stay small.
  const std::size_t piece = std::min(most_bytes, std::size_t{256 << 10} * channel.size);
  for (std::size_t done = 0; done < own.size(); done += piece) {
    const auto count = static_cast<int>(std::min(piece, own.size() - done) / itemsize(dtype));
    check(MPI_Allreduce(own.data() + done, result.data() + done, count, carrier_of(dtype),
                        operation, channel.communicator));
  }
}

/// `prepare` gives what to combine. The ranks must agree on the model.
NDArray combine_prepared(std::string_view operation, Channel& channel, Combine combine,
                         const NDArray& model, FunctionRef<NDArray()> prepare) {
  Outgoing own;
  Incoming result;
  channel.agree(operation, [&] {
    own = Outgoing(operation, prepare());
    result = Incoming(operation, host_array(operation, own.dense.shape(), own.dense.dtype()));
    return terms_of(model);
  });
  reduce_bytes(channel, combine, own.dense.dtype(), own.bytes, result.bytes);
  return result.target;
}

constexpr std::string_view averaging = "average_and_propagate";

void require_average(const NDArray& array) {
  if (!is_inexact(array.dtype()))
    fail<DTypeError>(averaging, "an array of ", array.dtype(),
                     " cannot hold a mean; convert it to floats with astype");
}

void average_in_place(Channel& channel, Destination target) {
  const DType wide = working_dtype(target->dtype());
  const NDArray total = combine_prepared(averaging, channel, add, target, [&] {
    require_writable(averaging, target);
    require_average(target);
    return as_dtype(*target, wide);
  });
  // Each rank looks at its share for a sum that has overflowed although the mean would not.
  const Index share = total.size() / channel.size + 1;
  const NDArray own = total.ravel()(range(channel.rank * share, (channel.rank + 1) * share));
  int is_finite = isfinite(ndx::sum(own)).item<int>();
  check(MPI_Allreduce(MPI_IN_PLACE, &is_finite, 1, MPI_INT, MPI_MIN, channel.communicator));
  if (is_finite != 0) return divide(total, channel.size, target);
  const NDArray shares = combine_prepared(averaging, channel, add, target,
                                          [&] { return as_dtype(*target, wide) / channel.size; });
  target->assign(where(isfinite(total), total / channel.size, shares));
}

}  // namespace

NDArray combined(std::string_view operation, Channel& channel, Combine combine,
                 const NDArray& array) {
  return combine_prepared(operation, channel, combine, array, [&] { return array; });
}

NDArray all_sum(const NDArray& array, const Group& group) {
  const Turn turn("all_sum");
  const NDArray total = combine_prepared("all_sum", group.channel(), add, array, [&] {
    return as_dtype(array, working_dtype(array.dtype()));
  });
  return beside(array, as_dtype(total, array.dtype()));
}

NDArray all_min(const NDArray& array, const Group& group) {
  const Turn turn("all_min");
  return beside(array, combined("all_min", group.channel(), minimum, array));
}

NDArray all_max(const NDArray& array, const Group& group) {
  const Turn turn("all_max");
  return beside(array, combined("all_max", group.channel(), maximum, array));
}

NDArray average_and_propagate(Destination target, const Group& group) {
  const Turn turn(averaging);
  average_in_place(group.channel(), target);
  return *target;
}

void average_and_propagate(const std::map<std::string, NDArray>& arrays, const Group& group) {
  const Turn turn(averaging);
  // All are checked before any is changed.
  group.channel().agree(averaging, [&] {
    Terms terms;
    for (const auto& [name, array] : arrays) {
      Destination target(array);
      require_writable(averaging, target);
      require_average(array);
      const char* comma = terms.dtype.empty() ? "" : ", ";
      terms.dtype += text(comma, array.dtype());
      terms.shape += text(comma, array.shape());
      terms.options += text(comma, '"', name, '"');
    }
    return terms;
  });
  for (const auto& entry : arrays) average_in_place(group.channel(), entry.second);
}

}  // namespace ndx::mpi
