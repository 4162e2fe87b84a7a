/// \file
/// NumPy's .npy and .npz files, in every dtype but bfloat16, which NumPy lacks.
///
/// A file that is damaged, or holds objects, strings or records, is an IoError; nothing is ever
/// unpickled. A save replaces its target whole or not at all, and refuses one that is mapped for
/// writing, since later writes would miss the new file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// The array in an .npy file, in the file's array order and this machine's byte order.
NDX_API NDArray load_npy(const std::filesystem::path&);
/// Writes any view as NumPy's `save` does, but to exactly this path: no extension is added. A whole
/// array that is mapped from the path for writing is flushed to it, and stays mapped.
NDX_API void save_npy(const std::filesystem::path&, const NDArray&);

/// A copy of the array in the bytes of an .npy file.
NDX_API NDArray from_npy(std::span<const std::byte>);
/// The same without a copy, unless the elements are misaligned or need converting. The result is
/// read-only, and the last array to use the bytes drops `owner`, as with wrap().
NDX_API NDArray wrap_npy(std::span<const std::byte>, std::shared_ptr<const void> owner = {});
/// The same for a temporary container of bytes, which the array takes over.
template <class Bytes>
requires(!std::is_reference_v<Bytes> &&
         std::is_convertible_v<Bytes&, std::span<const std::byte>>) NDArray
    wrap_npy(Bytes&& bytes, std::shared_ptr<const void> owner = {}) {
  const auto kept = std::make_shared<std::pair<Bytes, std::shared_ptr<const void>>>(
      std::forward<Bytes>(bytes), std::move(owner));
  return wrap_npy(kept->first, kept);
}
/// The bytes that save_npy would write.
NDX_API std::vector<std::byte> to_npy(const NDArray&);

/// What a write to a mapped array does.
enum class MapMode {
  read_only,     ///< It is refused.
  read_write,    ///< It changes the file, in place.
  copy_on_write  ///< It changes only this array.
};

/// A view of the elements in an .npy file, which are read as they are used. The file must have this
/// machine's byte order, and must not be shortened while any view of it lives. Two mappings of
/// one file overlap as two views of one array do.
NDX_API NDArray map_npy(const std::filesystem::path&, MapMode = MapMode::read_only);
/// Saves an .npy file of zeros, which may be larger than memory, and maps it for writing.
NDX_API NDArray create_npy(const std::filesystem::path&, const Shape&, DType = DType::float64,
                           Order = Order::c);

/// Every array in an .npz file, by its name without any ".npy".
NDX_API std::map<std::string, NDArray> load_npz(const std::filesystem::path&);
/// One of them, without reading the others.
NDX_API NDArray load_npz(const std::filesystem::path&, std::string_view name);
/// Their names, sorted.
NDX_API std::vector<std::string> npz_names(const std::filesystem::path&);

/// How to write an .npz file.
struct SaveNpzOptions {
  bool compressed = false;  ///< Whether to deflate, as NumPy's `savez_compressed` does.
};

/// Writes the arrays as NumPy's `savez` does. Names are UTF-8.
NDX_API void save_npz(const std::filesystem::path&, const std::map<std::string, NDArray>&,
                      SaveNpzOptions = {});

}  // namespace ndx
