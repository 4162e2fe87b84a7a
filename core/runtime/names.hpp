// Names as people type them, and as messages show them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ndx/export.hpp"

namespace ndx::runtime {

/// Without the space around it.
std::string_view trimmed(std::string_view);
/// Trimmed and in lower case: the form in which names are compared.
NDX_API std::string canonical_name(std::string_view);
/// In double quotes, and cut short if it is very long.
NDX_API std::string in_quotes(std::string_view);
/// The items with the separator between them.
NDX_API std::string joined(const std::vector<std::string>&, std::string_view separator = ", ");
/// ` (did you mean "blis"?)` for the nearest candidate, or nothing if none is near.
NDX_API std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates);

/// The member of Lapack that calls the routine: syev for syevd, and so on.
constexpr std::string_view front_end_name(std::string_view routine) {
  return routine.substr(0,
                        routine.size() - (routine.ends_with("vd") && routine != "gesvd" ? 1 : 0));
}

}  // namespace ndx::runtime
