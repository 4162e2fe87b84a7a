#include "ndx/npy.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>

#include "array/mappings.hpp"
#include "base/elements.hpp"
#include "base/threads.hpp"
#include "dispatch/touch.hpp"
#include "io/npy_stream.hpp"
#include "io/output.hpp"
#include "ndx/creation.hpp"
#include "ndx/wrap.hpp"
#include "ops/devices.hpp"

namespace ndx {
namespace io {
namespace {

template <class Word>
void swap_bytes(std::byte* bytes, Index count) {
  auto* words = reinterpret_cast<Word*>(bytes);
  parallel_for(count / Index{sizeof(Word)}, threads_for(count), [=](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      words[i] = static_cast<Word>(__builtin_bswap64(words[i]) >> (64 - 8 * sizeof(Word)));
    }
  });
}

/// NumPy takes any byte but 0 as true. In C++, a bool that is neither 0 nor 1 is undefined.
bool has_odd_booleans(const NpyHeader& header, const std::byte* elements) {
  if (header.dtype != DType::boolean) return false;
  std::byte bits{0};
  for (Index i = 0; i < header.data_bytes; ++i) bits |= elements[i];
  return bits > std::byte{1};
}

/// Why the elements cannot be used where they lie, or null.
const char* obstacle_to_view(const NpyHeader& header, const std::byte* elements) {
  if (header.is_swapped) return "its byte order is not this machine's";
  if (reinterpret_cast<std::uintptr_t>(elements) % itemsize(real_dtype(header.dtype)) != 0) {
    return "its elements are not aligned";
  }
  return has_odd_booleans(header, elements) ? "its booleans are not all 0 or 1" : nullptr;
}

NDArray view_of(const NpyHeader& header, std::byte* elements, std::shared_ptr<const void> owner) {
  return wrap(elements, header.dtype, header.shape, contiguous_strides(header.shape, header.order),
              std::move(owner));
}

/// An input, and its header.
class NpyFile {
public:
  explicit NpyFile(ByteSource&& source) : input(std::move(source)) {
    Index offset = 0;
    header = read_npy_header(input, input.size(), [&](void* destination, Index count) {
      input.read(std::exchange(offset, offset + count), count, destination);
    });
  }
  NpyFile(std::string_view operation, std::span<const std::byte> bytes)
      : NpyFile(ByteSource::memory(operation,
                                   {reinterpret_cast<const char*>(bytes.data()), bytes.size()})) {}

  NDArray load() const {
    return read_npy_elements(header, [&](void* destination, Index count) {
      input.read(header.data_offset, count, destination);
    });
  }

  ByteSource input;
  NpyHeader header;
};

/// If the array is all that the file holds, and is mapped from it for writing, flushes it.
bool flush_if_mapped(const std::string& path, const NDArray& array) {
  struct stat status {};
  if (!is_on_host(array) || stat(path.c_str(), &status) != 0) return false;
  for (const Mapping& mapping : mappings_of(status)) {
    if (!mapping.writes_file()) continue;
    const NpyFile file(ByteSource::file("save_npy", path));
    const NpyHeader& header = file.header;
    if (host_bytes("save_npy", array, Use::copy_out) != mapping.start + header.data_offset ||
        array.dtype() != header.dtype || array.shape() != header.shape ||
        !array.is_contiguous(header.order)) {
      continue;
    }
    if (msync(const_cast<std::byte*>(mapping.start), mapping.size, MS_SYNC) != 0) {
      file.input.fail("cannot write it: ", system_reason(), "; make room, or save elsewhere");
    }
    return true;
  }
  return false;
}

}  // namespace

NDArray read_npy_elements(const NpyHeader& header, ReadNext read) {
  NDArray array = allocate("load_npy", header.shape, header.dtype, header.order);
  std::byte* bytes = host_bytes("load_npy", array);
  read(bytes, header.data_bytes);
  if (header.is_swapped) {
    const Index width = itemsize(real_dtype(header.dtype));
    if (width == 2) swap_bytes<std::uint16_t>(bytes, header.data_bytes);
    if (width == 4) swap_bytes<std::uint32_t>(bytes, header.data_bytes);
    if (width == 8) swap_bytes<std::uint64_t>(bytes, header.data_bytes);
  }
  if (has_odd_booleans(header, bytes)) {
    std::transform(bytes, bytes + header.data_bytes, bytes,
                   [](std::byte byte) { return std::min(byte, std::byte{1}); });
  }
  return sent_home(std::move(array));
}

ByteSource open_to_map(std::string_view operation, const std::string& path, MapMode mode) {
  using Access = ByteSource::Access;
  return ByteSource::file(operation, path,
                          mode == MapMode::read_write ? Access::read_and_write : Access::read);
}

NDArray MappedFile::view(const NpyHeader& header) const {
  std::byte* const elements = static_cast<std::byte*>(mapping_.get()) + header.data_offset;
  if (const char* obstacle = obstacle_to_view(header, elements))
    input_.fail("it cannot be mapped, since ", obstacle, "; ", remedy_);
  const NDArray whole = view_of(header, elements, mapping_);
  return mode_ == MapMode::read_only ? whole.read_only() : whole;
}

NpyBlocks::NpyBlocks(std::string_view operation, const NDArray& array)
    : NpyBlocks(operation, array,
                array.is_contiguous(Order::f) && !array.is_contiguous() ? Order::f : Order::c) {}

NpyBlocks::NpyBlocks(std::string_view operation, const NDArray& array, Order order)
    : header_(npy_header_bytes(operation, array.shape(), array.dtype(), order)),
      pieces_(order == Order::f ? array.transpose() : array, (4 << 20) / itemsize(array.dtype())),
      size_(std::ssize(header_) + array.size() * itemsize(array.dtype())) {}

std::string_view NpyBlocks::next() {
  piece_ = NDArray();
  if (next_piece_ == pieces_.count()) return {};
  const Index i = next_piece_++;
  if (i < 0) return header_;
  piece_ = pieces_[i];
  return {reinterpret_cast<const char*>(host_bytes("save_npy", piece_, Use::copy_out)),
          static_cast<std::size_t>(piece_.size() * itemsize(piece_.dtype()))};
}

}  // namespace io

NDArray load_npy(const std::filesystem::path& path) {
  return io::NpyFile(io::ByteSource::file("load_npy", path)).load();
}

NDArray from_npy(std::span<const std::byte> bytes) { return io::NpyFile("from_npy", bytes).load(); }

NDArray wrap_npy(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
  const io::NpyFile file("wrap_npy", bytes);
  std::byte* elements = const_cast<std::byte*>(bytes.data()) + file.header.data_offset;
  if (io::obstacle_to_view(file.header, elements) != nullptr) return file.load().read_only();
  return io::view_of(file.header, elements, std::move(owner)).read_only();
}

NDArray map_npy(const std::filesystem::path& path, MapMode mode) {
  const io::NpyFile file(io::open_to_map("map_npy", path, mode));
  return io::MappedFile(file.input, mode, "use load_npy, and save_npy for a copy that can be")
      .view(file.header);
}

NDArray create_npy(const std::filesystem::path& path, const Shape& shape, DType dtype,
                   Order order) {
  const Index bytes = checked_count("create_npy", shape, dtype) * itemsize(dtype);
  const std::string header = io::npy_header_bytes("create_npy", shape, dtype, order);
  io::Output output("create_npy", path);
  output.require_whole_file();
  const auto mapping = output.map_zeros(checked_add("create_npy", std::ssize(header), bytes));
  output.write(header);
  NDArray view = io::view_of({.dtype = dtype, .order = order, .shape = shape},
                             static_cast<std::byte*>(mapping.get()) + header.size(), mapping);
  output.commit();  // Only now that nothing else can fail.
  return view;
}

void save_npy(const std::filesystem::path& path, const NDArray& array) {
  if (io::flush_if_mapped(path, array)) return;
  io::NpyBlocks blocks("save_npy", array);
  io::Output output("save_npy", path);
  for (auto block = blocks.next(); !block.empty(); block = blocks.next()) output.write(block);
  output.commit();
}

std::vector<std::byte> to_npy(const NDArray& array) {
  io::NpyBlocks blocks("to_npy", array);
  std::vector<std::byte> bytes;
  bytes.reserve(blocks.size());
  for (auto block = blocks.next(); !block.empty(); block = blocks.next()) {
    const auto more = std::as_bytes(std::span(block));
    bytes.insert(bytes.end(), more.begin(), more.end());
  }
  return bytes;
}

}  // namespace ndx
