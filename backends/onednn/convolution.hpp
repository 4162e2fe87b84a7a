// The conv primitive in float32, for up to three axes of positions.
#pragma once

#include "ndx/abi/host.hpp"
#include "ndx/abi/primitives/signal.hpp"

namespace ndx::onednn {

/// Whether it has enough channels and images for oneDNN's way, in contiguous arrays.
bool suits_convolution(const abi::Task&);

/// Threads share the images, a few at a time, which stay in the cache while they are turned into
/// oneDNN's layouts and back.
void convolve(const abi::Host&, const abi::Task&);

}  // namespace ndx::onednn
