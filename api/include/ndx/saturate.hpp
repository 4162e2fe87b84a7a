/// \file
/// ND4J's saturating conversion.
#pragma once

#include "ndx/ndarray.hpp"

namespace ndx {

/// As astype(), except that a finite value beyond the dtype's range becomes the nearest value
/// within it: 1005 as int8 is 127, and 1e6 as float16 is 65504.
NDX_API NDArray convert_data_ex(const NDArray&, DType);
/// The same into `out`, which has the same shape and any dtype.
NDX_API void convert_data_ex(const NDArray&, Destination out);
/// The same for `count` elements in two aligned buffers, which may overlap.
NDX_API void convert_data_ex(const void* source, DType source_dtype, void* target,
                             DType target_dtype, Index count);

}  // namespace ndx
