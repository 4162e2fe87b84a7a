// What the ndx program does with tables beyond ndx/csv.hpp.
#pragma once

#include <vector>

#include "io/byte_source.hpp"
#include "ndx/csv.hpp"

namespace ndx::io {

/// A cell that is written as an integer, of up to 35 digits, which float64 cannot hold. What it
/// lacks of such an integer fits in 64 bits.
struct RoundedInteger {
  Index position;  ///< in the result, in C order
  __int128_t value;
};

/// As load_csv_table, from an input that can then be read again even if it was a pipe. `rounded`,
/// unless null, receives those cells in order, if the dtype is float64 or complex128.
NDX_API CsvTable read_table(std::string_view operation, const ByteSource&, const CsvOptions&,
                            std::vector<RoundedInteger>* rounded = nullptr);

}  // namespace ndx::io
