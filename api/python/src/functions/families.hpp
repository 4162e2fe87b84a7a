// Each file of this folder defines one family of the module's functions.
#pragma once

#include "bridge/scope.hpp"
#include "ndx/creation.hpp"

namespace ndx::python {

void define_members();
void define_creation(const Scope&);
void define_elementwise(const Scope&);
void define_shapes(const Scope&);
void define_reductions(const Scope&);
void define_order(const Scope&);
void define_numeric(const Scope&);
void define_linalg(const Scope&);
void define_signals(const Scope&);
void define_random(const Scope&);
void define_files(const Scope&);
void define_tables(const Scope&);
void define_sparse(const Scope&);
void define_backends(const Scope&);
void define_transforms(const Scope&);

using In = const NDArray&;
using InList = const std::vector<NDArray>&;
using MaybeArray = const std::optional<NDArray>&;
using MaybeDType = std::optional<DType>;
using MaybeReal = std::optional<double>;
using MaybeAxis = std::optional<int>;
using MaybeChar = std::optional<char>;
using Path = const std::filesystem::path&;
using Names = const std::vector<std::string>&;
using MaybeNames = const std::optional<std::vector<std::string>>&;

/// The array itself if it has that dtype or none is given, and otherwise a converted copy.
inline NDArray with_dtype(const NDArray& array, MaybeDType dtype) {
  return dtype && *dtype != array.dtype() ? array.astype(*dtype) : array;
}

/// A copy in that order or else in the object's own layout, which is a number if the object is.
inline ArrayResult copy_of(nb::handle object, std::optional<Order> order) {
  const NDArray array = to_array(object);
  NDArray copy = unlocked_if(
      is_long(array), [&] { return order ? array.copy(*order) : array.astype(array.dtype()); });
  return {is_array(object) && object_of(object).is_number ? array_object(std::move(copy))
                                                          : created_object(std::move(copy))};
}

/// The array, or the number as one of rank 0.
inline NDArray array_of(const Value& value) {
  return value.array() != nullptr ? *value.array() : scalar(value.number());
}

/// For `axis=None`, which means the elements in C order.
inline NDArray flat_unless(MaybeAxis axis, const NDArray& array) {
  return axis ? array : array.ravel();
}

}  // namespace ndx::python
