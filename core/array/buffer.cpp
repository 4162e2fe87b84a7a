#include "array/buffer.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <numeric>

#include "array/access.hpp"
#include "array/backing.hpp"
#include "array/residence.hpp"
#include "base/shapes.hpp"
#include "runtime/roles.hpp"

namespace ndx {
namespace {

using detail::Access;
using detail::Buffer;

Buffer* new_buffer(Index element_bytes) {
  Index bytes = 0;
  if (__builtin_add_overflow(element_bytes, cache_line, &bytes)) throw std::bad_alloc();
  const Block block = acquire_block(bytes);
  auto* buffer = new (block.start) Buffer;
  buffer->allocation = block.allocation;
  buffer->capacity = block.capacity;
  return buffer;
}

/// Dense strides whose order follows the magnitudes in `model`; ties keep C order.
Shape strides_like(const Shape& shape, const Shape& model) {
  // Axes of size 1 and broadcast ones say nothing about order, so they keep their places.
  int places[max_rank];
  int telling = 0;
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (shape[axis] > 1 && model[axis] != 0) places[telling++] = axis;
  }
  int outermost_first[max_rank];
  std::iota(outermost_first, outermost_first + shape.size(), 0);
  for (int i = 1; i < telling; ++i) {
    for (int j = i; j > 0; --j) {
      int& outer = outermost_first[places[j - 1]];
      int& inner = outermost_first[places[j]];
      if (std::abs(model[outer]) < std::abs(model[inner])) std::swap(outer, inner);
    }
  }
  Shape strides = shape;
  Index stride = 1;
  for (int i = rank_of(shape); i-- > 0;) {
    strides[outermost_first[i]] = stride;
    stride *= std::max<Index>(shape[outermost_first[i]], 1);
  }
  return strides;
}

[[gnu::noinline]] void drop(Backing* backing) noexcept { delete backing; }

[[gnu::always_inline]] inline Buffer* plain_buffer(Index bytes) {
  Buffer* buffer = new_buffer(bytes);
  buffer->start.store(reinterpret_cast<std::byte*>(buffer) + cache_line, std::memory_order_relaxed);
  return buffer;
}

Buffer* buffer_over(std::unique_ptr<Backing> backing, std::byte* start) {
  Buffer* buffer = new_buffer(0);
  buffer->start.store(start, std::memory_order_relaxed);
  buffer->backing = backing.release();
  return buffer;
}

/// The elements are the current backend's if it has memory of its own.
[[gnu::noinline]] Buffer* backend_buffer(Index bytes, bool is_deferred) {
  const runtime::Driver* driver = runtime::array_driver();
  const abi::Factory* factory = driver != nullptr && bytes > 0 ? driver->factory() : nullptr;
  const bool waits = is_deferred || runtime::is_any_loaded(runtime::Role::device);
  if (factory == nullptr && !waits) return plain_buffer(bytes);
  auto backing = std::make_unique<Backing>();
  backing->bytes = bytes;
  backing->factory = factory;
  backing->device = Beside::device();
  if (backing->device == nullptr && driver != nullptr && driver->device() != nullptr)
    backing->device = driver;
  std::byte* start = waits ? nullptr : backing->allocate_on_host();
  return buffer_over(std::move(backing), start);
}

[[gnu::always_inline]] inline NDArray allocate_dense(const Shape& shape, DType dtype, Index count,
                                                     const Shape& strides, bool is_in_c_order) {
  using runtime::Role;
  const Index bytes = count * itemsize(dtype);
  return Access::create(shape, strides, count, dtype, is_in_c_order, [=] {
    const bool is_deferred = count >= least_deferred;
    Buffer* buffer =
        is_deferred || runtime::is_any_loaded(Role::unsettled | Role::factory | Role::device)
            ? backend_buffer(bytes, is_deferred)
            : plain_buffer(bytes);
    buffer->bytes = bytes;
    buffer->dtype = static_cast<std::uint8_t>(dtype);
    return buffer;
  });
}

}  // namespace

void Buffer::release(Holder by) noexcept {
  // The last holder needs no atomic write: nobody else can be counting.
  const auto unit = static_cast<std::uint64_t>(by);
  if (holders.load(std::memory_order_acquire) != unit &&
      holders.fetch_sub(unit, std::memory_order_acq_rel) != unit) {
    return;
  }
  if (backing != nullptr) [[unlikely]]
    drop(backing);
  release_block({reinterpret_cast<std::byte*>(this), allocation, capacity});
}

Buffer* foreign_buffer(std::byte* start, std::shared_ptr<const void> owner) {
  std::unique_ptr<Backing> backing;
  if (owner.use_count() > 0) {
    backing = std::make_unique<Backing>();
    backing->owner = std::move(owner);
  }
  Buffer* buffer = buffer_over(std::move(backing), start);
  // An array of no elements may have no address, and is on the host all the same.
  if (start == nullptr) buffer->start = reinterpret_cast<std::byte*>(buffer);
  buffer->is_foreign = true;
  buffer->exposure.store(to_reads | to_writes, std::memory_order_relaxed);
  return buffer;
}

NDArray allocate(std::string_view operation, const Shape& shape, DType dtype, Order order) {
  const Index count = checked_count(operation, shape, dtype);
  return allocate_dense(shape, dtype, count, dense_strides(shape, order), order == Order::c);
}

NDArray allocate_like(std::string_view operation, const Shape& shape, DType dtype,
                      const Shape& model) {
  const Index count = checked_count(operation, shape, dtype);
  const Shape strides = strides_like(shape, model);
  return allocate_dense(shape, dtype, count, strides, is_dense(shape, strides, Order::c));
}

NDArray allocate_twin(const NDArray& contiguous, DType dtype) {
  return allocate_dense(contiguous.shape(), dtype, contiguous.size(), contiguous.strides(),
                        Access::was_made_in_c_order(contiguous));
}

NDArray host_scalar(const Scalar& number, DType dtype) {
  NDArray array = allocate_dense({}, dtype, 1, {}, true);
  number.store(bytes_of(array), dtype);
  return array;
}

NDArray with_new_values(NDArray copy) {
  if (Buffer* buffer = Access::buffer(copy)) buffer->holds_new_values = true;
  return stand_in(std::move(copy));
}

bool has_new_values(const NDArray& array) {
  const Buffer* buffer = Access::buffer(array);
  return buffer != nullptr && buffer->holds_new_values;
}

bool is_sole_owner(const NDArray& array) {
  const Buffer* buffer = Access::buffer(array);
  return buffer != nullptr && !buffer->is_foreign && buffer->count(Holder::handle) == 1;
}

}  // namespace ndx
