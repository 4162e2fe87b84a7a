// DLPack's fields and ownership. numpy/dlpack.py tries them on NumPy itself.
#include "ndx/dlpack.hpp"

#include <dlpack/dlpack.h>

#include <thread>

#include "ndx/creation.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// Another library's tensor of 1 to 6 in shape (2, 3), which counts its deletions.
struct Foreign {
  float values[7] = {0, 1, 2, 3, 4, 5, 6};
  Index shape[2] = {2, 3};
  int deletions = 0;
  DLManagedTensor managed = {
      {values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, sizeof(float)},
      this,
      [](DLManagedTensor* self) { ++static_cast<Foreign*>(self->manager_ctx)->deletions; }};
};

}  // namespace

TEST_CASE("an imported tensor is deleted once, by the last view") {
  Foreign foreign;
  NDArray row = from_dlpack(&foreign.managed)(1);
  CHECK(holds(row, {3}, {4, 5, 6}));
  CHECK(row.data<float>() == &foreign.values[4]);
  CHECK(foreign.deletions == 0);
  row = NDArray();
  CHECK(foreign.deletions == 1);

  foreign.managed.deleter = nullptr;
  CHECK(from_dlpack(&foreign.managed).is_writable());
}

TEST_CASE("a tensor that is refused stays the caller's") {
  const auto import_with = [](void (*change)(DLTensor&)) {
    static Foreign foreign;
    struct Restore {
      DLTensor tensor = foreign.managed.dl_tensor;
      ~Restore() {
        CHECK(foreign.deletions == 0);
        foreign.managed.dl_tensor = tensor;
      }
    } const restore;
    change(foreign.managed.dl_tensor);
    from_dlpack(&foreign.managed);
  };
  CHECK_ERROR(ValueError, import_with([](DLTensor& t) { t.device.device_type = kDLCUDA; }), "CPU");
  CHECK_ERROR(DTypeError, import_with([](DLTensor& t) { t.dtype.lanes = 4; }), "4 lanes");
  CHECK_ERROR(DTypeError, import_with([](DLTensor& t) { t.dtype.bits = 8; }), "8 bits");
  CHECK_ERROR(ShapeError, import_with([](DLTensor& t) { t.ndim = 33; }), "rank 33");
  CHECK_ERROR(ValueError, import_with([](DLTensor& t) { t.byte_offset = 1; }), "aligned");
  CHECK_ERROR(ValueError, import_with([](DLTensor& t) { t.data = nullptr; }), "null");
  CHECK_ERROR(ValueError, from_dlpack(static_cast<DLManagedTensor*>(nullptr)), "null");

  // Every version starts with its major number.
  DLManagedTensorVersioned* versioned = to_dlpack(eye(2));
  auto* major = reinterpret_cast<std::uint32_t*>(versioned);
  *major = 2;
  CHECK_ERROR(ValueError, from_dlpack(versioned), "DLPack 2.0");
  *major = 1;
  CHECK(holds(from_dlpack(versioned), {2, 2}, {1, 0, 0, 1}));
}

TEST_CASE("an exported tensor describes the view, and outlives the array") {
  DLManagedTensor* managed =
      to_dlpack_legacy(arange(6, DType::bfloat16).reshape({2, 3}).transpose());
  const DLTensor& tensor = managed->dl_tensor;
  CHECK(tensor.device.device_type == kDLCPU);
  CHECK(tensor.dtype.code == kDLBfloat);
  CHECK(tensor.dtype.bits == 16);
  REQUIRE(tensor.ndim == 2);
  CHECK(Shape{tensor.shape[0], tensor.shape[1]} == Shape{3, 2});
  CHECK(Shape{tensor.strides[0], tensor.strides[1]} == Shape{1, 3});
  CHECK(float{static_cast<const BFloat16*>(tensor.data)[5]} == 5);
  std::thread(managed->deleter, managed).join();

  CHECK_ERROR(ValueError, to_dlpack_legacy(eye(2).read_only()), "read-only", "to_dlpack");
}

TEST_CASE("every dtype and layout returns as the same view") {
  for (const DType dtype : every_dtype) {
    for (const auto& layout : testing::layouts({2, 3, 4}, 1, dtype)) {
      INFO(layout.recipe);
      const NDArray back = from_dlpack(to_dlpack(layout.array));
      CHECK(back.dtype() == dtype);
      CHECK(back.strides() == layout.array.strides());
      CHECK(back.is_writable() == layout.array.is_writable());
      CHECK(shares_memory(back, layout.array));
      CHECK(plain_values(back) == plain_values(layout.array));
    }
  }
}
