// clang passes a 256-bit or 512-bit vector in memory unless the whole file is compiled for that
// width, whatever the calling function's own target. SLEEF expects it in a register.
#pragma once

namespace ndx::kernels {

/// Sets `first` to `function(first, rest...)`, from a file that is compiled for the width of Raw.
template <class Raw, class... Rest>
void call_with_registers(Raw (*function)(Raw, Rest...), Raw& first, const Rest&... rest);

}  // namespace ndx::kernels
