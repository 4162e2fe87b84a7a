/// \file
/// A matrix that is spread over the ranks of a group.
#pragma once

#include <concepts>
#include <filesystem>
#include <initializer_list>

#include "ndx/function_ref.hpp"
#include "ndx/linalg.hpp"
#include "ndx/mpi/group.hpp"

namespace ndx::mpi {

/// The ranks form a grid, row by row, to which square blocks are dealt in turn, as ScaLAPACK has
/// it.
struct Tiling {
  Index block = 64;  ///< The side of a block, from 1 to 4096.
  int grid_rows =
      0;  ///< It divides the ranks. By default the grid is as square as can be, and not wide.

  /// Whether both fields are equal.
  bool operator==(const Tiling&) const = default;
};

/// A handle to a matrix of any dtype, or to a vector, which lies as one column. Copies share the
/// elements, which are in the host's memory. The operands of a call have one group and one tiling.
class NDX_API Matrix {
public:
  /// Zeros.
  explicit Matrix(const Shape&, DType = DType::float64, const Group& = world(), Tiling = {});

  /// These are not collective.
  /// \{
  Shape shape() const { return shape_; }
  DType dtype() const { return local_.dtype(); }
  Group group() const { return group_; }
  Tiling tiling() const { return tiling_; }
  /// \}
  /// This rank's blocks side by side, as a matrix that may be written, and may be empty; not
  /// collective.
  NDArray local() const { return local_(ellipsis); }
  /// Which rows and columns of the whole those are, as int64 vectors; not collective.
  /// \{
  NDArray local_rows() const;
  NDArray local_columns() const;
  /// \}

  /// The whole, on every rank.
  NDArray gather() const;
  /// The whole on the root, and an empty array elsewhere.
  NDArray gather(int root) const;

  /// A copy.
  Matrix copy() const { return astype(dtype()); }
  /// A copy, converted as by NDArray::astype.
  Matrix astype(DType) const;
  /// A copy with rows and columns exchanged. A vector stays one.
  Matrix transpose() const;

private:
  friend struct Tiles;
  Matrix(const Group& group, const Shape& shape, Tiling tiling, const NDArray& local)
      : group_(group), shape_(shape), tiling_(tiling), local_(local) {}

  Group group_;
  Shape shape_;
  Tiling tiling_;
  NDArray local_;
};

/// The matrix or vector that the root gives. The other ranks' arrays are ignored.
NDX_API Matrix scatter(const NDArray&, const Group& = world(), Tiling = {}, int root = 0);

/// Each rank calls the function once, with its rows' indices as a column and its columns' as a row.
/// What that gives must broadcast to the local part, and sets the dtype.
///
///     from_function({n, n}, [](const NDArray& i, const NDArray& j) { return 1 / (i + j + 1); })
NDX_API Matrix from_function(const Shape&,
                             detail::FunctionRef<NDArray(const NDArray&, const NDArray&)>,
                             const Group& = world(), Tiling = {});

/// The matrix or vector in an .npy file that all ranks can reach. Each reads only its own part.
NDX_API Matrix load_npy(const std::filesystem::path&, const Group&, Tiling = {});
/// Each rank writes its own part of a new file, which then replaces the target whole or not at all.
NDX_API void save_npy(const std::filesystem::path&, const Matrix&);

/// For map().
NDX_API Matrix map_parts(detail::FunctionRef<NDArray()>, std::initializer_list<const Matrix*>);

/// The matrix whose local parts an element-wise function gives from those of matrices of one shape:
/// `map([](const NDArray& x, const NDArray& y) { return hypot(x, y); }, a, b)`.
template <class Function, std::same_as<Matrix>... Others>
Matrix map(Function function, const Matrix& first, const Others&... others) {
  const auto call = [&](const auto&... parts) -> NDArray { return function(parts...); };
  return map_parts([&] { return call(first.local(), others.local()...); }, {&first, &others...});
}

/// Element by element, between matrices of one shape or with a number.
/// \{
NDX_API Matrix operator+(const Matrix&, const Matrix&);
NDX_API Matrix operator+(const Matrix&, const Scalar&);
NDX_API Matrix operator+(const Scalar&, const Matrix&);
NDX_API Matrix operator-(const Matrix&, const Matrix&);
NDX_API Matrix operator-(const Matrix&, const Scalar&);
NDX_API Matrix operator-(const Scalar&, const Matrix&);
NDX_API Matrix operator*(const Matrix&, const Matrix&);
NDX_API Matrix operator*(const Matrix&, const Scalar&);
NDX_API Matrix operator*(const Scalar&, const Matrix&);
NDX_API Matrix operator/(const Matrix&, const Matrix&);
NDX_API Matrix operator/(const Matrix&, const Scalar&);
NDX_API Matrix operator/(const Scalar&, const Matrix&);
NDX_API Matrix operator-(const Matrix&);
/// \}

/// As ndx::sum, on every rank.
NDX_API NDArray sum(const Matrix&, const Axes& = all);
/// The least and the greatest element, on every rank.
/// \{
NDX_API NDArray min(const Matrix&);
NDX_API NDArray max(const Matrix&);
/// \}
/// As linalg::norm, on every rank.
NDX_API NDArray norm(const Matrix&, linalg::NormOrder = {});

}  // namespace ndx::mpi
