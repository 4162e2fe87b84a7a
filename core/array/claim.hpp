// Holding a buffer without a handle, so that it still shows whether the program can reach it.
#pragma once

#include <utility>

#include "array/access.hpp"

namespace ndx {

template <Holder by>
class Claim {
public:
  explicit Claim(const NDArray& array) : buffer_(detail::Access::buffer(array)) {
    buffer_->retain(by);
  }
  Claim(Claim&& other) noexcept : buffer_(std::exchange(other.buffer_, nullptr)) {}
  Claim& operator=(Claim&& other) noexcept {
    std::swap(buffer_, other.buffer_);
    return *this;
  }
  ~Claim() { reset(); }

  detail::Buffer* get() const { return buffer_; }
  detail::Buffer* operator->() const { return buffer_; }
  void reset() {
    if (buffer_ != nullptr) std::exchange(buffer_, nullptr)->release(by);
  }

  /// A handle to some of the elements, from `offset` bytes on.
  NDArray view(Index offset, DType dtype, Shape shape, Shape strides) const {
    buffer_->retain();
    NDArray array = detail::Access::adopt(buffer_, dtype, std::move(shape), std::move(strides));
    detail::Access::set_offset(array, offset);
    return array;
  }

private:
  detail::Buffer* buffer_;
};

/// An array whose buffer something else keeps alive for as long as it is used.
class Borrowed {
public:
  explicit Borrowed(const NDArray& lent) : array(detail::Access::uncounted(lent)) {}
  Borrowed(Borrowed&& other) noexcept : Borrowed(other.array) {}
  Borrowed& operator=(Borrowed&&) = delete;
  ~Borrowed() { detail::Access::forget(array); }

  NDArray array;
};

}  // namespace ndx
