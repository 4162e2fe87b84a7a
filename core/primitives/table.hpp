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
  return primitive_table[static_cast<int>(primitive)];
}
static_assert(std::ranges::all_of(primitive_table,
                                  [](const auto& row) { return &row == &row_of(row.id); }),
              "the rows must be in the order of their ids");

}  // namespace ndx
