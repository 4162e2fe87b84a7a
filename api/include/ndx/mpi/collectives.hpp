/// \file
/// Passing arrays of any dtype, layout and size between ranks.
///
/// A result is on the device of the rank's own argument or, if that is ignored, where new arrays
/// go. No gradient follows an array to another rank, so one that a gradient follows is a
/// ValueError.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ndx/mpi/group.hpp"
#include "ndx/ndarray.hpp"

namespace ndx::mpi {

/// The ranks' arrays, which have one shape and dtype, combined as by add, minimum and maximum. So
/// the dtype stays, and a NaN wins. The half types are added as float32.
/// \{
NDX_API NDArray all_sum(const NDArray&, const Group& = world());
NDX_API NDArray all_min(const NDArray&, const Group& = world());
NDX_API NDArray all_max(const NDArray&, const Group& = world());
/// \}

/// Every rank's array, which is floating or complex, becomes the mean of them all. It is returned
/// too.
NDX_API NDArray average_and_propagate(Destination, const Group& = world());
/// The same for each array of a map, such as a network's gradients.
NDX_API void average_and_propagate(const std::map<std::string, NDArray>&, const Group& = world());

/// The root's array: itself there, and a copy on the other ranks, whose arguments are ignored.
NDX_API NDArray broadcast(const NDArray&, const Group& = world(), int root = 0);

/// The ranks' arrays joined along an axis, on which alone their shapes may differ.
NDX_API NDArray all_gather(const NDArray&, int axis, const Group& = world());
/// The same on the root, and an empty array elsewhere.
NDX_API NDArray gather(const NDArray&, int axis, const Group& = world(), int root = 0);

/// Options of scatter along an axis.
struct ScatterOptions {
  int root = 0;  ///< Whose array and `sizes` count.
  /// The length of each rank's part. By default they are even, or the first ones longer by one.
  std::vector<Index> sizes = {};
};
/// A copy of this rank's part of the root's array.
NDX_API NDArray scatter(const NDArray&, int axis, const Group& = world(),
                        const ScatterOptions& = {});

/// Options of exchange_halos.
struct HaloOptions {
  Index width = 1;  ///< Of each halo.
  bool periodic =
      false;  ///< Whether the ends meet. If not, the halos beyond them stay as they are.
};
/// The ranks hold consecutive parts of an axis, each with a halo before and after it. This fills
/// the halos from the parts that they overlap, which may be thinner than a halo, or empty.
NDX_API void exchange_halos(Destination, int axis, const Group& = world(), const HaloOptions& = {});

/// Sends a copy to one rank; not collective. It may wait until that rank is in a call of ndx::mpi,
/// which need not be the receive, so two ranks may both send first.
NDX_API void send(const NDArray&, int to, const Group& = world(), int tag = 0);
/// The oldest array that the rank has sent with this tag; not collective. A ValueError if none can
/// come, as that rank has left, is in a collective call, or is waiting in turn for this one.
NDX_API NDArray receive(int from, const Group& = world(), int tag = 0);

}  // namespace ndx::mpi
