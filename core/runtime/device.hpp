// The memory of a backend that is a device. A failure is a BackendError, and lack of memory is
// std::bad_alloc. Nothing is done for 0 bytes.
#pragma once

#include <string_view>

#include "runtime/driver.hpp"

namespace ndx::runtime {

/// Why bytes cross, as abi::TransferRecord tells plugins.
enum class Cause { copy, operand, round_trip, pointer };

void* allocate_on(const Driver&, abi::Int bytes);
void release_on(const Driver&, void* memory, abi::Int bytes) noexcept;
void upload(const Driver&, void* to, const void* from, abi::Int bytes, Cause);
void download(const Driver&, void* to, const void* from, abi::Int bytes, Cause);
void synchronize(const Driver&);

/// For a device that has an abi::Exchange.
/// \{
void hand_over(const Driver&, void* stream);
void take_over(const Driver&, void* stream);
/// Keeps the owner of shared memory from reusing it while the borrower's work goes on. Any stream
/// but the default one may be gone by now, so then it waits for all.
void end_sharing(const Driver&, void* stream, bool was_lent) noexcept;
/// \}

}  // namespace ndx::runtime
