/// \file
/// Sparse arrays. They never change, so copies share their memory. Entries are always sorted, with
/// the first axis most significant, and never repeat. What is not stored takes no part in a
/// product: it stays 0 even beside Inf or NaN.
#pragma once

#include <concepts>
#include <initializer_list>
#include <span>

#include "ndx/ndarray.hpp"
#include "ndx/reductions.hpp"

namespace ndx {

namespace detail {
struct Assembler;
}

namespace sparse {

class Csr;

/// An array of any rank, as a list of coordinates and their values.
class NDX_API Coo {
public:
  /// An empty float64 matrix.
  Coo();
  /// Copies `values`, of shape (nnz,), and integer `indices`, of shape (nnz, rank), in any order.
  /// Duplicates sum. An index that is negative or outside `shape` is an IndexError.
  Coo(const NDArray& values, const NDArray& indices, const Shape& shape);
  /// The non-zero elements of a dense array.
  explicit Coo(const NDArray& dense);
  /// The same matrix, so that a Csr serves wherever a Coo is asked for.
  Coo(const Csr&);
  /// Shares the entries of the other array.
  /// \{
  Coo(const Coo&) = default;
  Coo& operator=(const Coo&) & = default;
  /// \}

  /// The size of each axis, as if it were dense.
  /// \{
  const Shape& shape() const& { return shape_; }
  const Shape shape() const&& { return shape_; }
  /// \}
  /// The number of axes.
  int rank() const { return static_cast<int>(shape_.size()); }
  /// The type of the stored values.
  DType dtype() const { return values_.dtype(); }
  /// The number of stored entries, zeros among them included.
  Index nnz() const { return values_.size(); }
  /// The stored values, read-only.
  /// \{
  const NDArray& values() const& { return values_; }
  const NDArray values() const&& { return values_; }
  /// \}
  /// Their coordinates, as read-only int64 of shape (nnz, rank).
  /// \{
  const NDArray& indices() const& { return indices_; }
  const NDArray indices() const&& { return indices_; }
  /// \}

  /// One element, converted; 0 if it is not stored. Negative indices count from the end.
  template <Element T, Integer... Indices>
  T at(Indices... indices) const {
    return element({detail::to_index(indices)...}).template item<T>();
  }
  /// The part that integers, ndx::all, range(), ndx::new_axis and ndx::ellipsis select.
  template <std::convertible_to<Subscript>... Subscripts>
  Coo operator()(Subscripts... subscripts) const {
    const std::initializer_list<Subscript> list{Subscript(subscripts)...};
    return (*this)(std::span(list.begin(), list.size()));
  }
  /// The same, with a list built at run time.
  Coo operator()(std::span<const Subscript>) const;

  /// The array whose axis k is this array's axis `axes[k]`.
  Coo permute(const Axes& axes) const;
  /// The array with the axes reversed.
  Coo transpose() const;
  /// The same entries with a copy of other values, of shape (nnz,) and any dtype.
  Coo with_values(const NDArray&) const;
  /// The values converted, as NDArray::astype converts.
  Coo astype(DType) const;
  /// The same array without its stored zeros.
  Coo without_zeros() const;

  /// A new dense array in C order.
  NDArray to_dense() const;
  /// The same matrix by rows; a ShapeError unless the rank is 2.
  Csr to_csr() const;

private:
  friend struct detail::Assembler;
  Coo(const Shape&, const NDArray& indices, const NDArray& values, const detail::Assembler&);
  NDArray element(std::initializer_list<Index>) const;

  Shape shape_;
  NDArray indices_;
  NDArray values_;
};

/// A matrix in compressed sparse rows: the form for products.
class NDX_API Csr {
public:
  /// An empty float64 matrix.
  Csr();
  /// Copies a matrix whose row r owns positions `pointers[r]` up to `pointers[r + 1]` of `values`
  /// and `columns`. Columns may come in any order, and duplicates sum. A column or pointer out of
  /// range is an IndexError.
  Csr(const NDArray& values, const NDArray& columns, const NDArray& pointers, const Shape& shape);
  /// The same, where row r owns positions `begins[r]` up to `ends[r]`; gaps are ignored.
  Csr(const NDArray& values, const NDArray& columns, const NDArray& begins, const NDArray& ends,
      const Shape& shape);
  /// The non-zero elements of a dense matrix.
  explicit Csr(const NDArray& dense);
  /// Shares the entries of the other matrix.
  /// \{
  Csr(const Csr&) = default;
  Csr& operator=(const Csr&) & = default;
  /// \}

  /// The size of each axis, as if it were dense.
  /// \{
  const Shape& shape() const& { return shape_; }
  const Shape shape() const&& { return shape_; }
  /// \}
  /// Always 2.
  int rank() const { return 2; }
  /// The type of the stored values.
  DType dtype() const { return values_.dtype(); }
  /// The number of stored entries, zeros among them included.
  Index nnz() const { return values_.size(); }
  /// The stored values, read-only.
  /// \{
  const NDArray& values() const& { return values_; }
  const NDArray values() const&& { return values_; }
  /// \}
  /// Their columns, as read-only int64.
  /// \{
  const NDArray& columns() const& { return columns_; }
  const NDArray columns() const&& { return columns_; }
  /// \}
  /// Where each row starts, and then nnz(), as read-only int64.
  /// \{
  const NDArray& pointers() const& { return pointers_; }
  const NDArray pointers() const&& { return pointers_; }
  /// \}

  /// One element, converted; 0 if it is not stored. Negative indices count from the end.
  template <Element T, Integer Row, Integer Column>
  T at(Row row, Column column) const {
    return element(detail::to_index(row), detail::to_index(column)).template item<T>();
  }
  /// The part that the subscripts select: a Csr if each is range() or ndx::all, and otherwise a
  /// Coo, since the rank may change.
  template <std::convertible_to<Subscript>... Subscripts>
  auto operator()(Subscripts... subscripts) const {
    const std::initializer_list<Subscript> list{Subscript(subscripts)...};
    if constexpr (((std::same_as<Subscripts, Range> || std::same_as<Subscripts, All>)&&...)) {
      return submatrix(std::span(list.begin(), list.size()));
    } else {
      return (*this)(std::span(list.begin(), list.size()));
    }
  }
  /// The same, with a list built at run time.
  Coo operator()(std::span<const Subscript>) const;

  /// The transposed matrix.
  Csr transpose() const;
  /// The same entries with a copy of other values, of shape (nnz,) and any dtype.
  Csr with_values(const NDArray&) const;
  /// The values converted, as NDArray::astype converts.
  Csr astype(DType) const;
  /// The same matrix without its stored zeros.
  Csr without_zeros() const;

  /// A new dense matrix in C order.
  NDArray to_dense() const;
  /// The same matrix by coordinates.
  Coo to_coo() const;

private:
  friend struct detail::Assembler;
  Csr(const Shape&, const NDArray& pointers, const NDArray& columns, const NDArray& values,
      const detail::Assembler&);
  NDArray element(Index row, Index column) const;
  Csr submatrix(std::span<const Subscript> ranges) const;

  Shape shape_;
  NDArray pointers_;
  NDArray columns_;
  NDArray values_;
};

/// The dense sum over axes, with the dtypes of the dense sum().
/// \{
NDX_API NDArray sum(const Coo&, const Axes& = all, ReduceOptions = {});
NDX_API NDArray sum(const Csr&, const Axes& = all, ReduceOptions = {});
/// \}
/// A dense copy of a diagonal of a matrix, above the main one if `offset` is positive.
/// \{
NDX_API NDArray diagonal(const Coo&, Index offset = 0);
NDX_API NDArray diagonal(const Csr&, Index offset = 0);
/// \}

/// Element-wise, between sparse arrays of one shape. Results that are 0 are not stored.
/// \{
NDX_API Coo operator+(const Coo&, const Coo&);
NDX_API Coo operator-(const Coo&, const Coo&);
NDX_API Coo operator*(const Coo&, const Coo&);
NDX_API Csr operator+(const Csr&, const Csr&);
NDX_API Csr operator-(const Csr&, const Csr&);
NDX_API Csr operator*(const Csr&, const Csr&);
/// \}

/// Scales each stored entry by a number, or by a dense array that broadcasts to the sparse one.
/// \{
NDX_API Coo operator*(const Coo&, const Operand&);
NDX_API Coo operator*(const Operand&, const Coo&);
NDX_API Coo operator/(const Coo&, const Operand&);
NDX_API Coo operator-(const Coo&);
NDX_API Csr operator*(const Csr&, const Operand&);
NDX_API Csr operator*(const Operand&, const Csr&);
NDX_API Csr operator/(const Csr&, const Operand&);
NDX_API Csr operator-(const Csr&);
/// \}

/// The sum or difference with a dense array, which is dense.
/// \{
NDX_API NDArray operator+(const Coo&, const NDArray&);
NDX_API NDArray operator+(const NDArray&, const Coo&);
NDX_API NDArray operator-(const Coo&, const NDArray&);
NDX_API NDArray operator-(const NDArray&, const Coo&);
/// \}

/// The dense product with a vector, a matrix or a batch, by the rules of the dense matmul(). It
/// uses threads, and does not depend on how many.
NDX_API NDArray matmul(const Csr&, const NDArray&);
NDX_API NDArray matmul(const NDArray&, const Csr&);
/// The same into a writable view of the result's shape, which may overlap the operand.
NDX_API void matmul(const Csr&, const NDArray&, Destination out);
NDX_API void matmul(const NDArray&, const Csr&, Destination out);
/// The sparse product. Results that are 0 are not stored.
NDX_API Csr matmul(const Csr&, const Csr&);
/// The same after to_csr(); convert once if there are many products.
/// \{
inline NDArray matmul(const Coo& a, const NDArray& b) { return matmul(a.to_csr(), b); }
inline NDArray matmul(const NDArray& a, const Coo& b) { return matmul(a, b.to_csr()); }
inline Csr matmul(const Coo& a, const Coo& b) { return matmul(a.to_csr(), b.to_csr()); }
/// \}

}  // namespace sparse

using sparse::diagonal;
using sparse::matmul;
using sparse::sum;

}  // namespace ndx
