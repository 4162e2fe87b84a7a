// Lines that a reader would pass over, although they may be rows of the table. Each function throws
// an IoError that names the option which decides.
#pragma once

#include <span>

#include "io/csv_head.hpp"

namespace ndx::io {

/// For a comment above `end` whose cells fit the table. `columns` are those that are read.
void refuse_rows_like_comments(const ByteSource&, const CsvHead&, std::span<const Index> columns,
                               Index end);

/// If the first row from here on is bare delimiters, which may be a gap in the data or padding.
void refuse_empty_row(const ByteSource&, const CsvHead&, const LineReader&);

}  // namespace ndx::io
