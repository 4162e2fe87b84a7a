#include "io/table/head.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

#include "io/table/cells.hpp"

namespace ndx::io {
namespace {

using Sample = std::span<const Row>;

/// The commonest number of cells, which a later row decides in a tie, and the rows that have it.
std::pair<Index, Index> usual_width(Sample rows, char delimiter) {
  std::map<Index, Index> counts;
  std::pair<Index, Index> best{1, 0};
  for (const Row& row : rows) {
    const Index width = std::ssize(split_cells(row.text, delimiter));
    if (++counts[width] >= best.second) best = {width, counts[width]};
  }
  return best;
}

/// Empties the cells that are quoted under any delimiter, so that what they hold suggests none.
Row without_quoted_text(const Row& row) {
  const std::string_view line = row.text;
  const auto is_edge = [&](std::size_t at) {
    return at >= line.size() || std::string_view(",;\t| ").find(line[at]) != line.npos;
  };
  Row bare = row;
  bare.text.clear();
  for (std::size_t at = 0; at < line.size(); ++at) {
    bare.text += line[at];
    if (line[at] != '"' || !is_edge(at - 1)) continue;
    std::size_t end = line.find('"', at + 1);
    while (end != line.npos && line.substr(end).starts_with("\"\"")) end = line.find('"', end + 2);
    if (end == line.npos) return row;
    bare.text += is_edge(end + 1) ? "x\"" : line.substr(at + 1, end - at);
    at = end;
  }
  return bare;
}

/// That which gives the most rows one width. A tie goes to the one that is rarer in text.
char choose_delimiter(Sample sample, const CsvOptions& options) {
  std::vector<Row> rows;
  std::ranges::transform(sample, std::back_inserter(rows), without_quoted_text);
  char best = ',';
  Index most = 0;
  for (const char candidate : std::string_view(options.decimal == ',' ? "\t;|" : "\t;|,")) {
    const auto [width, count] = usual_width(rows, candidate);
    if (width > 1 && count > most) best = candidate, most = count;
  }
  // Spaces are found in dates and names too, so they count only between numbers and such cells.
  const auto [width, count] = usual_width(rows, ' ');
  const auto splits_into_values = [&](const Row& row) {
    const Cells cells = split_cells(row.text, ' ');
    return !is_value(read_cell(without_blanks(row.text), options).sense) &&
           std::ranges::any_of(cells, [&](std::string_view cell) {
             return is_number(cell, options.decimal) ||
                    (cell.data() > row.text.data() && cell.data()[-1] == '"');
           });
  };
  const bool has_names_to_match =
      std::ssize(split_cells(rows[0].text, ' ')) >= std::max<Index>(width - 1, 2) ||
      count + 1 < std::ssize(rows);
  if (most == 0 && rows[0].text.starts_with(R"("x" "x")")) return ' ';
  if (width > 1 && count > 2 * most && 2 * count > std::ssize(rows) && has_names_to_match &&
      splits_into_values(rows.back()))
    return ' ';
  return most > 0 || options.decimal != ',' ? best : ';';
}

/// Takes the marks under which the most cells are numbers. Plain ones win a tie, and a tie between
/// two others stays for the columns to report.
void choose_marks(Sample rows, const TableOptions& given, CsvOptions& options) {
  const std::pair<char, std::optional<char>> choices[] = {
      {'.', none}, {',', none}, {'.', ','}, {',', '.'}};
  Index counts[std::size(choices)] = {};
  // The last choice makes 1.250 a thousand times larger, so some cell must need it.
  bool needs_last = false;
  for (const Row& row : rows) {
    for (const std::string_view cell : split_cells(row.text, *options.delimiter)) {
      unsigned fitting = 0;
      for (std::size_t k = 0; k < std::size(choices) && starts_like_number(cell); ++k) {
        if (is_number(cell, choices[k].first, choices[k].second)) ++counts[k], fitting |= 1U << k;
      }
      needs_last = needs_last || fitting == 8;
    }
  }
  if (!needs_last && !given.decimal) counts[3] = -1;
  for (std::size_t k = 0; k < std::size(choices); ++k) {
    if (given.thousands || choices[k].first != given.decimal.value_or(choices[k].first))
      counts[k] = -1;
  }
  const auto best = std::ranges::max_element(counts) - counts;
  if (given.thousands || (best == 1 && counts[2] == counts[1])) return;
  std::tie(options.decimal, options.thousands) = choices[best];
}

struct RowSenses {
  RowSenses(const Row& row, const CsvOptions& options)
      : start(row.text.data()), cells(split_cells(row.text, *options.delimiter)) {
    std::vector<double> numbers;
    for (const std::string_view cell : cells) {
      const Reading reading = read_cell(cell, options);
      senses.push_back(reading.sense);
      if (reading.sense == Sense::integer) numbers.push_back(static_cast<double>(reading.bits));
      if (reading.sense == Sense::real) numbers.push_back(std::bit_cast<double>(reading.bits));
    }
    rises = numbers.size() > 2 &&
            std::ranges::adjacent_find(numbers, std::greater_equal{}) == numbers.end();
  }

  bool is_quoted(std::size_t i) const {
    return cells[i].data() > start && cells[i].data()[-1] == '"';
  }
  Index filled() const {
    return std::ranges::count_if(cells, [](std::string_view cell) { return !cell.empty(); });
  }
  bool has_values() const { return std::ranges::any_of(senses, is_value); }

  const char* start;
  Cells cells;
  std::vector<Sense> senses;
  bool rises;  ///< whether it has several numbers, and each is greater than the last
};

class Layout {
public:
  Layout(const ByteSource& input, Sample rows, const CsvHead& head)
      : input_(input),
        rows_(rows),
        head_(head),
        width_(usual_width(rows, *head.options.delimiter).first) {
    for (const Row& row : rows) read_.emplace_back(row, head.options);
  }

  /// The rows above the table: a title, notes and comments.
  std::size_t title_rows() const {
    const auto is_note = [&](std::size_t k) {
      const bool has_names_below =
          width_ == 1 || names_values(k + 1) || rows_[k + 1].text.starts_with('#');
      return rows_[k].text.starts_with('#') &&
             (!fits(k) || (rows_[k].text.starts_with("# ") && has_names_below));
    };
    std::size_t notes = 0, count = 0;
    while (notes + 1 < rows_.size() && is_note(notes) &&
           !(fits(notes) && read_[notes + 1].has_values() && !read_[notes].has_values()))
      ++notes;
    for (count = notes; width_ > 1 && count + 1 < rows_.size() && !has_row_names(count); ++count) {
      if (fits(count) && (2 * read_[count].filled() > width_ || names_values(count))) break;
    }
    // Only names show that what is above them is no data with a fault.
    const bool has_names = (fits(count) || has_row_names(count)) && !read_[count].has_values() &&
                           head_.options.header != false;
    if (!has_names || count == notes || looks_like_data_above(count)) return notes;
    Index wide_rows = 0;
    bool has_data = false;
    for (std::size_t k = notes; k < count; ++k) {
      wide_rows += read_[k].filled() > 1 ? 1 : 0;
      has_data = has_data || (read_[k].cells.size() > 1 && is_value(read_[k].senses[0]));
    }
    if (has_data || wide_rows > 1 || !(names_values(count) || has_row_names(count))) {
      fail_at(input_, head_, rows_[notes].line, 1,
              text(excerpt(rows_[notes].text), " could be a title above the names on line ",
                   rows_[count].line, ", or a row with cells missing; set the option skip_rows to ",
                   rows_[count].line - 1, ", or else the option delimiter, or complete the rows"));
    }
    return count;
  }

  /// R writes a name before each row, and none above them.
  bool has_row_names(std::size_t k) const {
    if (std::ssize(read_[k].cells) != width_ - 1 || read_[k].has_values() ||
        k + 1 == rows_.size() || head_.options.header == false)
      return false;
    const bool is_quoted = rows_[k].text.starts_with('"') && rows_[k + 1].text.starts_with('"');
    const bool has_last_column =
        std::any_of(read_.begin() + k + 1, read_.end(),
                    [](const RowSenses& row) { return !row.cells.back().empty(); });
    return fits(k + 1) && has_last_column &&
           (is_quoted || (read_[k + 1].has_values() && read_[k + 1].senses[0] == Sense::word &&
                          (width_ > 2 || head_.options.delimiter != ',')));
  }

  bool is_header(std::size_t k) const {
    const CsvOptions& options = head_.options;
    if (options.header) return *options.header;
    const RowSenses& first = read_[k];
    if (!options.named_columns.empty() || has_row_names(k)) return true;
    if (!first.has_values()) {
      const auto is_name = [](Sense sense) { return sense == Sense::word; };
      if (std::ranges::none_of(first.senses, is_name)) return false;
      if (!names_values(k) && recurs(k)) refuse(k);
      return true;
    }
    // R quotes names, and no numbers.
    const auto is_quoted_above_value = [&](std::size_t i, const RowSenses& row) {
      return is_value(first.senses[i]) && first.is_quoted(i) && is_value(row.senses[i]) &&
             !row.is_quoted(i);
    };
    if (any_below(k, is_quoted_above_value)) return true;
    // Columns are often named by years, and pandas counts them.
    std::vector<Index> numbers;
    bool are_like_names = true;
    for (std::size_t i = 0; i < first.cells.size(); ++i) {
      if (!is_value(first.senses[i])) continue;
      const Reading reading = read_cell(first.cells[i], options);
      are_like_names = are_like_names && reading.sense == Sense::integer &&
                       (numbers.empty() || reading.bits > numbers.back());
      numbers.push_back(reading.bits);
    }
    const auto is_year = [](Index number) { return number >= 1700 && number < 2200; };
    const bool has_years_below = any_below(k, [&](std::size_t i, const RowSenses& row) {
      return is_value(first.senses[i]) && row.senses[i] == Sense::integer &&
             is_year(read_cell(row.cells[i], options).bits);
    });
    const bool are_years = are_like_names && is_year(numbers.front()) && is_year(numbers.back()) &&
                           k + 1 < rows_.size() && !has_years_below;
    const bool are_counted = are_like_names && first.cells[0].empty() && numbers.front() == 0 &&
                             numbers.back() + 2 == std::ssize(first.cells);
    if (are_counted || (are_years && numbers.size() > 1)) return true;
    const bool is_unlike_the_rest = any_below(k, [&](std::size_t i, const RowSenses& row) {
      const Sense above = first.senses[i], below = row.senses[i];
      if (above == Sense::truth || above >= Sense::date)
        return below == Sense::integer || below == Sense::real;
      return are_like_names && numbers.size() > 1 &&
             numbers.back() - numbers.front() < std::ssize(numbers) && above == Sense::integer &&
             (below == Sense::real || below == Sense::word);
    });
    const bool rises_alone =
        k + 3 < rows_.size() && first.rises &&
        std::none_of(read_.begin() + k + 1, read_.end(), std::mem_fn(&RowSenses::rises));
    if (are_years || names_values(k) || is_unlike_the_rest || rises_alone) refuse(k);
    return false;
  }

private:
  bool fits(std::size_t k) const { return std::ssize(read_[k].cells) == width_; }

  template <class Test>
  bool any_below(std::size_t k, Test test) const {
    return std::any_of(read_.begin() + k + 1, read_.end(), [&](const RowSenses& row) {
      for (std::size_t i = 0; i < std::min(row.cells.size(), read_[k].cells.size()); ++i) {
        if (test(i, row)) return true;
      }
      return false;
    });
  }

  /// Whether the row has a word above a column of values.
  bool names_values(std::size_t k) const {
    std::vector<bool> has_words(read_[k].cells.size());
    any_below(k, [&](std::size_t i, const RowSenses& row) {
      return has_words[i] = has_words[i] || row.senses[i] == Sense::word, false;
    });
    return any_below(k, [&](std::size_t i, const RowSenses& row) {
      return read_[k].senses[i] == Sense::word && !has_words[i] && is_value(row.senses[i]);
    });
  }

  /// Whether one of its words stands again in its column, as a name would not.
  bool recurs(std::size_t k) const {
    return any_below(k, [&](std::size_t i, const RowSenses& row) {
      return read_[k].senses[i] == Sense::word && row.cells[i] == read_[k].cells[i] &&
             row.is_quoted(i) == read_[k].is_quoted(i);
    });
  }

  /// In a table of nothing but text, a row of the right width is no title.
  bool looks_like_data_above(std::size_t k) const { return fits(k - 1) && !names_values(k); }

  [[noreturn]] void refuse(std::size_t k) const {
    fail_at(input_, head_, rows_[k].line, 1,
            text(excerpt(rows_[k].text),
                 " could be names or data; set the option header to true or false"));
  }

  const ByteSource& input_;
  Sample rows_;
  const CsvHead& head_;
  Index width_;
  std::vector<RowSenses> read_;
};

}  // namespace

CsvHead read_table_head(std::string_view operation, const ByteSource& input,
                        const TableOptions& given) {
  const CsvOptions options{.skip_rows = given.skip_rows,
                           .delimiter = given.delimiter,
                           .decimal = given.decimal.value_or(given.thousands == '.' ? ',' : '.'),
                           .thousands = given.thousands,
                           .header = given.header,
                           .columns = given.columns,
                           .named_columns = given.named_columns,
                           .missing_values = given.missing_values,
                           .comments = given.comments,
                           .keep_empty_rows = given.keep_empty_rows};
  check_options(operation, options);
  HeadReader reader(input, options, choose_delimiter);
  CsvHead& head = reader.head;
  choose_marks(reader.rows, given, head.options);
  if (!given.delimiter && head.options.delimiter == ',')
    refuse_grouped_digits(input, reader.rows, head);
  const Layout layout(input, reader.rows, head);
  const std::size_t title = layout.title_rows();
  const bool has_row_names = layout.has_row_names(title), has_header = layout.is_header(title);
  for (std::size_t k = 0; k < title; ++k) reader.pass_row();
  if (has_row_names) head.names.emplace_back();
  reader.finish(has_header, [](std::string_view cell, const CellCursor& cursor) {
    return cell_to_label(cursor.quoted().value_or(cell), cursor.quoted().has_value());
  });
  return head;
}

}  // namespace ndx::io
