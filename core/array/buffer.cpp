#include "array/buffer.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <numeric>

#include "array/access.hpp"
#include "base/shapes.hpp"
#include "runtime/memory_source.hpp"

namespace ndx {
namespace {

using detail::Access;
using detail::Buffer;

Buffer* new_buffer(Index element_bytes) {
  Index bytes = 0;
  if (__builtin_add_overflow(element_bytes, cache_line, &bytes)) throw std::bad_alloc();
  const Block block = acquire_block(bytes);
  auto* buffer = new (block.start) Buffer;
  buffer->block = block;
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

[[gnu::noinline]] Buffer* backend_buffer(const abi::Factory* factory, Index bytes,
                                         std::byte*& data) {
  data = static_cast<std::byte*>(factory->allocate(factory->context, bytes));
  if (data == nullptr) throw std::bad_alloc();
  std::shared_ptr<const void> owner(data, [factory, bytes](std::byte* unused) {
    factory->release(factory->context, unused, bytes);
  });
  Buffer* buffer = new_buffer(0);
  buffer->factory = factory;
  buffer->owner = std::move(owner);
  return buffer;
}

/// The elements come from the current backend if it has memory of its own.
[[gnu::always_inline]] inline Buffer* element_buffer(Index bytes, std::byte*& data) {
  const abi::Factory* factory = runtime::current_factory_role();
  if (factory != nullptr && bytes > 0) return backend_buffer(factory, bytes, data);
  Buffer* buffer = new_buffer(bytes);
  data = buffer->block.start + cache_line;
  return buffer;
}

NDArray allocate_dense(const Shape& shape, DType dtype, Index count, const Shape& strides) {
  return Access::create(shape, strides, count, dtype, [&](std::byte*& data) {
    return element_buffer(count * itemsize(dtype), data);
  });
}

}  // namespace

void Buffer::release() noexcept {
  // The last holder needs no atomic write: nobody else can be counting.
  if (references.load(std::memory_order_acquire) != 1 &&
      references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  const Block home = block;
  this->~Buffer();
  release_block(home);
}

Buffer* foreign_buffer(std::shared_ptr<const void> owner) {
  Buffer* buffer = new_buffer(0);
  buffer->owner = std::move(owner);
  buffer->is_foreign = true;
  return buffer;
}

NDArray allocate(std::string_view operation, const Shape& shape, DType dtype, Order order) {
  const Index count = checked_count(operation, shape, dtype);
  return allocate_dense(shape, dtype, count, dense_strides(shape, order));
}

NDArray allocate_like(std::string_view operation, const Shape& shape, DType dtype,
                      const Shape& model) {
  const Index count = checked_count(operation, shape, dtype);
  return allocate_dense(shape, dtype, count, strides_like(shape, model));
}

NDArray allocate_twin(const NDArray& contiguous) {
  return allocate_dense(contiguous.shape(), contiguous.dtype(), contiguous.size(),
                        contiguous.strides());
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
  return buffer != nullptr && !buffer->is_foreign &&
         buffer->references.load(std::memory_order_acquire) == 1;
}

}  // namespace ndx
