#include "ndx/dlpack.hpp"

#include <bit>
#include <cstdint>
#include <memory>

#include "array/sharing.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "dispatch/touch.hpp"
#include "io/dlpack_types.hpp"
#include "ndx/wrap.hpp"
#include "runtime/device.hpp"
#include "runtime/registry.hpp"
#include "runtime/roles.hpp"

namespace ndx {
namespace {

constexpr int boolean_code = 6;  // kDLBool, which is also newer than the oldest header in use

DLDataType dlpack_type(DType dtype) {
  int code = kDLFloat;
  if (dtype == DType::boolean) code = boolean_code;
  if (is_signed_integer(dtype)) code = kDLInt;
  if (is_unsigned_integer(dtype)) code = kDLUInt;
  if (dtype == DType::bfloat16) code = kDLBfloat;
  if (is_complex(dtype)) code = kDLComplex;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * itemsize(dtype)), 1};
}

DType dtype_for(DLDataType type) {
  for (int i = 0; i < dtype_count; ++i) {
    const DLDataType known = dlpack_type(static_cast<DType>(i));
    if (known.code == type.code && known.bits == type.bits && type.lanes == 1) {
      return static_cast<DType>(i);
    }
  }
  fail<DTypeError>("from_dlpack", "no dtype has type code ", type.code, ", ", type.bits,
                   " bits and ", type.lanes, " lanes; convert the tensor before exporting it");
}

template <class Managed>
Managed* exported(const NDArray& array, void* stream) {
  struct Export {
    Export(const NDArray& whole, void* stream) : array(whole), loan(whole, stream) {}
    NDArray array;
    Loan loan;
    Managed managed = {};
  };
  const Exposure how = array.is_writable() ? to_writes : to_reads;
  expose("to_dlpack", array, how);
  auto held = std::make_unique<Export>(array, stream);
  DLDevice device = {kDLCPU, 0};
  std::byte* data = shared_address(array);
  if (const runtime::Driver* lender = held->loan.device()) {
    device = {std::bit_cast<DLDeviceType>(lender->exchange()->dlpack_type),
              lender->exchange()->dlpack_id};
  } else {
    data = exposed_bytes("to_dlpack", array, how);
  }
  // DLPack's fields are not const, but a receiver only reads them.
  held->managed.dl_tensor = {.data = data,
                             .device = device,
                             .ndim = array.rank(),
                             .dtype = dlpack_type(array.dtype()),
                             .shape = const_cast<Index*>(held->array.shape().begin()),
                             .strides = const_cast<Index*>(held->array.strides().begin()),
                             .byte_offset = 0};
  held->managed.manager_ctx = held.get();
  held->managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->manager_ctx); };
  return &held.release()->managed;
}

/// The backend that can address the tensor, or null for the host.
const runtime::Driver* device_of(const DLTensor& tensor) {
  // As an integer, since a newer producer may name a device that the enumeration lacks.
  const auto type = std::bit_cast<std::int32_t>(tensor.device.device_type);
  if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost || type == kDLCUDAManaged)
    return nullptr;
  const runtime::Driver* current = runtime::array_driver();
  std::vector<const runtime::Driver*> drivers = runtime::loaded_devices();
  if (current != nullptr) drivers.insert(drivers.begin(), current);
  for (const runtime::Driver* driver : drivers) {
    const abi::Exchange* exchange = driver->exchange();
    if (exchange != nullptr && exchange->dlpack_type == type &&
        exchange->dlpack_id == tensor.device.device_id) {
      return driver;
    }
  }
  fail<ValueError>("from_dlpack", "the tensor is on a device of type ", type, ", number ",
                   tensor.device.device_id, "; copy it to the CPU first",
                   type == kDLCUDA ? R"(, or load the backend "cuda" for that GPU)" : "");
}

NDArray view_of(const DLTensor& tensor, std::shared_ptr<const void> owner) {
  if (tensor.ndim < 0 || tensor.ndim > max_rank || (tensor.ndim > 0 && tensor.shape == nullptr)) {
    fail<ShapeError>("from_dlpack", "the tensor has rank ", tensor.ndim, "; give at most ",
                     max_rank, " axes, and their sizes");
  }
  Shape shape;
  Shape strides;
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    shape.push_back(tensor.shape[axis]);
    if (tensor.strides != nullptr) strides.push_back(tensor.strides[axis]);
  }
  if (tensor.strides == nullptr) strides = contiguous_strides(shape);
  void* data =
      tensor.data != nullptr ? static_cast<char*>(tensor.data) + tensor.byte_offset : nullptr;
  return wrap(data, dtype_for(tensor.dtype), shape, strides, std::move(owner));
}

template <class Managed>
NDArray imported(Managed* managed, bool is_read_only, void* stream) {
  struct Import {
    Managed* managed = nullptr;
    const runtime::Driver* device = nullptr;
    void* stream = nullptr;
    ~Import() {
      if (managed == nullptr) return;
      if (device != nullptr) runtime::end_sharing(*device, stream, false);
      if (managed->deleter != nullptr) managed->deleter(managed);
    }
  };
  const auto owner = std::make_shared<Import>();
  owner->device = device_of(managed->dl_tensor);
  owner->stream = stream;
  const NDArray layout = view_of(managed->dl_tensor, owner);
  if (owner->device != nullptr) runtime::take_over(*owner->device, stream);
  NDArray view = owner->device != nullptr ? borrowed(layout, *owner->device, owner) : layout;
  if (is_read_only) detail::Access::make_read_only(view);
  owner->managed = managed;  // Only now that nothing can throw.
  return view;
}

void require_tensor(const void* managed) {
  if (managed == nullptr) fail<ValueError>("from_dlpack", "the pointer is null; pass a tensor");
}

}  // namespace

DLManagedTensorVersioned* to_dlpack(const NDArray& array, void* stream) {
  auto* managed = exported<DLManagedTensorVersioned>(array, stream);
  managed->version = {1, 0};
  managed->flags = array.is_writable() ? 0 : dlpack_read_only_flag;
  return managed;
}

DLManagedTensor* to_dlpack_legacy(const NDArray& array, void* stream) {
  if (!array.is_writable()) {
    fail<ValueError>("to_dlpack_legacy", "the array is read-only, which DLPack before 1.0 cannot ",
                     "say; use to_dlpack, or pass a copy()");
  }
  return exported<DLManagedTensor>(array, stream);
}

std::pair<int, int> dlpack_device(const NDArray& array) {
  const runtime::Driver* device = residence_of(array).device;
  if (device == nullptr || device->exchange() == nullptr) return {kDLCPU, 0};
  return {device->exchange()->dlpack_type, device->exchange()->dlpack_id};
}

NDArray from_dlpack(DLManagedTensorVersioned* managed, void* stream) {
  require_tensor(managed);
  if (managed->version.major != 1) {
    fail<ValueError>("from_dlpack", "the tensor is of DLPack ", managed->version.major, '.',
                     managed->version.minor, "; ask its producer for version 1");
  }
  return imported(managed, (managed->flags & dlpack_read_only_flag) != 0, stream);
}

NDArray from_dlpack(DLManagedTensor* managed, void* stream) {
  require_tensor(managed);
  return imported(managed, false, stream);
}

}  // namespace ndx
