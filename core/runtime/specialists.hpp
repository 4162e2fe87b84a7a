// Specialists: backends whose manifests make them the default fallback for some primitives in some
// dtypes. None is loaded before such a task comes, and other tasks never make a detour for one.
#pragma once

#include <atomic>
#include <vector>

#include "runtime/driver.hpp"

namespace ndx::runtime {

/// For each primitive, a bit for each dtype that may have a specialist.
inline constinit std::atomic<unsigned> specialties[primitive_ids] = {};

/// The dtype is that of the task's first output.
inline bool may_have_specialist(abi::Primitive primitive, DType dtype) {
  const unsigned dtypes = specialties[static_cast<int>(primitive)].load(std::memory_order_relaxed);
  return dtypes != 0 && (dtypes >> static_cast<int>(dtype) & 1) != 0;
}

/// Sets `specialties`, unless the configuration names its own fallbacks.
NDX_API void note_specialties(const std::vector<Manifest>&);

/// The first, by priority, that loads and offers the primitive; null if there is none. Throws
/// BackendError only for one that the user has configured.
NDX_API const Driver* specialist_for(abi::Primitive, DType);

}  // namespace ndx::runtime
