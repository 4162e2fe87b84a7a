/// \file
/// Reading and writing by masks and index arrays, `a[mask]` and `a[{rows, columns}]`, under NumPy's
/// rules for advanced indexing.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "ndx/creation.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

namespace detail {
struct Picks;
}

/// What may stand between the braces of `a[{...}]`.
class Selector {
public:
  /// Anything that `a(...)` takes.
  template <std::convertible_to<Subscript> T>
  Selector(const T& subscript) : subscript_(subscript) {}
  /// Integer indices for one axis, or a boolean mask for as many axes as it has.
  /// \{
  Selector(const NDArray& indices) : arrays_(1, indices), is_basic_(false) {}
  template <std::integral T>
  Selector(std::initializer_list<T> indices) : Selector(array(indices)) {}
  template <std::integral T>
  Selector(const std::vector<T>& indices) : Selector(array(indices)) {}
  /// \}
  /// Several of those in a row, as nonzero() and ix_() give them.
  Selector(std::vector<NDArray> arrays) : arrays_(std::move(arrays)), is_basic_(false) {}

  /// The subscript, or null if this holds arrays.
  const Subscript* subscript() const { return is_basic_ ? &subscript_ : nullptr; }
  /// The index arrays and masks.
  const std::vector<NDArray>& arrays() const { return arrays_; }

private:
  Subscript subscript_ = all;
  std::vector<NDArray> arrays_;
  bool is_basic_ = true;
};

/// Index arrays that select every combination of the vectors' indices: `a[{ix_({rows, columns})}]`.
/// A boolean vector stands for the positions at which it is true.
NDX_API std::vector<NDArray> ix_(const std::vector<NDArray>& vectors);
/// The same with the lists spelt out: `ix_({{0, 2}, {1, 3}})`.
NDX_API std::vector<NDArray> ix_(std::initializer_list<Selector> vectors);

/// `target[{selectors...}] = values`, without reading the selected elements first.
NDX_API void assign_at(const NDArray& target, const std::vector<Selector>& selectors,
                       const Operand& values);

#define NDX_IN_PLACE_OPERATORS(EACH) \
  EACH(+=) EACH(-=) EACH(*=) EACH(/=) EACH(%=) EACH(&=) EACH(|=) EACH(^=) EACH(<<=) EACH(>>=)

/// A copy of selected elements, or a view of one. With a name it is an ordinary array. Without one,
/// as in `a[mask](0) = 1`, a write would be lost and does not compile.
class Gathered : public NDArray {
public:
  /// Marks the array as a copy; its elements are not copied again.
  explicit Gathered(NDArray copy) : NDArray(std::move(copy)) {}
  /// As NDArray's: both handles share the elements.
  /// \{
  Gathered(const Gathered&) = default;
  Gathered(Gathered&&) = default;
  Gathered& operator=(const Gathered&) & = default;
  Gathered& operator=(Gathered&&) & = default;
  /// \}

#define NDX_ONLY_IF_NAMED(symbol) \
  using NDArray::operator symbol; \
  void operator symbol(const Operand&)&& = delete;
  NDX_ONLY_IF_NAMED(=)
  NDX_IN_PLACE_OPERATORS(NDX_ONLY_IF_NAMED)
#undef NDX_ONLY_IF_NAMED

  /// NDArray's members, which pass the protection on from one unnamed array to the next.
  /// \{
  void assign(const Operand& source) const& { NDArray::assign(source); }
  void assign(const Operand&) const&& = delete;

  template <class T, Integer... Indices>
  T& at(Indices... indices) const& {
    return NDArray::at<T>(indices...);
  }
  template <class T, Integer... Indices>
  const T& at(Indices... indices) const&& {
    return NDArray::at<const T>(indices...);
  }

  template <std::convertible_to<Subscript>... Subscripts>
  NDArray operator()(Subscripts... subscripts) const& {
    return NDArray::operator()(subscripts...);
  }
  template <std::convertible_to<Subscript>... Subscripts>
  Gathered operator()(Subscripts... subscripts) const&& {
    return Gathered(NDArray::operator()(subscripts...));
  }

#define NDX_VIEW(name, parameters, arguments)                        \
  NDArray name parameters const& { return NDArray::name arguments; } \
  Gathered name parameters const&& { return Gathered(NDArray::name arguments); }
  NDX_VIEW(operator(), (std::span<const Subscript> subscripts), (subscripts))
  NDX_VIEW(reshape, (const Shape& shape, Order order = Order::c), (shape, order))
  NDX_VIEW(reshape_view, (const Shape& shape, Order order = Order::c), (shape, order))
  NDX_VIEW(ravel, (Order order = Order::c), (order))
  NDX_VIEW(permute, (const Axes& axes), (axes))
  NDX_VIEW(transpose, (), ())
  NDX_VIEW(slice, (Index index, int axis = 0), (index, axis))
  NDX_VIEW(tensor_along_dimension, (Index i, const Axes& kept), (i, kept))
#undef NDX_VIEW

  Selection operator[](const NDArray&) const&;
  Selection operator[](std::initializer_list<Selector>) const&;
  Gathered operator[](const NDArray&) const&&;
  Gathered operator[](std::initializer_list<Selector>) const&&;
  /// \}
};

/// What `a[...]` gives: a copy of the selected elements. Assigning to it while it has no name
/// writes to `a`, so `a[mask] = 0` and `a[rows] += 1` do what they do in NumPy. So does
/// `auto x = a[mask]; x += 1;`, which leaves `a` alone.
class NDX_API Selection : public Gathered {
public:
  /// `source[{selectors...}]`, for a list that is built at run time.
  Selection(const NDArray& source, std::span<const Selector> selectors);
  /// As NDArray's: both handles share the copy.
  /// \{
  Selection(const Selection&) = default;
  Selection(Selection&&) = default;
  Selection& operator=(const Selection&) & = default;
  Selection& operator=(Selection&&) & = default;
  /// \}

  /// Writes to the source as assign() does. Of repeated indices the last wins.
  /// \{
  using NDArray::operator=;
  void operator=(const Operand& values) && { write(values); }
  void assign(const Operand& values) const&& { write(values); }
  /// \}
  /// Writes to the copy.
  void assign(const Operand& values) const& { NDArray::assign(values); }

#define NDX_WRITE_BACK(symbol)                                                          \
  using NDArray::operator symbol;                                                       \
  /** Updates the copy and writes it to the source, so a repeated index counts once. */ \
  void operator symbol(const Operand& x)&& { write(NDArray::operator symbol(x)); }
  NDX_IN_PLACE_OPERATORS(NDX_WRITE_BACK)
#undef NDX_WRITE_BACK

private:
  friend class NDArray;

  explicit Selection(std::shared_ptr<const detail::Picks>);
  void write(const Operand&) const;

  std::shared_ptr<const detail::Picks> picks_;
};

#undef NDX_IN_PLACE_OPERATORS

inline Selection Gathered::operator[](const NDArray& indices) const& {
  return NDArray::operator[](indices);
}
inline Selection Gathered::operator[](std::initializer_list<Selector> selectors) const& {
  return NDArray::operator[](selectors);
}
inline Gathered Gathered::operator[](const NDArray& indices) const&& {
  return NDArray::operator[](indices);
}
inline Gathered Gathered::operator[](std::initializer_list<Selector> selectors) const&& {
  return NDArray::operator[](selectors);
}

}  // namespace ndx
