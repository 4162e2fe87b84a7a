// Reads a table of numbers into a matrix.
#include "io/csv_read.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "dispatch/touch.hpp"
#include "io/csv_rows.hpp"
#include "ndx/creation.hpp"
#include "ops/devices.hpp"

namespace ndx {
namespace io {
namespace {

/// Why the cell cannot be stored, and the options with which it could.
std::string complaint(std::string_view cell, Parsed parsed, const CsvOptions& options) {
  const std::string shown = excerpt(cell);
  if (is_missing(cell, options)) {
    return text("the value is missing, and ", options.dtype,
                " has no NaN; set the option dtype to float64");
  }
  const bool is_numeric = is_number(cell, options.decimal, options.thousands);
  if (parsed == Parsed::does_not_fit || is_numeric) {
    return text(shown, " does not fit ", options.dtype, "; set the option dtype to ",
                parsed == Parsed::does_not_fit ? "one that holds it" : "complex128");
  }
  if (cell.starts_with('"')) return text(shown, " has a quote that does not close; add one");

  const std::string marks = marks_that_read(cell);
  const bool is_ascii =
      std::all_of(cell.begin(), cell.end(), [](unsigned char c) { return c < 128; });
  const std::string problem =
      shown + " is not a number" + (is_ascii ? "; " : " in ASCII characters; ");
  const bool has_cells =
      starts_like_number(cell) && cell.find_first_of(",;|\t ") != std::string_view::npos;
  if (!marks.empty()) {
    return text(problem, "to read its marks, set the option ", marks);
  }
  return text(problem, has_cells ? "if it is several, set the option delimiter; otherwise " : "",
              "correct it, list it in the option missing_values, or choose other columns with ",
              "the option columns");
}

/// The magnitude of a number that is written as an integer, such as 1,200 or 12.00; or else 0.
__int128_t integer_in(std::string_view number, char decimal) {
  constexpr int most_digits = 35;
  const std::size_t point = std::min(number.find(decimal), number.size());
  if (number.find_first_of("eEdDij") != number.npos ||
      number.find_first_not_of('0', point + 1) != number.npos) {
    return 0;
  }
  __int128_t magnitude = 0;
  int digits = 0;
  for (const char c : number.substr(0, point)) {
    if (!is_digit(c)) continue;
    if (++digits > most_digits) return 0;
    magnitude = magnitude * 10 + (c - '0');
  }
  return magnitude;
}

class TableReader {
public:
  TableReader(const ByteSource& input, const CsvOptions& options)
      : input_(input), rows_(input, read_head(input, options)) {
    places_.assign(head_.cells, -1);
    for (Index place = 0; place < std::ssize(columns_); ++place) places_[columns_[place]] = place;
    for (Index place = 0; place < std::ssize(columns_); ++place) {
      if (places_[columns_[place]] != place) repeats_.push_back(place);
    }
  }

  CsvTable read() const {
    CsvTable table{allocate("load_csv", {rows_.count(), std::ssize(columns_)}, head_.options.dtype),
                   {}};
    parse(table.values);
    rows_.refuse_doubtful_padding();
    if (head_.header_line > 0) {
      for (const Index column : columns_) table.names.push_back(head_.names[column]);
    }
    return table;
  }

  std::vector<RoundedInteger> find_rounded(const NDArray& values) const {
    std::vector<RoundedInteger> rounded;
    if (real_dtype(values.dtype()) != DType::float64) return rounded;
    const auto* reals = reinterpret_cast<const double*>(host_bytes("load_csv", values));
    const Index step = is_complex(values.dtype()) ? 2 : 1;
    const auto is_large = [&](Index position) {
      return std::abs(reals[position * step]) >= 0x1p53;
    };
    Index position = 0;
    while (position < values.size() && !is_large(position)) ++position;
    if (position == values.size()) return rounded;
    std::vector<std::vector<RoundedInteger>> parts(rows_.first_rows().size());
    rows_.for_each([&](std::size_t part, Index row, Index line, std::string_view text) {
      rows_.require_all_cells(text, line);
      const Cells cells = split_cells(text, *head_.options.delimiter);
      Index at = row * std::ssize(columns_);
      for (const Index column : columns_) {
        const double real = reals[at * step];
        const __int128_t exact =
            is_large(at) ? integer_in(cells[column], head_.options.decimal) : 0;
        if (exact != 0 && exact != static_cast<__int128_t>(std::abs(real)))
          parts[part].push_back({at, real < 0 ? -exact : exact});
        ++at;
      }
    });
    for (const auto& part : parts) rounded.insert(rounded.end(), part.begin(), part.end());
    return rounded;
  }

private:
  void store(std::string_view cell, std::byte* element, std::string_view row, Index line,
             Index column) const {
    const CsvOptions& options = head_.options;
    const Parsed parsed =
        is_missing(cell, options)
            ? parse_number("nan", options.dtype, element)
            : parse_cell(cell, options.decimal, options.thousands, options.dtype, element);
    if (parsed == Parsed::number) return;
    if (!starts_like_number(cell)) rows_.require_all_cells(row, line);
    std::string problem = complaint(cell, parsed, options);
    if (line == head_.data_line && head_.header_line == 0) {
      problem += ". If the row holds names, set the option header to true";
    } else if (line == head_.data_line && cell == "-" && line >= head_.title.numbers_line &&
               !asks_for_header(options)) {
      problem += text(". If the row holds units, set the option skip_rows to ", line);
    }
    fail_at(input_, head_, line, column + 1, problem);
  }

  void parse(const NDArray& values) const {
    const NumberScanner scanner = number_scanner(values.dtype());
    const bool can_scan = can_scan_numbers(head_.options);
    const Index size = itemsize(values.dtype()), row_bytes = values.shape()[1] * size;
    std::byte* const first_row = host_bytes("load_csv", values);
    rows_.for_each([&](std::size_t, Index row, Index line, std::string_view cells) {
      std::byte* const out = first_row + row * row_bytes;
      rows_.for_each_cell(cells, line, [&](Index column, CellCursor& cursor) {
        const Index place = places_[column];
        if (place >= 0 && (!can_scan || !cursor.scan(scanner, out + place * size)))
          store(cursor.take(), out + place * size, cells, line, column);
        return place >= 0;
      });
      for (const Index place : repeats_)
        std::memcpy(out + place * size, out + places_[columns_[place]] * size, size);
    });
  }

  const ByteSource& input_;
  const TableRows rows_;
  const CsvHead& head_ = rows_.head();
  const std::vector<Index>& columns_ = rows_.columns();
  std::vector<Index> places_;   // for each column of the file, one of the result's, or -1
  std::vector<Index> repeats_;  // the columns of the result that are copies of another
};

}  // namespace

CsvTable read_table(std::string_view operation, const ByteSource& input, const CsvOptions& options,
                    std::vector<RoundedInteger>* rounded) {
  check_options(operation, options);
  TableReader reader(input, options);
  CsvTable table = reader.read();
  if (rounded != nullptr) *rounded = reader.find_rounded(table.values);
  table.values = sent_home(std::move(table.values));
  return table;
}

}  // namespace io

NDArray load_csv(const std::filesystem::path& path, const CsvOptions& options) {
  return io::read_table("load_csv", io::ByteSource::file("load_csv", path), options).values;
}

CsvTable load_csv_table(const std::filesystem::path& path, const CsvOptions& options) {
  return io::read_table("load_csv_table", io::ByteSource::file("load_csv_table", path), options);
}

CsvTable parse_csv(std::string_view text, const CsvOptions& options) {
  return io::read_table("parse_csv", io::ByteSource::memory("parse_csv", text), options);
}

}  // namespace ndx
