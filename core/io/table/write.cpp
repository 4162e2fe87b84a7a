#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/elements.hpp"
#include "dispatch/touch.hpp"
#include "io/output.hpp"
#include "io/table/cells.hpp"
#include "ops/copying.hpp"

namespace ndx {
namespace {

void require_writable_text(const std::string& column, std::string_view words) {
  if (words.find_first_of(std::string_view("\r\0", 2)) != words.npos) {
    fail<ValueError>(
        "save_table", io::excerpt(words), " in the column ", io::excerpt(column),
        " holds a carriage return or a zero byte, which would not be read back; remove it");
  }
}

class ColumnWriter {
public:
  ColumnWriter(const Table::Column& column, Index rows, const SaveTableOptions& options)
      : column_(column), delimiter_(options.delimiter), decimal_(options.decimal) {
    const DType given = column.values.dtype();
    if (column.values.shape() != Shape(rows))
      fail<ShapeError>("save_table", "the column ", io::excerpt(column.name), " has shape ",
                       column.values.shape(), "; each must be a vector of ", rows, " elements");
    if (is_complex(given) || (column.kind == ColumnKind::text && !is_integer(given)))
      fail<DTypeError>("save_table", "the column ", io::excerpt(column.name), " is ", given,
                       "; give real numbers, and for text integer codes");
    require_writable_text(column.name, column.name);
    for (const std::string& label : column.labels) {
      require_writable_text(column.name, label);
      labels_.push_back(io::label_to_cell(label, options.delimiter));
    }
    // They are read back in 64 bits, so they are written as such.
    const bool is_kept =
        column.kind == ColumnKind::number && (given == DType::boolean || given == DType::uint64);
    values_ = as_dtype(column.values, is_kept              ? given
                                      : is_floating(given) ? DType::float64
                                                           : DType::int64)
                  .ravel()
                  .to_host();
    elements_ = host_bytes("save_table", values_, Use::copy_out);
  }

  void write(std::string& text, Index row) const {
    const DType dtype = values_.dtype();
    const std::byte* const element = elements_ + row * itemsize(dtype);
    if (dtype == DType::boolean) return void(text += *element != std::byte{0} ? "true" : "false");
    Index whole = 0;
    std::memcpy(&whole, element, sizeof whole);
    const double real = dtype == DType::float64 ? std::bit_cast<double>(whole) : 0;
    if (std::isnan(real) || (column_.kind == ColumnKind::text && whole == -1))
      return void(text += "NA");
    if (column_.kind == ColumnKind::number) return write_number(text, element);
    if (column_.kind == ColumnKind::text && whole >= 0 && whole < std::ssize(labels_))
      return void(text += labels_[whole]);
    const bool is_count =
        column_.kind != ColumnKind::text && real == std::floor(real) && std::abs(real) < 0x1p63;
    if (std::string cell;
        is_count &&
        io::write_moment(cell, dtype == DType::float64 ? static_cast<Index>(real) : whole,
                         column_.unit, column_.kind == ColumnKind::date))
      return void(text += cell.find(delimiter_) == cell.npos ? cell : '"' + cell + '"');
    fail<ValueError>(
        "save_table", "row ", row, " of the column ", io::excerpt(column_.name), " holds ",
        dtype == DType::float64 ? Scalar(real) : Scalar(whole),
        column_.kind == ColumnKind::text
            ? "; give the number of a label, or -1"
            : "; give a whole count within the years 0 to 9999, or for a time within a day");
  }

private:
  void write_number(std::string& text, const std::byte* element) const {
    char cell[io::longest_number];
    char* const end = io::number_writer(values_.dtype())(element, cell);
    const bool seems_whole =
        values_.dtype() == DType::float64 &&
        std::all_of(cell, end, [](char c) { return io::is_digit(c) || c == '-'; });
    std::replace(cell, end, '.', decimal_);
    text.append(cell, end);
    if (seems_whole) text.append({decimal_, '0'});
  }

  const Table::Column& column_;
  char delimiter_, decimal_;
  std::vector<std::string> labels_;
  NDArray values_;
  const std::byte* elements_;
};

}  // namespace

void save_table(const std::filesystem::path& path, const Table& table,
                const SaveTableOptions& options) {
  io::check_marks("save_table", options.delimiter, options.decimal);
  if (table.columns.empty())
    fail<ValueError>("save_table", "the table has no columns; give it at least one");
  std::vector<ColumnWriter> writers;
  std::string text;
  for (const Table::Column& column : table.columns) {
    writers.emplace_back(column, table.rows(), options);
    const std::string name = io::label_to_cell(column.name, options.delimiter);
    // Quotes tell a name from a label, and the first bytes from the mark of an encoding or a
    // format.
    const auto is_odd = [](unsigned char c) { return c < ' ' || c > '~' || c == '%'; };
    const bool needs_quotes = std::ranges::count(column.labels, column.name) > 0 ||
                              (text.empty() && std::ranges::any_of(name, is_odd));
    text += (needs_quotes && name[0] != '"' ? '"' + name + '"' : name) + options.delimiter;
  }
  text.back() = '\n';
  io::Output output("save_table", path);
  for (Index row = 0; row < table.rows(); ++row) {
    for (const ColumnWriter& writer : writers) writer.write(text, row), text += options.delimiter;
    text.back() = '\n';
    if (text.size() >= 1 << 20) output.write(std::exchange(text, {}));
  }
  output.write(text);
  output.commit();
}

}  // namespace ndx
