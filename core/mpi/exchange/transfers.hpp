// Bytes between ranks, in pieces that MPI's counts can hold, and arrays as such bytes.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx::mpi {

using Bytes = std::span<std::byte>;

/// The tags on a channel's communicator.
enum class Tag { collective, letter, enclosure };

/// The most bytes in one message.
inline constexpr std::size_t most_bytes = std::size_t{1} << 30;

/// A new array in the host's memory, whatever the backend.
NDArray host_array(std::string_view operation, const Shape&, DType, Order = Order::c);
/// The array itself, or a copy in the device where the model is.
NDArray beside(const NDArray& model, const NDArray&);

/// An array's elements as bytes in the host's memory: its own if they lie so, and otherwise a copy.
struct Outgoing {
  Outgoing() = default;
  Outgoing(std::string_view operation, const NDArray&, Order = Order::c);

  NDArray dense;
  Bytes bytes;  // only to be read
};

/// Bytes that are, or after finish() become, an array's elements.
struct Incoming {
  Incoming() = default;
  Incoming(std::string_view operation, const NDArray& target, Order = Order::c);
  void finish() const { target.assign(dense); }

  NDArray target, dense;
  Bytes bytes;
};

/// The dtype and shape of an array, as plain bytes.
struct Outline {
  Outline() = default;
  explicit Outline(const NDArray&);
  Shape shape() const { return std::vector(sizes, sizes + rank); }

  DType dtype = DType::float64;
  int rank = 0;
  Index sizes[max_rank] = {};
};

/// Messages that are under way together. Between two ranks they meet in the order of the calls.
class Transfers {
public:
  explicit Transfers(MPI_Comm communicator, Tag tag = Tag::collective)
      : communicator_(communicator), tag_(static_cast<int>(tag)) {}

  void send(Bytes, int to);
  void receive(Bytes, int from);
  bool are_complete();
  void wait();

private:
  MPI_Comm communicator_;
  int tag_;
  std::vector<MPI_Request> requests_;
};

void broadcast_bytes(MPI_Comm, Bytes, int root);
template <class T>
void broadcast_value(MPI_Comm communicator, T& value, int root) {
  broadcast_bytes(communicator, std::as_writable_bytes(std::span(&value, 1)), root);
}
std::string broadcast_text(MPI_Comm, std::string own, int root);
/// Each rank's number.
std::vector<Index> gather_numbers(MPI_Comm, Index own);

}  // namespace ndx::mpi
