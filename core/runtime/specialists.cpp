#include "runtime/specialists.hpp"

#include <algorithm>

#include "base/elements.hpp"
#include "ndx/errors.hpp"
#include "runtime/discovery.hpp"
#include "runtime/registry.hpp"

namespace ndx::runtime {
namespace {

constinit std::atomic<const Driver*> found_specialists[primitive_ids][dtype_count] = {};

const Driver* find_specialist(Specialty wanted) {
  if (settings().fallback) return nullptr;
  for (const Manifest& manifest : discover(ModuleKind::backend)) {
    if (manifest.is_abstract || std::ranges::count(manifest.default_for, wanted) == 0) continue;
    try {
      const Driver& driver = open_specialist(manifest);
      if (driver.device() == nullptr && driver.offers(wanted.primitive)) return &driver;
    } catch (const BackendError&) {
      if (settings().definitions.contains(manifest.name)) throw;
    }
  }
  return nullptr;
}

}  // namespace

void note_specialties(const std::vector<Manifest>& manifests) {
  if (settings().fallback) return;
  for (const Manifest& manifest : manifests) {
    for (const auto& [primitive, dtype] : manifest.default_for)
      specialties[static_cast<int>(primitive)] |= 1U << static_cast<int>(dtype);
  }
}

const Driver* specialist_for(abi::Primitive primitive, DType dtype) {
  auto& found = found_specialists[static_cast<int>(primitive)][static_cast<int>(dtype)];
  if (const Driver* driver = found.load()) return driver;
  if (const Driver* driver = find_specialist({primitive, dtype})) return found = driver;
  specialties[static_cast<int>(primitive)] &= ~(1U << static_cast<int>(dtype));
  return nullptr;
}

}  // namespace ndx::runtime
