// Counts and finds the true elements of a boolean array in C order.
#pragma once

#include <string_view>

#include "ndx/ndarray.hpp"

namespace ndx::cpu {

Index count_true(const NDArray& mask);

/// Writes their positions to a contiguous int64 vector. A ValueError if that has another length.
void list_true(std::string_view operation, const NDArray& mask, const NDArray& out);

}  // namespace ndx::cpu
