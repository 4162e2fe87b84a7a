// What a cell of a table with columns of any kind can say.
#pragma once

#include "io/csv_syntax.hpp"
#include "io/table/dates.hpp"

namespace ndx::io {

enum class Sense : std::uint8_t {
  missing,
  gap,  ///< such as - or None: missing among values, but a label among words
  word,
  truth,
  integer,
  large_integer,  ///< that only uint64 holds
  huge_integer,   ///< that no integer dtype holds
  real,
  date,
  time
};
inline constexpr int sense_count = static_cast<int>(Sense::time) + 1;

constexpr bool is_value(Sense sense) { return sense > Sense::word; }

struct Reading {
  Sense sense;
  Index bits = 0;  ///< of a truth, an integer, or a double for the others that are numbers
  Moment moment = {};
};

/// The marks and the words for missing values are those of the options.
Reading read_cell(std::string_view cell, const CsvOptions&, DateStyle = {});

/// A label as a cell, and back from what stands between any quotes. One that a reader or a
/// spreadsheet could take for something else gets an apostrophe in front.
/// \{
std::string label_to_cell(std::string_view label, char delimiter);
std::string cell_to_label(std::string_view cell, bool is_quoted);
/// \}

}  // namespace ndx::io
