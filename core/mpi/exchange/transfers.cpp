#include "mpi/exchange/transfers.hpp"

#include <algorithm>

#include "array/residence.hpp"
#include "dispatch/touch.hpp"
#include "mpi/exchange/session.hpp"
#include "ndx/backend.hpp"

namespace ndx::mpi {
namespace {

template <class Use>
void for_pieces(Bytes bytes, Use use) {
  for (std::size_t done = 0; done < bytes.size(); done += most_bytes)
    use(bytes.data() + done, static_cast<int>(std::min(most_bytes, bytes.size() - done)));
}

bool lies_on_host(const NDArray& array, Order order) {
  return array.is_contiguous(order) && array.device() == "cpu";
}

Bytes bytes_in(std::string_view operation, const NDArray& dense, Use use) {
  return {host_bytes(operation, dense, use),
          static_cast<std::size_t>(dense.size() * itemsize(dense.dtype()))};
}

}  // namespace

NDArray host_array(std::string_view operation, const Shape& shape, DType dtype, Order order) {
  NDArray array = allocate(operation, shape, dtype, order);
  place(array, nullptr);
  return array;
}

NDArray beside(const NDArray& model, const NDArray& array) {
  const std::string device = model.device();
  return device == "cpu" ? array.to_host() : array.to(load_backend(device));
}

Outgoing::Outgoing(std::string_view operation, const NDArray& array, Order order) : dense(array) {
  if (!lies_on_host(array, order)) {
    dense = host_array(operation, array.shape(), array.dtype(), order);
    dense.assign(array);
  }
  bytes = bytes_in(operation, dense, Use::read);
}

Incoming::Incoming(std::string_view operation, const NDArray& array, Order order)
    : target(array),
      dense(lies_on_host(array, order)
                ? array
                : host_array(operation, array.shape(), array.dtype(), order)),
      bytes(bytes_in(operation, dense, Use::write)) {}

Outline::Outline(const NDArray& array) : dtype(array.dtype()), rank(array.rank()) {
  std::ranges::copy(array.shape(), sizes);
}

void Transfers::send(Bytes bytes, int to) {
  for_pieces(bytes, [&](void* start, int count) {
    check(MPI_Isend(start, count, MPI_BYTE, to, tag_, communicator_, &requests_.emplace_back()));
  });
}

void Transfers::receive(Bytes bytes, int from) {
  for_pieces(bytes, [&](void* start, int count) {
    check(MPI_Irecv(start, count, MPI_BYTE, from, tag_, communicator_, &requests_.emplace_back()));
  });
}

bool Transfers::are_complete() { return std::ranges::all_of(requests_, is_complete); }

void Transfers::wait() {
  check(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE));
  requests_.clear();
}

void broadcast_bytes(MPI_Comm communicator, Bytes bytes, int root) {
  for_pieces(bytes, [&](void* start, int count) {
    check(MPI_Bcast(start, count, MPI_BYTE, root, communicator));
  });
}

std::string broadcast_text(MPI_Comm communicator, std::string own, int root) {
  std::size_t length = own.size();
  broadcast_value(communicator, length, root);
  own.resize(length);
  broadcast_bytes(communicator, std::as_writable_bytes(std::span(own)), root);
  return own;
}

std::vector<Index> gather_numbers(MPI_Comm communicator, Index own) {
  int size = 0;
  check(MPI_Comm_size(communicator, &size));
  std::vector<Index> numbers(size);
  check(MPI_Allgather(&own, 1, MPI_INT64_T, numbers.data(), 1, MPI_INT64_T, communicator));
  return numbers;
}

}  // namespace ndx::mpi
