// The collectives that move elements without combining them.
#include <algorithm>
#include <numeric>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "mpi/exchange/channel.hpp"
#include "ndx/mpi/collectives.hpp"
#include "ops/devices.hpp"

namespace ndx::mpi {
namespace {

/// Where each rank's part starts, and then where the last ends.
std::vector<Index> starts_of(const std::vector<Index>& sizes) {
  std::vector<Index> starts(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  return starts;
}

Shape with_size(Shape shape, int axis, Index size) {
  shape[axis] = size;
  return shape;
}

/// Those of an array whose size along the axis is each rank's own affair.
Terms terms_beside_axis(const NDArray& array, int axis, const std::string& options) {
  std::string shape;
  for (int k = 0; k < array.rank(); ++k)
    shape += text(k == 0 ? "(" : ", ", k == axis ? "any" : text(array.shape()[k]));
  return {text(array.dtype()), shape + ')', options};
}

/// The messages of one call: listed while it may still fail, and then run.
class Exchange {
public:
  Exchange(std::string_view operation, const Channel& channel)
      : operation_(operation), channel_(channel) {}

  void send(const Outgoing& part, int to) { sends_.emplace_back(part, to); }
  void receive(const NDArray& target, int from) {
    receives_.emplace_back(Incoming(operation_, target), from);
  }
  void keep(const NDArray& part, const NDArray& target) { kept_.emplace_back(part, target); }

  void run() const {
    Transfers transfers(channel_.communicator);
    for (const auto& [part, to] : sends_) transfers.send(part.bytes, to);
    for (const auto& [part, from] : receives_) transfers.receive(part.bytes, from);
    for (const auto& [part, target] : kept_) target.assign(part);
    transfers.wait();
    for (const auto& each : receives_) each.first.finish();
  }

private:
  std::string_view operation_;
  const Channel& channel_;
  std::vector<std::pair<Outgoing, int>> sends_;
  std::vector<std::pair<Incoming, int>> receives_;
  std::vector<std::pair<NDArray, NDArray>> kept_;
};

/// To the root, or without one to all.
NDArray gather_parts(std::string_view operation, const NDArray& array, int axis, Channel& channel,
                     std::optional<int> root) {
  Outgoing own;
  channel.agree(operation, [&] {
    if (root) channel.require_rank(operation, "the root", *root);
    axis = resolve_axis(operation, axis, array.rank());
    own = Outgoing(operation, array);
    return terms_beside_axis(array, axis, root ? text("root ", *root) : "");
  });
  const std::vector<Index> sizes = gather_numbers(channel.communicator, array.shape()[axis]),
                           starts = starts_of(sizes);
  const auto is_receiver = [&](int rank) { return root.value_or(rank) == rank; };
  NDArray whole;
  Exchange exchange(operation, channel);
  channel.together(operation, [&] {
    whole = host_array(
        operation, with_size(array.shape(), axis, is_receiver(channel.rank) ? starts.back() : 0),
        array.dtype());
    // Each rank begins with its neighbour, so that they do not all call on the same one.
    for (int step = 0; step < channel.size; ++step) {
      const int rank = (channel.rank + step) % channel.size;
      if (step > 0 && is_receiver(rank)) exchange.send(own, rank);
      if (!is_receiver(channel.rank)) continue;
      const NDArray part = narrow(whole, axis, starts[rank], sizes[rank]);
      step == 0 ? exchange.keep(own.dense, part) : exchange.receive(part, rank);
    }
  });
  exchange.run();
  return beside(array, whole);
}

std::vector<Index> checked_sizes(Index length, int ranks, const std::vector<Index>& given) {
  std::vector<Index> sizes = given;
  for (int rank = 0; given.empty() && rank < ranks; ++rank)
    sizes.push_back(length / ranks + (rank < length % ranks ? 1 : 0));
  const bool fit = std::ssize(sizes) == ranks && std::ranges::all_of(sizes, [&](Index size) {
                     return size >= 0 && size <= length;
                   });
  if (!fit || starts_of(sizes).back() != length) {
    fail<ShapeError>("scatter", "the ", sizes.size(), " sizes do not divide an axis of ", length,
                     " among ", ranks,
                     " ranks; give one for each rank, none negative, that add up to it");
  }
  return sizes;
}

/// Calls `use(place in the halo, owner, place in its part, count)` for the runs that make up the
/// halo which starts at `first` of the whole axis.
template <class Use>
void for_halo_runs(const std::vector<Index>& starts, Index first, const HaloOptions& options,
                   Use use) {
  const Index length = starts.back();
  for (Index done = options.periodic ? 0 : std::max<Index>(-first, 0);
       length > 0 && done < options.width;) {
    const Index position =
        options.periodic ? ((first + done) % length + length) % length : first + done;
    if (position >= length) return;
    const auto owner =
        static_cast<int>(std::ranges::upper_bound(starts, position) - starts.begin() - 1);
    const Index count = std::min(options.width - done, starts[owner + 1] - position);
    use(done, owner, position - starts[owner], count);
    done += count;
  }
}

}  // namespace

NDArray broadcast(const NDArray& array, const Group& group, int root) {
  constexpr std::string_view operation = "broadcast";
  const Turn turn(operation);
  Channel& channel = group.channel();
  const bool is_root = channel.rank == root;
  Outgoing given;
  channel.agree(operation, [&] {
    channel.require_rank(operation, "the root", root);
    if (is_root) given = Outgoing(operation, array);
    return Terms{.options = text("root ", root)};
  });
  Outline outline(array);
  broadcast_value(channel.communicator, outline, root);
  Incoming copy;
  channel.together(operation, [&] {
    if (!is_root) copy = Incoming(operation, host_array(operation, outline.shape(), outline.dtype));
  });
  broadcast_bytes(channel.communicator, is_root ? given.bytes : copy.bytes, root);
  return is_root ? array : sent_home(copy.target);
}

NDArray all_gather(const NDArray& array, int axis, const Group& group) {
  const Turn turn("all_gather");
  return gather_parts("all_gather", array, axis, group.channel(), {});
}

NDArray gather(const NDArray& array, int axis, const Group& group, int root) {
  const Turn turn("gather");
  return gather_parts("gather", array, axis, group.channel(), root);
}

NDArray scatter(const NDArray& array, int axis, const Group& group, const ScatterOptions& options) {
  constexpr std::string_view operation = "scatter";
  const Turn turn(operation);
  Channel& channel = group.channel();
  const bool is_root = channel.rank == options.root;
  std::vector<Index> sizes(channel.size);
  channel.agree(operation, [&] {
    channel.require_rank(operation, "the root", options.root);
    if (is_root)
      sizes = checked_sizes(array.shape()[resolve_axis(operation, axis, array.rank())],
                            channel.size, options.sizes);
    return Terms{.options = text("axis ", axis, " and root ", options.root)};
  });
  Outline outline(array);
  broadcast_value(channel.communicator, outline, options.root);
  broadcast_bytes(channel.communicator, std::as_writable_bytes(std::span(sizes)), options.root);
  NDArray own;
  Exchange exchange(operation, channel);
  channel.together(operation, [&] {
    axis = resolve_axis(operation, axis, outline.rank);
    own =
        host_array(operation, with_size(outline.shape(), axis, sizes[channel.rank]), outline.dtype);
    if (!is_root) return exchange.receive(own, options.root);
    const std::vector<Index> starts = starts_of(sizes);
    for (int rank = 0; rank < channel.size; ++rank) {
      const Outgoing part(operation, narrow(array, axis, starts[rank], sizes[rank]));
      rank == channel.rank ? exchange.keep(part.dense, own) : exchange.send(part, rank);
    }
  });
  exchange.run();
  return is_root ? beside(array, own) : sent_home(own);
}

void exchange_halos(Destination target, int axis, const Group& group, const HaloOptions& options) {
  constexpr std::string_view operation = "exchange_halos";
  const Turn turn(operation);
  Channel& channel = group.channel();
  const Index width = options.width;
  channel.agree(operation, [&] {
    require_writable(operation, target);
    axis = resolve_axis(operation, axis, target->rank());
    if (width < 0 || width > target->shape()[axis] / 2) {
      fail<ShapeError>(operation, "axis ", axis, " of shape ", target->shape(),
                       " cannot hold two halos of width ", width,
                       "; give the array with its halos, as from pad");
    }
    return terms_beside_axis(target, axis,
                             text("width ", width, options.periodic ? ", periodic" : ""));
  });
  const std::vector<Index> starts =
      starts_of(gather_numbers(channel.communicator, target->shape()[axis] - 2 * width));
  Exchange exchange(operation, channel);
  channel.together(operation, [&] {
    for (int rank = 0; rank < channel.size; ++rank) {
      for (const Index first : {starts[rank] - width, starts[rank + 1]}) {
        for_halo_runs(
            starts, first, options, [&](Index place, int owner, Index source, Index count) {
              if (owner == channel.rank)
                exchange.send({operation, narrow(*target, axis, width + source, count)}, rank);
              if (rank == channel.rank)
                exchange.receive(narrow(*target, axis, first - starts[rank] + width + place, count),
                                 owner);
            });
      }
    }
  });
  exchange.run();
}

}  // namespace ndx::mpi
