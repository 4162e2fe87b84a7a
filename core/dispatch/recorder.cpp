#include "dispatch/recorder.hpp"

#include "base/message.hpp"

namespace ndx {
namespace {

using detail::Access;

constinit Roster<std::atomic<std::uint32_t>> serials;
constinit std::atomic<std::uint32_t> last_serial{0};

/// Whether this thread's recorder may have to know of the array. It removes a tag whose recorder is
/// gone.
bool concerns_recorder(std::string_view operation, const NDArray& array) {
  detail::Buffer* buffer = Access::buffer(array);
  if (buffer == nullptr) return false;
  const Recorder* own = Recorder::current();
  std::uint64_t tag = buffer->tag.load(std::memory_order_relaxed);
  if (tag != 0 && own != nullptr && own->name_of(array) != 0) return true;
  if (tag != 0) {
    serials.for_taken([&](const auto& serial) {
      if (serial.item != tag >> 32) return;
      fail<ValueError>(operation, "another thread is taking a gradient through the array of shape ",
                       array.shape(),
                       "; work on it in that thread, or hand over its stop_gradient()");
    });
    buffer->tag.compare_exchange_strong(tag, 0);
  }
  return own != nullptr && buffer->count(Holder::tape) > 0;
}

}  // namespace

Recorder::Recorder() : serial_(serials.take()) {
  do {
    serial_.item = ++last_serial;
  } while (serial_.item == 0);
  current_ = this;
}

Recorder::~Recorder() {
  current_ = nullptr;
  serial_.item = 0;
  serial_.is_taken = false;
}

bool Recorder::takes(const Task& task) {
  bool is_concerned = false;
  for (const Arrays& arrays : {task.inputs, task.outputs}) {
    for (const NDArray* array : arrays) is_concerned |= concerns_recorder(task.operation, *array);
  }
  if (is_concerned) {
    current_->record(task);
  } else {
    for (const NDArray* output : task.outputs) count_write(*output);
  }
  return is_concerned;
}

void Recorder::note_use(std::string_view operation, const NDArray& array, Use use) {
  if (concerns_recorder(operation, array)) return current_->use(operation, array, use);
  if (use == Use::write) count_write(array);
}

bool Recorder::follows(std::string_view operation, const NDArray& array) {
  return is_watched(array) && concerns_recorder(operation, array) && current_->is_following(array);
}

std::uint32_t Recorder::name_of(const NDArray& array) const {
  const detail::Buffer* buffer = Access::buffer(array);
  const std::uint64_t tag = buffer != nullptr ? buffer->tag.load(std::memory_order_relaxed) : 0;
  return tag >> 32 == serial_.item.load(std::memory_order_relaxed) ? static_cast<std::uint32_t>(tag)
                                                                   : 0;
}

std::uint32_t Recorder::give_name(const NDArray& array) {
  if (const std::uint32_t name = name_of(array)) return name;
  Access::buffer(array)->tag.store(std::uint64_t{serial_.item} << 32 | ++names_,
                                   std::memory_order_relaxed);
  return names_;
}

}  // namespace ndx
