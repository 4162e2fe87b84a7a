/// \file
/// Exchange with NumPy, PyTorch and others through DLPack, without a copy.
///
/// `stream` counts only for memory on a GPU. It is the `cudaStream_t` on which the other library
/// works, and null is the default stream. The two sides' work is ordered without waiting for it.
#pragma once

#include <utility>

#include "ndx/ndarray.hpp"

// Defined by <dlpack/dlpack.h>, which a program that only passes them on does not need.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace ndx {

/// A DLPack 1.x tensor over the array's memory, which it keeps alive until the receiver calls its
/// deleter, once and from any thread. It says whether the array is read-only.
[[nodiscard]] NDX_API DLManagedTensorVersioned* to_dlpack(const NDArray&, void* stream = nullptr);
/// The same for receivers older than DLPack 1.0. A read-only array is a ValueError.
[[nodiscard]] NDX_API DLManagedTensor* to_dlpack_legacy(const NDArray&, void* stream = nullptr);
/// The type and the number of the device that such a tensor would name; (1, 0) is the host.
NDX_API std::pair<int, int> dlpack_device(const NDArray&);

/// A view of a tensor in the memory of the host or of a loaded device. It takes the tensor over:
/// the last array to use it calls its deleter. If this throws, the tensor is still the caller's.
/// \{
NDX_API NDArray from_dlpack(DLManagedTensorVersioned*, void* stream = nullptr);
NDX_API NDArray from_dlpack(DLManagedTensor*, void* stream = nullptr);
/// \}

}  // namespace ndx
