#include "array/sharing.hpp"

#include "array/backing.hpp"
#include "runtime/device.hpp"

namespace ndx {

Loan::Loan(const NDArray& array, void* stream) : array_(placed(array)), stream_(stream) {
  if (is_on_host(array)) return;
  Backing& backing = *detail::Access::buffer(array)->backing;
  const auto lock = backing.lock();
  if (backing.device == nullptr || backing.device->exchange() == nullptr) return;
  runtime::hand_over(*backing.device, stream);
  device_ = backing.device;
  backing.shared_start = static_cast<std::byte*>(backing.on_device);
  ++backing.sharers;
}

Loan::~Loan() {
  if (device_ == nullptr) return;
  runtime::end_sharing(*device_, stream_, true);
  --detail::Access::buffer(array_)->backing->sharers;
}

NDArray borrowed(const NDArray& layout, const runtime::Driver& device,
                 std::shared_ptr<const void> owner) {
  using detail::Access;
  const Index first = Extent(layout).first;
  const NDArray whole =
      Access::adopt(foreign_buffer(nullptr, std::move(owner)), layout.dtype(), {0}, {1});
  detail::Buffer& buffer = *Access::buffer(whole);
  Backing& backing = *buffer.backing;
  buffer.start = nullptr;
  backing.device = &device;
  backing.is_placed = true;
  backing.sharers = 1;
  if (layout.size() > 0) backing.on_device = backing.shared_start = bytes_of(layout) + first;
  NDArray view =
      Access::view(whole, -first, layout.dtype(), Shape(layout.shape()), Shape(layout.strides()));
  if (!layout.is_writable()) Access::make_read_only(view);
  return view;
}

std::byte* shared_address(const NDArray& array) {
  if (is_on_host(array)) return nullptr;
  std::byte* const start = detail::Access::buffer(array)->backing->shared_start;
  return start != nullptr ? start + detail::Access::offset(array) : nullptr;
}

}  // namespace ndx
