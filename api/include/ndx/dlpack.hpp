/// \file
/// Exchange with NumPy, PyTorch and others through DLPack, without a copy.
#pragma once

#include "ndx/ndarray.hpp"

// Defined by <dlpack/dlpack.h>, which a program that only passes them on does not need.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace ndx {

/// A DLPack 1.x tensor over the array's memory, which it keeps alive until the receiver calls its
/// deleter, once and from any thread. It says whether the array is read-only.
[[nodiscard]] NDX_API DLManagedTensorVersioned* to_dlpack(const NDArray&);
/// The same for receivers older than DLPack 1.0. A read-only array is a ValueError.
[[nodiscard]] NDX_API DLManagedTensor* to_dlpack_legacy(const NDArray&);

/// A view of a tensor in host memory, which takes the tensor over: the last array to use it calls
/// its deleter. If this throws, the tensor is still the caller's.
/// \{
NDX_API NDArray from_dlpack(DLManagedTensorVersioned*);
NDX_API NDArray from_dlpack(DLManagedTensor*);
/// \}

}  // namespace ndx
