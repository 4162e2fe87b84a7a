// The files that show, convert and diff work on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/csv_read.hpp"
#include "ndx/sparse.hpp"
#include "ndx/table.hpp"
#include "tool/command.hpp"

namespace ndx::cli {

/// An array from a file, with what the file calls it and its columns, if anything.
struct FileArray {
  NDArray values;
  std::optional<std::string> name = {};
  std::vector<std::string> column_names = {};
  /// Where the entries are, if the array is sparse; `values` are then only the stored ones.
  std::optional<sparse::Coo> pattern = {};
  /// The integers of a table that no dtype holds together with its other cells.
  std::vector<io::RoundedInteger> rounded = {};
  /// What the values stand for, if they are one column of a table that is no matrix.
  std::optional<ndx::Table::Column> column = {};

  const Shape& shape() const { return pattern ? pattern->shape() : values.shape(); }
  NDArray dense() const { return pattern ? pattern->with_values(values).to_dense() : values; }
};
using FileArrays = std::vector<FileArray>;

/// It may be beyond any integer.
inline double element_count_of(const sparse::Coo& array) {
  double count = 1;
  for (const Index size : array.shape()) count *= static_cast<double>(size);
  return count;
}

/// What the command line says about reading and writing; defined where the options are.
struct FileOptions;

/// One row of the table of formats.
struct Format {
  enum class Kind {
    array,    ///< one array, with its shape and dtype
    archive,  ///< any number of them, by name
    matrix,   ///< one matrix or vector with its dtype, which is read as sparse
    table,    ///< a matrix as text, with no dtype of its own, or else columns by name
  };

  const char* extension;
  Kind kind;
  FileArrays (*load)(const std::string& path, const FileOptions&);
  void (*save)(const std::string& path, const FileArrays&, const FileOptions&);
};

/// The format that the extension names, in any letter case. A file with any other name is a table.
const Format& format_to_read(const std::string& path);
/// The same, but any other name is a UsageError.
const Format& format_to_write(const std::string& path);

/// Adds the operands, which are required, and the options that say how to read a file.
void declare_files(const std::vector<const char*>& operands, options::options_description&,
                   options::positional_options_description&);

/// The dtype given with --dtype.
std::optional<DType> given_dtype(const options::variables_map&);

/// Reads a file as the command line says. Without --dtype, a table gets `table_dtype` if its
/// numbers fit.
FileArrays load_file(const std::string& path, const options::variables_map&,
                     DType table_dtype = DType::float64);
void save_file(const std::string& path, FileArrays, const options::variables_map&);

}  // namespace ndx::cli
