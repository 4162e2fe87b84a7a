// OpenBLAS's threads and buffers, which the linker makes it ask of resources.cpp. Its own allocator
// tries for ever when address space runs out, and takes a buffer for every core as it loads.
#pragma once

namespace ndx::fortran::openblas {

/// No build of OpenBLAS for these processors expects more.
inline constexpr int buffer_mebibytes = 128;

/// For a call on this thread, if there is memory for them.
int wanted_threads();

/// Those that this thread holds, after a call has been unwound.
void take_back_buffers();

}  // namespace ndx::fortran::openblas
