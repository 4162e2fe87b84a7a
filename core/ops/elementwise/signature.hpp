// The dtypes of each element-wise operation, for each dtype to which its operands may promote.
#pragma once

#include <array>
#include <string_view>

#include "primitives/operations.hpp"

namespace ndx {

struct Signature {
  DType operands;
  DType result;
  bool exists;
};

extern const std::array<std::array<Signature, dtype_count>, operation_count> signature_table;

[[noreturn]] void refuse_dtype(std::string_view name, DType promoted);

/// A DTypeError if the operation does not take the dtype. `name` stands in errors.
inline Signature signature_of(std::string_view name, Operation operation, DType promoted) {
  const Signature& signature =
      signature_table[static_cast<int>(operation)][static_cast<int>(promoted)];
  if (!signature.exists) refuse_dtype(name, promoted);
  return signature;
}

}  // namespace ndx
