// Moving a matrix's blocks between ranks: from one, to one or all, and across the diagonal.
#include <algorithm>

#include "base/message.hpp"
#include "dispatch/touch.hpp"
#include "mpi/matrix/tiles.hpp"
#include "ops/devices.hpp"

namespace ndx::mpi {
namespace {

NDArray as_columns(const NDArray& array) {
  return array.rank() == 1 ? array(all, new_axis) : array;
}

/// Room for one piece of a matrix at a time.
class Stage {
public:
  Stage() = default;
  Stage(std::string_view operation, Index count, DType dtype)
      : operation_(operation), room_(host_array(operation, {count}, dtype)) {}

  NDArray piece(const Shape& shape) const {
    return room_(range(0, shape[0] * shape[1])).reshape_view(shape, Order::f);
  }
  Bytes to_send(const NDArray& piece) const { return Outgoing(operation_, piece, Order::f).bytes; }
  Bytes to_receive(const NDArray& piece) const {
    return Incoming(operation_, piece, Order::f).bytes;
  }

private:
  std::string_view operation_;
  NDArray room_;
};

/// Rank 0's is the largest.
Index largest_part(const Tiles& tiles) { return tiles.local_shape(0)[0] * tiles.local_shape(0)[1]; }

/// To the root, or without one to all.
NDArray gather_blocks(const Matrix& matrix, std::optional<int> root) {
  constexpr std::string_view operation = "Matrix::gather";
  const Turn turn(operation);
  const Tiles tiles(matrix);
  Channel& channel = tiles.channel();
  const bool is_receiver = root.value_or(channel.rank) == channel.rank;
  NDArray whole;
  Outgoing own;
  Stage stage;
  channel.agree(operation, [&] {
    if (root) channel.require_rank(operation, "the root", *root);
    own = Outgoing(operation, matrix.local(), Order::f);
    whole = host_array(operation, is_receiver ? tiles.shape : Shape{0}, matrix.dtype());
    stage =
        Stage(operation, is_receiver && channel.size > 1 ? largest_part(tiles) : 0, matrix.dtype());
    return tiles.terms(matrix.dtype(), root ? text("root ", *root) : "");
  });
  Transfers transfers(channel.communicator);
  if (!is_receiver) transfers.send(own.bytes, *root);
  for (int rank = 0; is_receiver && rank < channel.size; ++rank) {
    const bool is_own = rank == channel.rank;
    const NDArray part = is_own ? own.dense : stage.piece(tiles.local_shape(rank));
    if (!root)
      broadcast_bytes(channel.communicator, is_own ? own.bytes : stage.to_receive(part), rank);
    if (root && !is_own) transfers.receive(stage.to_receive(part), rank);
    transfers.wait();
    copy_runs(part, &Run::second, as_columns(whole), &Run::first, tiles.runs(0, rank),
              tiles.runs(1, rank));
  }
  transfers.wait();
  return sent_home(whole);
}

}  // namespace

NDArray Matrix::gather() const { return gather_blocks(*this, {}); }
NDArray Matrix::gather(int root) const { return gather_blocks(*this, root); }

Matrix scatter(const NDArray& array, const Group& group, Tiling tiling, int root) {
  constexpr std::string_view operation = "scatter of a Matrix";
  const Turn turn(operation);
  Channel& channel = group.channel();
  const bool is_root = channel.rank == root;
  NDArray whole;
  channel.agree(operation, [&] {
    channel.require_rank(operation, "the root", root);
    if (is_root) touch(operation, array, Use::read), whole = array.to_host();
    return Terms{.options = text("root ", root)};
  });
  Outline outline(array);
  broadcast_value(channel.communicator, outline, root);
  std::optional<Matrix> matrix;
  Stage stage;
  channel.agree(operation, [&] {
    const Tiles tiles(operation, group, outline.shape(), tiling);
    matrix = tiles.allocate(operation, outline.dtype);
    stage = Stage(operation, is_root && channel.size > 1 ? largest_part(tiles) : 0, outline.dtype);
    return tiles.terms(outline.dtype);
  });
  const Tiles tiles(*matrix);
  Transfers transfers(channel.communicator);
  if (!is_root) transfers.receive(stage.to_receive(matrix->local()), root);
  // The root's own part comes last, while the one before it is under way.
  for (int step = 1; is_root && step <= channel.size; ++step) {
    const int rank = (root + step) % channel.size;
    if (rank != root) transfers.wait();
    const NDArray part = rank == root ? matrix->local() : stage.piece(tiles.local_shape(rank));
    copy_runs(as_columns(whole), &Run::first, part, &Run::second, tiles.runs(0, rank),
              tiles.runs(1, rank));
    if (rank != root) transfers.send(stage.to_send(part), rank);
  }
  transfers.wait();
  return *matrix;
}

Matrix Matrix::transpose() const {
  if (shape_.size() == 1) return copy();
  constexpr std::string_view operation = "transpose";
  const Turn turn(operation);
  const Tiles tiles(*this), turned = tiles.with_shape({shape_[1], shape_[0]});
  Channel& channel = tiles.channel();
  // The result's rows or columns that one rank holds here, first, and another there.
  const auto shared = [&](int axis, int from, int to) {
    return turned.runs(axis, tiles.cycle(1 - axis, from), turned.cycle(axis, to));
  };
  const auto shape_between = [&](int from, int to) {
    return Shape{length_of(shared(0, from, to)), length_of(shared(1, from, to))};
  };
  const int own = channel.rank;
  std::optional<Matrix> result;
  Stage outgoing, incoming;
  channel.agree(operation, [&] {
    touch(operation, local_, Use::read);
    Index most = 0;
    for (int rank = 0; rank < channel.size; ++rank) {
      for (const Shape& shape : {shape_between(own, rank), shape_between(rank, own)})
        most = std::max(most, rank == own ? 0 : shape[0] * shape[1]);
    }
    result = turned.allocate(operation, dtype());
    outgoing = Stage(operation, most, dtype());
    incoming = Stage(operation, most, dtype());
    return tiles.terms(dtype());
  });
  const NDArray source = local_.transpose();
  copy_runs(source, &Run::first, result->local(), &Run::second, shared(0, own, own),
            shared(1, own, own));
  for (int step = 1; step < channel.size; ++step) {
    const int to = (own + step) % channel.size, from = (own + channel.size - step) % channel.size;
    const NDArray sent = outgoing.piece(shape_between(own, to)),
                  received = incoming.piece(shape_between(from, own));
    copy_runs(source, &Run::first, sent, &Run::packed, shared(0, own, to), shared(1, own, to));
    Transfers transfers(channel.communicator);
    transfers.send(outgoing.to_send(sent), to);
    transfers.receive(incoming.to_receive(received), from);
    transfers.wait();
    copy_runs(received, &Run::packed, result->local(), &Run::second, shared(0, from, own),
              shared(1, from, own));
  }
  return *result;
}

}  // namespace ndx::mpi
