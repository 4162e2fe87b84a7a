#include "ndx/safetensors.hpp"

#include "io/npy_stream.hpp"
#include "io/output.hpp"
#include "io/safetensors_header.hpp"

namespace ndx {
namespace {

using NamedArrays = std::map<std::string, NDArray>;

NDArray load_tensor(const io::ByteSource& input, const io::NpyHeader& layout) {
  return io::read_npy_elements(
      layout, [&](void* to, Index count) { input.read(layout.data_offset, count, to); });
}

NamedArrays load_tensors(const io::ByteSource& input) {
  NamedArrays arrays;
  for (const auto& [name, layout] : io::read_safetensors_header(input).arrays)
    arrays.emplace(name, load_tensor(input, layout));
  return arrays;
}

}  // namespace

NamedArrays load_safetensors(const std::filesystem::path& path) {
  return load_tensors(io::ByteSource::file("load_safetensors", path));
}

NamedArrays from_safetensors(std::span<const std::byte> bytes) {
  return load_tensors(io::ByteSource::memory(
      "from_safetensors", {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

NDArray load_safetensors(const std::filesystem::path& path, std::string_view name) {
  const auto input = io::ByteSource::file("load_safetensors", path);
  const auto layouts = io::read_safetensors_header(input).arrays;
  const auto found = layouts.find(std::string(name));
  if (found == layouts.end())
    input.fail("none of its ", layouts.size(), " arrays is named ", io::excerpt(name),
               "; `ndx show` lists them");
  return load_tensor(input, found->second);
}

NamedArrays map_safetensors(const std::filesystem::path& path, MapMode mode) {
  const io::ByteSource input = io::open_to_map("map_safetensors", path, mode);
  const auto layouts = io::read_safetensors_header(input).arrays;
  const io::MappedFile file(input, mode,
                            "use load_safetensors, and save_safetensors for a copy that can be");
  NamedArrays arrays;
  for (const auto& [name, layout] : layouts) arrays.emplace(name, file.view(layout));
  return arrays;
}

std::map<std::string, std::string> safetensors_metadata(const std::filesystem::path& path) {
  return io::read_safetensors_header(io::ByteSource::file("safetensors_metadata", path)).metadata;
}

void save_safetensors(const std::filesystem::path& path, const NamedArrays& arrays,
                      const std::map<std::string, std::string>& metadata) {
  io::SafetensorsHeader header{{}, metadata};
  std::vector<const NDArray*> in_order;
  Index offset = 0;
  // With the widest first, every array is aligned.
  for (Index width = 16; width > 0; width /= 2) {
    for (const auto& [name, array] : arrays) {
      if (itemsize(array.dtype()) != width) continue;
      header.arrays[name] = {.dtype = array.dtype(),
                             .shape = array.shape(),
                             .data_offset = offset,
                             .data_bytes = array.size() * width};
      offset = checked_add("save_safetensors", offset, array.size() * width);
      in_order.push_back(&array);
    }
  }
  const std::string start = io::safetensors_header_bytes(header);
  io::Output output("save_safetensors", path);
  output.write(start);
  for (const NDArray* array : in_order) {
    const Index width = itemsize(array->dtype());
    const io::Pieces pieces(*array, (4 << 20) / width);
    for (Index i = 0; i < pieces.count(); ++i) {
      const NDArray piece = pieces[i];
      output.write(
          {reinterpret_cast<const char*>(host_bytes("save_safetensors", piece, Use::copy_out)),
           static_cast<std::size_t>(piece.size() * width)});
    }
  }
  output.commit();
}

}  // namespace ndx
