/// \file
/// Tables of numbers as text, the same under every locale. docs/reference/files.md has the rules.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// How to read a table. Most files need none of these.
struct CsvOptions {
  Index skip_rows = 0;  ///< Lines to pass over first, blank ones and comments included.
  /// What separates cells; ' ' means runs of spaces and tabs. Unset, it is found from the file.
  std::optional<char> delimiter = {};
  char decimal = '.';                  ///< The decimal mark: '.' or ','.
  std::optional<char> thousands = {};  ///< What stands between groups of three digits.
  /// Whether the first row holds names. Unset, it does if it has words and no numbers.
  std::optional<bool> header = {};
  /// The columns to read, from 0 and in this order; negative ones count from the end. The others
  /// may hold any text. Without this and `named_columns`, all are read.
  std::vector<Index> columns = {};
  std::vector<std::string> named_columns = {};   ///< The same, by their names in the header.
  DType dtype = DType::float64;                  ///< The result's; every value must fit.
  std::vector<std::string> missing_values = {};  ///< Words that mean NaN, such as "NA".
  std::optional<char> comments = '#';            ///< What starts a comment.
  /// Whether a row of bare delimiters, or a blank line in a table of one column, is a row of NaN.
  /// Unset, bare delimiters between rows of data are, and where they may be padding it is an error.
  std::optional<bool> keep_empty_rows = {};
};

/// A table with the names of its columns.
struct CsvTable {
  NDArray values;                  ///< Of rank 2, even with one row or one column.
  std::vector<std::string> names;  ///< One for each column, or none if there is no header.
};

/// The numbers of a table, as a matrix; empty cells are NaN. What is ambiguous, ragged or not a
/// number is an IoError that gives the line, the column and the option that would help.
NDX_API NDArray load_csv(const std::filesystem::path&, const CsvOptions& = {});
/// The same, with the names in the header.
NDX_API CsvTable load_csv_table(const std::filesystem::path&, const CsvOptions& = {});
/// The same, from text in memory.
NDX_API CsvTable parse_csv(std::string_view text, const CsvOptions& = {});

/// How to write a table.
struct SaveCsvOptions {
  char delimiter = ',';                 ///< What separates cells.
  char decimal = '.';                   ///< The decimal mark: '.' or ','.
  std::vector<std::string> names = {};  ///< The header: one name for each column, or none.
};

/// Writes a matrix, or a vector as one column, in the fewest digits that read back exactly. The
/// file is replaced whole or not at all.
NDX_API void save_csv(const std::filesystem::path&, const NDArray&, const SaveCsvOptions& = {});

}  // namespace ndx
