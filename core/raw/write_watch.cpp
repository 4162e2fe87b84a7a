#include "ndx/write_watch.hpp"

#include <cstring>
#include <exception>
#include <memory>

#include "array/access.hpp"
#include "cpu/iterate/map.hpp"
#include "dispatch/touch.hpp"

namespace ndx {

namespace {

NDArray dense_on_host(const NDArray& array) {
  NDArray copy = allocate("watch", array.shape(), array.dtype());
  cpu::copy_elements(array, copy);
  return copy;
}

}  // namespace

struct detail::WriteWatch::State {
  const char* operation;
  Shape shape;
  NDArray watched;
  NDArray before;
  int exceptions = std::uncaught_exceptions();
};

void detail::WriteWatch::start(const char* operation, const NDArray& copy, void* element) {
  if (copy.size() == 0) return;
  const auto* first = host_bytes(operation, copy);
  const NDArray watched =
      element != nullptr
          ? Access::view(copy, static_cast<std::byte*>(element) - first, copy.dtype(), {}, {})
          : copy;
  state_ = new State{operation, copy.shape(), watched, dense_on_host(watched)};
}

void detail::WriteWatch::finish() {
  const std::unique_ptr<const State> state(state_);
  if (std::uncaught_exceptions() > state->exceptions) return;
  const NDArray after = dense_on_host(state->watched);
  if (std::memcmp(host_bytes(state->operation, after), host_bytes(state->operation, state->before),
                  after.size() * itemsize(after.dtype())) != 0)
    refuse_lost_write(state->operation, state->shape);
}

}  // namespace ndx
