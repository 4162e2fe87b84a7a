// What the ndx program does with tables beyond ndx/table.hpp.
#pragma once

#include "io/byte_source.hpp"
#include "ndx/table.hpp"

namespace ndx::io {

/// As load_table, from an input that can be read again even if it was a pipe.
NDX_API Table read_columns(std::string_view operation, const ByteSource&, const TableOptions&);

/// Whether its first rows show text, dates, times or NA, so that load_table's
/// refusal says more than load_csv's.
NDX_API bool has_more_than_numbers(const ByteSource&, const TableOptions&);

}  // namespace ndx::io
