// Shares the lines of a Fourier transform among bundles and threads.
#pragma once

#include "cpu/iterate/loop_nest.hpp"
#include "cpu/kernels/fourier.hpp"

namespace ndx::cpu {

constexpr Index lanes_of(DType real) { return kernels::fourier_vector_bytes / itemsize(real); }

/// The threads that are worth starting for so many points in all.
int threads_for_transform(DType real, Index points);

/// The nest goes through the starts of the lines on both sides, counted in real numbers.
void sweep_lines(DType real, const kernels::FourierJob&, const LoopNest& lines, const void* from,
                 void* to);

/// For lines that are evenly spaced.
void sweep_lines(DType real, const kernels::FourierJob&, Index count, const void* from,
                 Index from_pitch, void* to, Index to_pitch);

}  // namespace ndx::cpu
