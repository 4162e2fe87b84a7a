/// \file
/// Matrix Market files, the same under every locale. docs/reference/sparse.md has the exact rules.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "ndx/sparse.hpp"

namespace ndx::sparse {

/// The matrix or vector in a file of either format, with its symmetry expanded. Real and pattern
/// files give float64, integer ones int64, and complex ones complex128. A fault is an IoError with
/// its line.
NDX_API Coo load_mtx(const std::filesystem::path&);
/// The same, from text in memory.
NDX_API Coo parse_mtx(std::string_view text);
/// The same as a dense array. A coordinate file may stand for at most 2^28 elements.
NDX_API NDArray load_mtx_dense(const std::filesystem::path&);

/// What lets a file hold only the lower triangle of a matrix.
enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

/// How to write a matrix.
struct SaveMtxOptions {
  Symmetry symmetry = Symmetry::general;  ///< A ValueError unless the matrix has it exactly.
  bool pattern = false;                   ///< Whether to write where entries are, without values.
  std::string comment = {};               ///< Lines of text to put below the banner.
};

/// Writes a matrix, or a vector as one column, in the coordinate format and in digits that read
/// back exactly. The file is replaced whole or not at all.
NDX_API void save_mtx(const std::filesystem::path&, const Coo&, const SaveMtxOptions& = {});
/// The same for a dense one, in the array format.
NDX_API void save_mtx(const std::filesystem::path&, const NDArray&, const SaveMtxOptions& = {});

}  // namespace ndx::sparse
