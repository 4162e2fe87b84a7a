/// \file
/// Reading and writing by masks and index arrays, `a[mask]` and `a[{rows, columns}]`, under NumPy's
/// rules for advanced indexing.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "ndx/array_list.hpp"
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
  requires(!std::derived_from<T, NDArray>) Selector(const T& subscript) : subscript_(subscript) {}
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
  /// \{
  const std::vector<NDArray>& arrays() const& { return arrays_; }
  std::vector<NDArray> arrays() const&& { return arrays_; }
  /// \}

private:
  Subscript subscript_ = all;
  std::vector<NDArray> arrays_;
  bool is_basic_ = true;
};

/// Index arrays that select every combination of the vectors' indices: `a[{ix_({rows, columns})}]`.
/// A boolean vector stands for the positions at which it is true.
NDX_API ArrayList ix_(const std::vector<NDArray>& vectors);
/// The same with the lists spelt out: `ix_({{0, 2}, {1, 3}})`.
NDX_API ArrayList ix_(std::initializer_list<Selector> vectors);

/// `target[{selectors...}] = values`, without reading the selected elements first.
NDX_API void assign_at(Destination target, const std::vector<Selector>& selectors,
                       const Operand& values);

/// What stands between the brackets of `a[...]`. It lasts to the end of the caller's statement, and
/// holds the way back to the source for that long.
struct detail::Brackets {
  Brackets(const NDArray& indices) : only(&indices) {}
  Brackets(std::initializer_list<Selector> list) : selectors(list.begin(), list.size()) {}

  const NDArray* only = nullptr;
  std::span<const Selector> selectors;
  std::shared_ptr<const Picks> picks;
};

/// What `a[...]` gives: a copy of the selected elements. Assigning to it in the statement that
/// makes it writes to `a`, so `a[mask] = 0` and `a[rows] += 1` do what they do in NumPy. So does
/// `auto x = a[mask]; x += 1;`, which leaves `a` alone and does not keep it alive.
class NDX_API Selection : public NDArray {
public:
  /// `source[{selectors...}]`, for a list that is built at run time. Leave the last argument out.
  Selection(Viewed source, std::span<const Selector> selectors,
            std::shared_ptr<const detail::Picks>&& way_back = {});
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
  NDX_WRITE_BACK(+=)
  NDX_WRITE_BACK(-=)
  NDX_WRITE_BACK(*=)
  NDX_WRITE_BACK(/=)
  NDX_WRITE_BACK(%=)
  NDX_WRITE_BACK(&=)
  NDX_WRITE_BACK(|=)
  NDX_WRITE_BACK(^=)
  NDX_WRITE_BACK(<<=)
  NDX_WRITE_BACK(>>=)
#undef NDX_WRITE_BACK

private:
  void write(const Operand&) const;

  std::weak_ptr<const detail::Picks> picks_;
};

}  // namespace ndx
