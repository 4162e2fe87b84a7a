// ndx's half of dlpack.py, which calls it through ctypes. It holds one array at a time.
#include <memory>
#include <vector>

#include "ndx/creation.hpp"
#include "ndx/dlpack.hpp"
#include "ndx/npy.hpp"
#include "ndx/wrap.hpp"

using namespace ndx;

namespace {

NDArray held;
std::weak_ptr<const void> watched;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

/// Holds one of the VIEWS of dlpack.py, over memory that is watched.
void make(int dtype, int view) {
  const auto memory = std::make_shared<std::vector<std::complex<double>>>(24);
  watched = memory;
  const NDArray a = wrap(memory->data(), DType{dtype}, {2, 3, 4}, {12, 4, 1}, memory);
  a.assign(arange(24).reshape({2, 3, 4}));
  const NDArray views[] = {a, a.transpose(), a(all, range(none, none, -1), range(1, none, 2)),
                           a(1, 2, 3), a(range(0, 0))};
  held = views[view];
}

bool is_memory_alive() { return !watched.expired(); }
void drop() { held = NDArray(); }
void make_read_only() { held = held.read_only(); }
bool is_writable() { return held.is_writable(); }
void fill(int value) { held.assign(value); }

/// The held array as an .npy file; returns its length.
std::size_t save(std::byte* room) {
  const std::vector<std::byte> file = to_npy(held);
  return std::copy(file.begin(), file.end(), room) - room;
}

void* give(bool is_versioned) {
  return is_versioned ? static_cast<void*>(to_dlpack(held)) : to_dlpack_legacy(held);
}

void receive(void* tensor, bool is_versioned) {
  held = is_versioned ? from_dlpack(static_cast<DLManagedTensorVersioned*>(tensor))
                      : from_dlpack(static_cast<DLManagedTensor*>(tensor));
}
}
#pragma GCC visibility pop
