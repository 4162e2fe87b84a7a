/// \file
/// The safetensors files in which models' weights are shared, in every dtype but complex128, which
/// the format lacks. A damaged file, or one with a dtype that ndx lacks, is an IoError.
#pragma once

#include "ndx/npy.hpp"

namespace ndx {

/// Every array in the file, by its name.
NDX_API std::map<std::string, NDArray> load_safetensors(const std::filesystem::path&);
/// One of them, without reading the others.
NDX_API NDArray load_safetensors(const std::filesystem::path&, std::string_view name);
/// Copies of the arrays in the bytes of such a file.
NDX_API std::map<std::string, NDArray> from_safetensors(std::span<const std::byte>);
/// Views of the arrays, which are read as they are used. The rules of map_npy hold.
NDX_API std::map<std::string, NDArray> map_safetensors(const std::filesystem::path&,
                                                       MapMode = MapMode::read_only);
/// The file's metadata, which may be empty.
NDX_API std::map<std::string, std::string> safetensors_metadata(const std::filesystem::path&);

/// Writes any views. Names and metadata are UTF-8. The file is replaced whole or not at all.
NDX_API void save_safetensors(const std::filesystem::path&, const std::map<std::string, NDArray>&,
                              const std::map<std::string, std::string>& metadata = {});

}  // namespace ndx
