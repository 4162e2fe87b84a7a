#include "device/link.hpp"

#include <map>
#include <optional>

#include "array/residence.hpp"
#include "base/shapes.hpp"
#include "cpu/iterate/map.hpp"
#include "device/offer.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx::device {
namespace {

/// Fetching this many bytes of gaps takes about as long as starting a primitive.
constexpr Index harmless_gap_bytes = 65536;

/// The array without the repeats of its broadcast axes.
NDArray without_repeats(const NDArray& array) {
  Shape shape = array.shape();
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (array.strides()[axis] == 0) shape[axis] = std::min<Index>(shape[axis], 1);
  }
  return make_view(array, std::move(shape), array.strides());
}

NDArray with_repeats(const NDArray& array, const Shape& shape) {
  return make_view(array, shape, broadcast_strides(array.shape(), array.strides(), shape));
}

Index gap_bytes(const NDArray& array) {
  return Extent(array).bytes() - array.size() * itemsize(array.dtype());
}

/// A new array with the very strides of the model.
NDArray blank_mirror(const NDArray& model, const runtime::Driver* device) {
  const Extent extent(model);
  const Index bytes = itemsize(model.dtype());
  const NDArray memory = allocate("transfer", {extent.bytes() / bytes}, model.dtype());
  place(memory, device);
  return make_view(memory, model.shape(), model.strides(), -extent.first / bytes);
}

/// The two step alike. Whatever lies between their elements goes too.
/// \{
void download_extent(const Link& link, const NDArray& there, const NDArray& here) {
  const Extent extent(there);
  runtime::download(link.driver, bytes_of(here) + extent.first, Hold::address(there) + extent.first,
                    extent.bytes(), link.cause);
}
void upload_extent(const Link& link, const NDArray& here, const NDArray& there) {
  const Extent extent(there);
  runtime::upload(link.driver, Hold::address(there) + extent.first, bytes_of(here) + extent.first,
                  extent.bytes(), link.cause);
}
/// \}

NDArray downloaded(const Link& link, const NDArray& there) {
  NDArray here = blank_mirror(there, nullptr);
  download_extent(link, there, here);
  return here;
}

bool copy_there(const Link& link, const NDArray& from, const NDArray& to) {
  return offer(link.driver, {"transfer", abi::CopyElements{}, {&from}, {&to}});
}

}  // namespace

NDArray blank_like(const NDArray& model, const runtime::Driver* device) {
  NDArray blank = allocate_like("transfer", model.shape(), model.dtype(), model.strides());
  place(blank, device);
  return blank;
}

NDArray Link::fetch(const NDArray& there) const {
  const NDArray distinct = without_repeats(there);
  if (gap_bytes(distinct) > harmless_gap_bytes && driver.offers(abi::Primitive::copy)) {
    const NDArray packed = blank_like(distinct, &driver);
    if (copy_there(*this, distinct, packed))
      return with_repeats(downloaded(*this, packed), there.shape());
  }
  return downloaded(*this, there);
}

std::vector<NDArray> Link::fetch_all(Arrays arrays) const {
  using detail::Access;
  struct Cover {
    Index first = INT64_MAX;  // in bytes from the start of the buffer
    Index end = 0;
    Index bytes_apart = 0;
    std::optional<NDArray> copy;
  };
  std::map<const detail::Buffer*, Cover> covers;
  for (const NDArray* array : arrays) {
    if (is_on_host(*array) || array->size() == 0) continue;
    const Extent extent(*array);
    Cover& cover = covers[Access::buffer(*array)];
    cover.first = std::min(cover.first, (Access::offset(*array) + extent.first) & -cache_line);
    cover.end = std::max(cover.end, Access::offset(*array) + extent.end);
    cover.bytes_apart += extent.bytes();
  }
  std::vector<NDArray> copies;
  copies.reserve(arrays.size());
  for (const NDArray* array : arrays) {
    const auto found = covers.find(Access::buffer(*array));
    if (found == covers.end() || array->size() == 0 ||
        found->second.bytes_apart <= found->second.end - found->second.first) {
      copies.push_back(is_on_host(*array) ? *array : fetch(*array));
      continue;
    }
    Cover& cover = found->second;
    const Index step = Access::offset(*array) - cover.first;
    if (!cover.copy)
      cover.copy = downloaded(
          *this, Access::view(*array, -step, DType::uint8, {cover.end - cover.first}, {1}));
    copies.push_back(Access::view(*cover.copy, step, array->dtype(), Shape(array->shape()),
                                  Shape(array->strides())));
  }
  return copies;
}

NDArray Link::send(const NDArray& here) const {
  NDArray source = without_repeats(here);
  // What lies in the gaps of the host's memory is not ndx's to read.
  if (gap_bytes(source) > 0) source = cpu::copy_like(source, source.dtype());
  const NDArray there = blank_mirror(source, &driver);
  upload_extent(*this, source, there);
  return with_repeats(there, here.shape());
}

void Link::fetch_into(const NDArray& there, const NDArray& here) const {
  if (have_same_layout(there, here) && is_dense(here)) return download_extent(*this, there, here);
  cpu::copy_elements(fetch(there), here);
}

void Link::send_into(const NDArray& here, const NDArray& there) const {
  if (have_same_layout(here, there) && is_dense(there)) return upload_extent(*this, here, there);
  if (driver.offers(abi::Primitive::copy) && copy_there(*this, send(here), there)) return;
  const NDArray whole =
      gap_bytes(there) > 0 ? downloaded(*this, there) : blank_mirror(there, nullptr);
  cpu::copy_elements(here, whole);
  upload_extent(*this, whole, there);
}

}  // namespace ndx::device
