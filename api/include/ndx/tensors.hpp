/// \file
/// ND4J's operations on tensors along dimensions: the views over some `kept` axes, counted in C
/// order of the other axes. On a matrix, keeping axis 1 gives the rows.
#pragma once

#include <iterator>
#include <utility>
#include <vector>

#include "ndx/array_list.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// All the tensors along dimensions of an array:
/// `for (NDArray row : Tensors(a, 1)) row /= sum(row);`
class Tensors {
public:
  /// Gives each view in turn. It is valid while its range is.
  class iterator {
  public:
    /// The types of a standard input iterator.
    /// \{
    using iterator_category = std::input_iterator_tag;
    using value_type = NDArray;
    using difference_type = Index;
    using reference = NDArray;
    using pointer = void;
    /// \}

    /// Belongs to no range.
    iterator() = default;
    /// At the tensor of that number.
    iterator(const Tensors& tensors, Index position) : tensors_(&tensors), position_(position) {}

    /// The current tensor, as a view of the array.
    NDArray operator*() const { return (*tensors_)[position_]; }
    /// Steps to the next tensor.
    iterator& operator++() {
      ++position_;
      return *this;
    }
    iterator operator++(int) { return {*tensors_, position_++}; }
    /// Whether both are at the same place in the same range.
    bool operator==(const iterator&) const = default;

  private:
    const Tensors* tensors_ = nullptr;
    Index position_ = 0;
  };

  /// The views over the `kept` axes. It keeps the array alive.
  Tensors(NDArray array, Axes kept)
      : array_(std::move(array)),
        kept_(std::move(kept)),
        size_(array_.tensors_along_dimension(kept_)) {}

  /// How many there are.
  Index size() const { return size_; }
  /// The view `array.tensor_along_dimension(i, kept)`.
  /// \{
  NDArray operator[](Index i) const& { return array_.tensor_along_dimension(i, kept_); }
  NDArray operator[](Index i) const&& {
    return static_cast<const NDArray&&>(array_).tensor_along_dimension(i, kept_);
  }
  /// \}
  /// The ends of the walk, in C order of the other axes.
  /// \{
  iterator begin() const { return {*this, 0}; }
  iterator end() const { return {*this, size_}; }
  /// \}

private:
  NDArray array_;
  Axes kept_;
  Index size_;
};

/// The view of the ith line along an axis.
NDX_API NDArray vector_along_dimension(Viewed, Index i, int kept_axis);

/// Copies of all the tensors, in order.
NDX_API ArrayList tear(const NDArray&, const Axes& kept);

/// A copy of the listed rows (`kept_axis` 1) or columns (0) of a matrix. Indices may repeat.
NDX_API const NDArray pull_rows(const NDArray&, int kept_axis, const std::vector<Index>& indices,
                                Order = Order::c);
/// The same into `out`, which has the shape of that copy.
NDX_API void pull_rows(const NDArray&, int kept_axis, const std::vector<Index>& indices,
                       Destination out);

/// How scatter_update() combines a tensor t with its update u. The reverse forms are
/// u - t and u / t.
enum class ScatterOp { add, subtract, multiply, divide, reverse_subtract, reverse_divide, assign };

/// Combines tensor `indices[k]` of `target` with tensor k of `updates`, in the order of the list,
/// so that repeats accumulate. Dtypes are as for `+=` and assign(). A bad index changes nothing.
NDX_API void scatter_update(ScatterOp, Destination target, const NDArray& indices,
                            const NDArray& updates, const Axes& kept);

/// For a `tensor` of shape (k, n, n), the k values x' tensor(i) x. A vector x gives a vector, and a
/// column a column.
NDX_API NDArray bilinear_products(const NDArray& tensor, const NDArray& x);

}  // namespace ndx
