/// \file
/// What ndx lends to a backend: its threads, and the memory that it keeps. Since ABI 1.1.
#pragma once

#include "ndx/abi/types.hpp"

namespace ndx::abi {

/// Does some of a part's work, and returns whether that part is finished.
using Step = bool (*)(void* context, Int part);

/// It lives for ever, no member is null, and any thread may call them.
struct Host {
  std::uint64_t size;  ///< of this struct, in bytes
  /// The threads for a call on this thread: the limit, or 1 where the caller is one of a team.
  Int (*threads)();
  /// As many of those as have a core to themselves just now, unless the user chose the number.
  /// It is for a backend with threads of its own that spin while they wait for each other.
  Int (*uncrowded_threads)();
  /// Steps through up to 1024 parts, on up to as many of ndx's threads, until all are finished. One
  /// part's steps never overlap, but may run on different threads, and one thread may have to do
  /// them all. So a step must not wait for another part: it returns false, and is called again.
  void (*share)(Int parts, Step step, void* context);
  /// Gives the freed memory that ndx keeps back to the system, for when an allocation has failed.
  void (*release_memory)();
};

}  // namespace ndx::abi
