#include "tool/files/formats.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "io/npz.hpp"
#include "io/table/read.hpp"
#include "ndx/logic.hpp"
#include "ndx/mtx.hpp"
#include "ndx/reductions.hpp"
#include "ndx/safetensors.hpp"
#include "runtime/names.hpp"

namespace ndx::cli {

struct FileOptions {
  CsvOptions table;
  std::optional<std::string> member;
  bool compress = false;
  bool has_dtype = false;
  TableOptions columns = {};
};

namespace {

FileArrays load_array(const std::string& path, const FileOptions&) { return {{load_npy(path)}}; }

void save_array(const std::string& path, const FileArrays& arrays, const FileOptions&) {
  save_npy(path, arrays[0].values);
}

FileArrays load_archive(const std::string& path, const FileOptions& given) {
  if (given.member) return {{load_npz(path, *given.member), given.member}};
  FileArrays arrays;
  for (const auto& [name, values] : load_npz(path)) arrays.push_back({values, name});
  return arrays;
}

std::map<std::string, NDArray> by_name(const FileArrays& arrays, const FileOptions& given) {
  std::map<std::string, NDArray> named;
  for (const FileArray& array : arrays) {
    const std::string name = array.name.value_or(given.member.value_or("arr_0"));
    if (!named.emplace(name, array.values).second)
      throw UsageError(
          text("two columns are named ", runtime::in_quotes(name), "; choose one with --columns"));
  }
  return named;
}

void save_archive(const std::string& path, const FileArrays& arrays, const FileOptions& given) {
  io::update_npz("convert", path, by_name(arrays, given), {.compressed = given.compress});
}

FileArrays load_tensors(const std::string& path, const FileOptions& given) {
  if (given.member) return {{load_safetensors(path, *given.member), given.member}};
  FileArrays arrays;
  for (const auto& [name, values] : load_safetensors(path)) arrays.push_back({values, name});
  return arrays;
}

/// As with an .npz file, what it holds under other names stays.
void save_tensors(const std::string& path, const FileArrays& arrays, const FileOptions& given) {
  auto named = by_name(arrays, given);
  const bool exists = std::filesystem::is_regular_file(path) && !std::filesystem::is_empty(path);
  if (exists) named.merge(load_safetensors(path));
  save_safetensors(path, named,
                   exists ? safetensors_metadata(path) : std::map<std::string, std::string>{});
}

FileArrays load_numbers(const io::ByteSource& input, const FileOptions& given) {
  const auto read_as = [&](DType dtype) {
    CsvOptions chosen = given.table;
    chosen.dtype = dtype;
    FileArray array;
    CsvTable table =
        io::read_table("load_csv_table", input, chosen, given.has_dtype ? nullptr : &array.rounded);
    array.values = table.values;
    array.column_names = std::move(table.names);
    return array;
  };
  const auto try_as = [&](DType dtype) -> std::optional<FileArray> {
    try {
      return read_as(dtype);
    } catch (const IoError&) {
      return std::nullopt;
    }
  };
  if (given.has_dtype) return {read_as(given.table.dtype)};
  std::optional<FileArray> fitting;
  if (given.table.dtype != DType::float64) fitting = try_as(given.table.dtype);
  if (fitting) return {*fitting};

  const FileArray floats = read_as(DType::float64);
  // Such numbers may be identifiers, which float64 would merge.
  if (floats.values.size() > 0 && (max(floats.values) >= 0x1p53 || min(floats.values) <= -0x1p53)) {
    fitting = try_as(DType::int64);
    if (!fitting && !floats.rounded.empty()) fitting = try_as(DType::uint64);
  }
  return {fitting.value_or(floats)};
}

/// A matrix if it holds only numbers, and otherwise its columns.
FileArrays load_table(const std::string& path, const FileOptions& given) {
  const io::ByteSource input = io::ByteSource::file("load_csv_table", path);
  const bool asks_for_columns =
      given.columns.day_first || given.columns.first_year || !given.columns.text_columns.empty();
  std::exception_ptr refusal;
  try {
    if (!asks_for_columns) return load_numbers(input, given);
  } catch (const IoError&) {
    if (given.has_dtype && !given.member) throw;
    refusal = std::current_exception();
  }
  ndx::Table table;
  try {
    table = io::read_columns("load_table", input, given.columns);
  } catch (const IoError&) {
    if (refusal && !io::has_more_than_numbers(input, given.columns))
      std::rethrow_exception(refusal);
    throw;
  }
  if (given.member) table.columns = {table.column(*given.member)};
  const auto fits_a_matrix = [](const ndx::Table::Column& column) {
    return column.kind == ColumnKind::number &&
           array_equal(column.values.astype(DType::float64), column.values, true);
  };
  FileArrays arrays;
  if (!given.member && std::ranges::all_of(table.columns, fits_a_matrix)) {
    arrays.push_back({.values = table.to_matrix()});
    for (const ndx::Table::Column& column : table.columns)
      arrays[0].column_names.push_back(column.name);
    return arrays;
  }
  for (const ndx::Table::Column& column : table.columns)
    arrays.push_back({.values = column.values, .name = column.name, .column = column});
  return arrays;
}

template <char delimiter>
void save_table(const std::string& path, const FileArrays& arrays, const FileOptions&) {
  if (arrays[0].column) {
    ndx::Table table;
    for (const FileArray& array : arrays) table.columns.push_back(*array.column);
    return ndx::save_table(path, table, {delimiter});
  }
  save_csv(path, arrays[0].values, {.delimiter = delimiter, .names = arrays[0].column_names});
}

FileArrays load_matrix(const std::string& path, const FileOptions&) {
  std::string banner[3];
  if (std::filesystem::is_regular_file(path))
    std::ifstream(path) >> banner[0] >> banner[1] >> banner[2];
  if (runtime::canonical_name(banner[2]) == "array") return {{sparse::load_mtx_dense(path)}};
  const sparse::Coo matrix = sparse::load_mtx(path);
  return {{.values = matrix.values(), .pattern = matrix}};
}

void save_matrix(const std::string& path, const FileArrays& arrays, const FileOptions&) {
  const NDArray& values = arrays[0].values;
  if (arrays[0].pattern) {
    sparse::save_mtx(path, arrays[0].pattern->with_values(values));
  } else if (count_nonzero(values).item<Index>() < values.size() / 2) {
    sparse::save_mtx(path, sparse::Coo(values));
  } else {
    sparse::save_mtx(path, values);
  }
}

constexpr Format formats[] = {
    {".npy", Format::Kind::array, load_array, save_array},
    {".npz", Format::Kind::archive, load_archive, save_archive},
    {".safetensors", Format::Kind::archive, load_tensors, save_tensors},
    {".mtx", Format::Kind::matrix, load_matrix, save_matrix},
    {".csv", Format::Kind::table, load_table, save_table<','>},
    {".tsv", Format::Kind::table, load_table, save_table<'\t'>},
    {".txt", Format::Kind::table, load_table, save_table<' '>},
};

template <class T>
std::optional<T> value_of(const options::variables_map& given, const char* option) {
  return given.count(option) != 0 ? std::optional(given[option].as<T>()) : std::nullopt;
}

/// The character that an option gives, by itself or by name.
std::optional<char> mark_of(const options::variables_map& given, const char* option,
                            std::optional<char> otherwise = {}) {
  const auto typed = value_of<std::string>(given, option);
  if (!typed) return otherwise;
  if (typed->size() == 1) return typed->front();
  if (*typed == "tab" || *typed == "\\t") return '\t';
  if (*typed == "space") return ' ';
  if (*typed == "none") return std::nullopt;
  throw UsageError(text("--", option, " is ", runtime::in_quotes(*typed),
                        "; give one character, tab, space or none"));
}

std::vector<std::string> list_of(const options::variables_map& given, const char* option) {
  std::vector<std::string> items;
  const auto typed = value_of<std::string>(given, option);
  for (std::size_t begin = 0; typed && begin <= typed->size(); begin += items.back().size() + 1) {
    items.push_back(typed->substr(begin, typed->find(',', begin) - begin));
  }
  return items;
}

FileOptions file_options(const options::variables_map& given) {
  CsvOptions table{.skip_rows = value_of<Index>(given, "skip-rows").value_or(0),
                   .delimiter = mark_of(given, "delimiter"),
                   .decimal = mark_of(given, "decimal").value_or('.'),
                   .thousands = mark_of(given, "thousands"),
                   .header = value_of<bool>(given, "header"),
                   .named_columns = list_of(given, "named-columns"),
                   .missing_values = list_of(given, "missing-values"),
                   .comments = mark_of(given, "comments", '#'),
                   .keep_empty_rows = value_of<bool>(given, "keep-empty-rows")};
  for (const std::string& item : list_of(given, "columns")) {
    const char* end = item.data() + item.size();
    const auto [stop, error] = std::from_chars(item.data(), end, table.columns.emplace_back());
    if (error != std::errc() || stop != end) {
      throw UsageError(text("--columns has ", runtime::in_quotes(item),
                            "; give numbers from 0, or use --named-columns"));
    }
  }
  return {table,
          value_of<std::string>(given, "member"),
          given.count("compress") != 0,
          given.count("dtype") != 0,
          {.skip_rows = table.skip_rows,
           .delimiter = table.delimiter,
           .decimal = mark_of(given, "decimal"),
           .thousands = table.thousands,
           .header = table.header,
           .columns = table.columns,
           .named_columns = table.named_columns,
           .text_columns = list_of(given, "text-columns"),
           .missing_values = table.missing_values,
           .day_first = value_of<bool>(given, "day-first"),
           .first_year = value_of<int>(given, "first-year"),
           .comments = mark_of(given, "comments"),
           .keep_empty_rows = table.keep_empty_rows}};
}

const Format* format_named_by(const std::string& path) {
  const std::string name = runtime::canonical_name(path);
  for (const Format& format : formats) {
    if (name.ends_with(format.extension)) return &format;
  }
  return nullptr;
}

}  // namespace

const Format& format_to_read(const std::string& path) {
  const Format* format = format_named_by(path);
  return format != nullptr ? *format : *format_named_by(".csv");
}

const Format& format_to_write(const std::string& path) {
  if (const Format* format = format_named_by(path)) return *format;
  std::vector<std::string> extensions;
  for (const Format& format : formats) extensions.emplace_back(format.extension);
  throw UsageError(text("the name ", runtime::in_quotes(path),
                        " gives no format; end it with one of: ", runtime::joined(extensions)));
}

void declare_files(const std::vector<const char*>& operands,
                   options::options_description& description,
                   options::positional_options_description& positions) {
  const auto word = [](const char* name) {
    return options::value<std::string>()->value_name(name);
  };
  const auto truth = [] { return options::value<bool>()->value_name("true|false"); };
  for (const char* operand : operands) {
    description.add_options()(operand, word("FILE")->required(), "the operand of that name");
    positions.add(operand, 1);
  }
  description.add_options()                                                                       //
      ("member", word("NAME"), "use only this array of an archive, or column of a mixed table")   //
      ("dtype", word("DTYPE"), "read a table as this dtype, such as int64")                       //
      ("skip-rows", options::value<Index>()->value_name("N"), "pass over a table's first lines")  //
      ("delimiter", word("CHAR"), "what separates its cells; also tab or space")                  //
      ("decimal", word("CHAR"), "its decimal mark: . or ,")                                       //
      ("thousands", word("CHAR"), "what stands between groups of three digits")                   //
      ("header", truth(), "whether its first row holds names")                                    //
      ("columns", word("I,J..."), "the columns to read, from 0")                                  //
      ("named-columns", word("A,B..."), "the same, by name")                                      //
      ("text-columns", word("A,B..."), "those to read as text")                                   //
      ("day-first", truth(), "whether 01/02/2024 is in February")                                 //
      ("first-year", options::value<int>()->value_name("YEAR"),
       "the earliest that two digits stand for")                                    //
      ("missing-values", word("A,B..."), "words that mean NaN")                     //
      ("comments", word("CHAR"), "what starts a comment in place of #; also none")  //
      ("keep-empty-rows", truth(), "whether a row of bare delimiters is a row of NaN");
}

std::optional<DType> given_dtype(const options::variables_map& given) {
  const auto typed = value_of<std::string>(given, "dtype");
  if (!typed) return std::nullopt;
  std::vector<std::string> names;
  for (int i = 0; i < dtype_count; ++i) {
    const auto dtype = static_cast<DType>(i);
    if (names.emplace_back(to_string(dtype)) == runtime::canonical_name(*typed)) return dtype;
  }
  throw UsageError(text("there is no dtype ", runtime::in_quotes(*typed),
                        "; use one of: ", runtime::joined(names)));
}

FileArrays load_file(const std::string& path, const options::variables_map& given,
                     DType table_dtype) {
  FileOptions chosen = file_options(given);
  chosen.table.dtype = given_dtype(given).value_or(table_dtype);
  try {
    return format_to_read(path).load(path, chosen);
  } catch (const ValueError& error) {
    throw UsageError(error.what());
  }
}

void save_file(const std::string& path, FileArrays arrays, const options::variables_map& given) {
  const Format& format = format_to_write(path);
  const bool is_table_to_table =
      format.kind == Format::Kind::table && !arrays.empty() && arrays[0].column;
  for (const FileArray& array : arrays) {
    if (is_table_to_table || !array.column || array.column->kind == ColumnKind::number) continue;
    throw UsageError(
        text("a ", format.extension, " file would lose the labels or the unit of the column ",
             runtime::in_quotes(*array.name), "; choose columns of numbers with --named-columns"));
  }
  if (format.kind != Format::Kind::archive && arrays.size() != 1 && !is_table_to_table) {
    throw UsageError(text("there are ", arrays.size(), " arrays, and a ", format.extension,
                          " file holds one; choose it with --member"));
  }
  for (FileArray& array : arrays) {
    if (!array.pattern || format.kind == Format::Kind::matrix) continue;
    constexpr Index most_elements = Index{1} << 28;
    if (element_count_of(*array.pattern) > static_cast<double>(most_elements)) {
      fail<IoError>("convert", "the sparse shape ", array.shape(), " has more than the ",
                    most_elements, " elements that may be made dense; keep it in an .mtx file");
    }
    array = FileArray{array.dense()};
  }
  format.save(path, arrays, file_options(given));
}

}  // namespace ndx::cli
