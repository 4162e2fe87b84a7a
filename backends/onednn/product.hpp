// A matmul task as a batch of matrices, in the layouts that oneDNN reads where they lie.
#pragma once

#include <cstddef>
#include <optional>

#include "ndx/abi/primitives.hpp"

namespace ndx::onednn {

using abi::Int;

/// The steps of a matrix, in elements. One is 1, and the other leaves no two elements in one place.
struct Layout {
  Int row, column;

  auto operator<=>(const Layout&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// C = A B for an A of m x k, and a C with contiguous rows.
struct Shapes {
  DType dtype;
  Int m, n, k;
  Layout a, b, c;

  auto operator<=>(const Shapes&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// It refers to the task's arrays.
class Product {
public:
  /// Nothing for vectors, for empty arrays, and for other layouts.
  static std::optional<Product> of(const abi::Task&);

  /// The matrices in the batch.
  Int count() const;
  /// The address of an element in one of them.
  std::byte* a(Int item, Int row) const { return at(*a_, item, row * shapes.a.row); }
  std::byte* b(Int item, Int column) const { return at(*b_, item, column * shapes.b.column); }
  std::byte* c(Int item, Int row, Int column) const {
    return at(*c_, item, row * shapes.c.row + column);
  }

  Shapes shapes;

private:
  std::byte* at(const abi::Array&, Int item, Int offset) const;

  const abi::Array *a_, *b_, *c_;
};

}  // namespace ndx::onednn
