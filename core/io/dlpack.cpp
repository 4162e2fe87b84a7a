#include "ndx/dlpack.hpp"

#include <dlpack/dlpack.h>

#include <bit>
#include <cstdint>
#include <memory>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "dispatch/touch.hpp"
#include "ndx/wrap.hpp"

#ifndef DLPACK_MAJOR_VERSION
// The layout that DLPack 1.0 fixed, for headers older than that.
struct DLManagedTensorVersioned {
  struct {
    std::uint32_t major;
    std::uint32_t minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
#endif

namespace ndx {
namespace {

constexpr std::uint64_t read_only_flag = 1;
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
Managed* exported(const NDArray& array) {
  struct Export {
    NDArray array;
    Managed managed = {};
  };
  std::byte* const data =
      exposed_bytes("to_dlpack", array, array.is_writable() ? to_writes : to_reads);
  auto* held = new Export{array};
  // DLPack's fields are not const, but a receiver only reads them.
  held->managed.dl_tensor = {.data = data,
                             .device = {kDLCPU, 0},
                             .ndim = array.rank(),
                             .dtype = dlpack_type(array.dtype()),
                             .shape = const_cast<Index*>(held->array.shape().begin()),
                             .strides = const_cast<Index*>(held->array.strides().begin()),
                             .byte_offset = 0};
  held->managed.manager_ctx = held;
  held->managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->manager_ctx); };
  return &held->managed;
}

NDArray view_of(const DLTensor& tensor, std::shared_ptr<const void> owner) {
  // As an integer, since a newer producer may name a device that the enumeration lacks.
  const auto device = std::bit_cast<std::int32_t>(tensor.device.device_type);
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost &&
      device != kDLCUDAManaged) {
    fail<ValueError>("from_dlpack", "the tensor is on a device of type ", device,
                     "; copy it to the CPU first");
  }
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
NDArray imported(Managed* managed, bool is_read_only) {
  struct Import {
    Managed* managed = nullptr;
    ~Import() {
      if (managed != nullptr && managed->deleter != nullptr) managed->deleter(managed);
    }
  };
  const auto owner = std::make_shared<Import>();
  NDArray view = view_of(managed->dl_tensor, owner);
  if (is_read_only) detail::Access::make_read_only(view);
  owner->managed = managed;  // Only now that nothing can throw.
  return view;
}

void require_tensor(const void* managed) {
  if (managed == nullptr) fail<ValueError>("from_dlpack", "the pointer is null; pass a tensor");
}

}  // namespace

DLManagedTensorVersioned* to_dlpack(const NDArray& array) {
  auto* managed = exported<DLManagedTensorVersioned>(array);
  managed->version = {1, 0};
  managed->flags = array.is_writable() ? 0 : read_only_flag;
  return managed;
}

DLManagedTensor* to_dlpack_legacy(const NDArray& array) {
  if (!array.is_writable()) {
    fail<ValueError>("to_dlpack_legacy", "the array is read-only, which DLPack before 1.0 cannot ",
                     "say; use to_dlpack, or pass a copy()");
  }
  return exported<DLManagedTensor>(array);
}

NDArray from_dlpack(DLManagedTensorVersioned* managed) {
  require_tensor(managed);
  if (managed->version.major != 1) {
    fail<ValueError>("from_dlpack", "the tensor is of DLPack ", managed->version.major, '.',
                     managed->version.minor, "; ask its producer for version 1");
  }
  return imported(managed, (managed->flags & read_only_flag) != 0);
}

NDArray from_dlpack(DLManagedTensor* managed) {
  require_tensor(managed);
  return imported(managed, false);
}

}  // namespace ndx
