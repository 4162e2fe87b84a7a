// The table of primitives, from the rows of the ABI.
#pragma once

#include <algorithm>

#include "ndx/abi/primitives.hpp"

namespace ndx {

struct PrimitiveRow {
  abi::Primitive id;
  const char* name;
  abi::Writes writes;
};

inline constexpr PrimitiveRow primitive_table[] = {
#define NDX_X(id, name, Attributes, writes) {abi::Primitive::name, #name, abi::Writes::writes},
    NDX_PRIMITIVES(NDX_X)
#undef NDX_X
};

constexpr const PrimitiveRow& row_of(abi::Primitive primitive) {
  return *std::ranges::find(primitive_table, primitive, &PrimitiveRow::id);
}

}  // namespace ndx
