// Fourier transforms of several lines at once, one in each lane of a vector.
#pragma once

#include <span>

#include "ndx/abi/primitives/signal.hpp"
#include "ndx/shape.hpp"

namespace ndx::kernels {

/// It is the same for every instruction set, and so are the plans.
inline constexpr Index fourier_vector_bytes = 32;
/// That one call takes.
inline constexpr Index most_bundles = 8;
/// The largest prime that a stage takes.
inline constexpr Index largest_radix = 512;

/// Cuts a transform into `radix` shorter ones of length `span`. Tables hold complex numbers.
struct FourierStage {
  Index radix;
  Index span;
  const void* twiddles;  ///< w^(i j) for i below `span` and then j from 1, where w^(radix span) = 1
  const void* roots;     ///< for an odd radix, its own roots of unity
};

/// How lines lie in memory, counted in real numbers. A real line is taken in pairs.
struct FourierSide {
  Index step;  ///< from one complex number or pair to the next
  Index imag;  ///< from its first part to its second
};

struct FourierJob {
  abi::Transform kind;
  Index points;
  /// For a length of `points`, or half of that if it is even and one side is real.
  std::span<const FourierStage> stages;
  const void* half_turns = nullptr;  ///< in that case, -i w^k for k up to a quarter of `points`
  double scale = 1;
  FourierSide from{2, 1}, to{2, 1};
  /// Unless they are null, result k of line l is multiplied by a root to the power k l. One has it
  /// for each k and lane, as vectors of each part; the other for each first lane and k.
  const void *lane_turns = nullptr, *bundle_turns = nullptr;
};

/// Each function is for one precision.
struct FourierKernels {
  /// Transforms `bundles` vectors' worth of lines, which start at those offsets, from line number
  /// `first` on. The two sides may be the same lines. `room` holds one bundle more than those.
  void (*lines)(const FourierJob&, const void* from, const Index* from_offsets, void* to,
                const Index* to_offsets, Index first, Index bundles, void* room);
  /// Between the transform of a contiguous real line taken as `half` complex numbers, and the half
  /// of its own. It may work in place.
  void (*untangle)(const void* from, void* to, Index half, const void* half_turns,
                   bool is_backward);
  /// Multiplies contiguous complex numbers, perhaps by the conjugates of the factors, and in place.
  void (*multiply)(const void* from, const void* factors, void* to, Index count, bool conjugates);
};

const FourierKernels& fourier_kernels(DType real);

/// The bytes of room for one bundle.
constexpr Index bundle_bytes(Index points) { return (2 * points + 4) * fourier_vector_bytes; }

}  // namespace ndx::kernels
