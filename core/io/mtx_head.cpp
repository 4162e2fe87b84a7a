#include "io/mtx_head.hpp"

#include <algorithm>

#include "io/mtx_symmetry.hpp"
#include "io/numbers.hpp"

namespace ndx::io {
namespace {

using sparse::Symmetry;

constexpr std::string_view example_banner = "\"%%MatrixMarket matrix coordinate real general\"";
constexpr std::string_view banner_word = "MatrixMarket";

struct Field {
  std::string_view name;
  DType dtype;
  int words;
};
constexpr Field fields[] = {
    {"real", DType::float64, 1},       {"double", DType::float64, 1},
    {"integer", DType::int64, 1},      {"unsigned-integer", DType::uint64, 1},
    {"complex", DType::complex128, 2}, {"pattern", DType::float64, 0}};

void read_banner(const MtxLines& lines, MtxHead& head) {
  const std::vector<std::string_view>& words = lines.words();
  const auto word_is = [&](std::size_t i, std::string_view name) {
    return equal_ignoring_case(words[i], name);
  };
  if (words.size() != 5 || !word_is(0, banner_word)) {
    lines.fail("the banner is ", excerpt(lines.line()), "; give five words, such as ",
               example_banner);
  }
  head.is_vector = word_is(1, "vector");
  if (!head.is_vector && !word_is(1, "matrix")) {
    lines.fail("the object is ", excerpt(words[1]), "; give matrix or vector");
  }
  head.is_coordinate = word_is(2, "coordinate");
  if (!head.is_coordinate && !word_is(2, "array")) {
    lines.fail("the format is ", excerpt(words[2]), "; give coordinate or array");
  }
  const Field* field = std::find_if(fields, std::end(fields),
                                    [&](const Field& known) { return word_is(3, known.name); });
  if (field == std::end(fields) || (field->words == 0 && !head.is_coordinate)) {
    lines.fail("the field is ", excerpt(words[3]),
               "; give real, integer, complex or, with coordinates, pattern");
  }
  head.dtype = field->dtype;
  head.value_words = field->words;
  const auto* name = std::find_if(symmetry_names, std::end(symmetry_names),
                                  [&](std::string_view known) { return word_is(4, known); });
  if (name == std::end(symmetry_names)) {
    lines.fail("the symmetry is ", excerpt(words[4]),
               "; give general, symmetric, skew-symmetric or hermitian");
  }
  head.symmetry = static_cast<Symmetry>(name - symmetry_names);
  if (head.is_vector && head.symmetry != Symmetry::general) {
    lines.fail("a vector cannot be ", *name, "; call it general");
  }
}

void read_sizes(MtxLines& lines, Index bytes_left, MtxHead& head) {
  constexpr Index largest_size = Index{1} << 48;
  constexpr std::string_view meanings[2][2] = {{"the length", "length and entries"},
                                               {"rows and columns", "rows, columns and entries"}};
  const int entries_word = head.is_coordinate ? 1 : 0;
  // Some programs write a vector as a matrix with one row or column.
  head.axes = head.is_vector && lines.count_words() != 2 + entries_word ? 1 : 2;
  lines.require_words(head.axes + entries_word, meanings[head.axes - 1][entries_word]);
  head.shape = {lines.integer(0, "the number of rows", 0, largest_size),
                head.axes == 1 ? 1 : lines.integer(1, "the number of columns", 0, largest_size)};
  if (head.is_vector && head.shape[0] != 1 && head.shape[1] != 1) {
    lines.fail("shape ", head.shape, " is not that of a vector; correct it, or the banner");
  }
  if (head.symmetry != Symmetry::general && head.shape[0] != head.shape[1]) {
    lines.fail("shape ", head.shape, " is not square; correct it, or call the matrix general");
  }
  // In floating point, which is exact for any count that a file can hold, and cannot overflow.
  const auto rows = static_cast<double>(head.shape[0]);
  double count = rows * static_cast<double>(head.shape[1]);
  if (head.is_coordinate) {
    count = static_cast<double>(lines.integer(head.axes, "the number of entries", 0, largest_size));
  } else if (head.symmetry != Symmetry::general) {
    count = (count + (head.symmetry == Symmetry::skew_symmetric ? -rows : rows)) / 2;
  }
  const Index room = (bytes_left + 1) / (2 * head.entry_words());
  if (count > static_cast<double>(room)) {
    lines.fail("the sizes ", excerpt(lines.line()), " declare more entries than the remaining ",
               bytes_left, " bytes can hold; the file may be truncated");
  }
  head.count = static_cast<Index>(count);
}

}  // namespace

bool MtxLines::next() {
  while (const auto line = lines_.next()) {
    line_ = without_blanks(line->substr(0, line->find('%')));
    if (!line_.empty()) return true;
  }
  return false;
}

void MtxLines::find_banner() {
  do {
    const auto line = lines_.next();
    if (!line) input_.fail("there is no banner; start the file with one such as ", example_banner);
    line_ = without_blanks(*line);
    if (!line_.empty() && !line_.starts_with('%')) {
      fail(excerpt(line_), " is not a banner; start the file with one such as ", example_banner);
    }
    split(line_.substr(std::min(line_.find_first_not_of('%'), line_.size())));
  } while (words_.empty() ||
           !equal_ignoring_case(words_[0].substr(0, banner_word.size()), banner_word));
}

void MtxLines::split(std::string_view text) {
  constexpr std::size_t most_needed = 6;
  words_.clear();
  while (!(text = without_blanks(text)).empty() && words_.size() < most_needed) {
    const auto length = std::find_if(text.begin(), text.end(), is_blank) - text.begin();
    words_.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
}

Index MtxLines::count_words() {
  split(line_);
  return std::ssize(words_);
}

void MtxLines::require_words(Index count, std::string_view meaning) {
  if (count_words() == count) return;
  fail(excerpt(line_), " should be ", count, count == 1 ? " number: " : " numbers: ", meaning,
       "; separate numbers with spaces, and check the banner");
}

Index MtxLines::integer(std::size_t i, std::string_view meaning, Index least, Index most) const {
  Index value = 0;
  const bool is_whole = parse_number(words_[i], DType::int64, &value) == Parsed::number;
  if (!is_whole || value < least || value > most) {
    fail(meaning, " is ", is_whole ? text(value) : excerpt(words_[i]),
         "; give a whole number from ", least, " to ", most);
  }
  return value;
}

MtxHead read_mtx_head(const ByteSource& input) {
  MtxHead head;
  MtxLines lines(input, {input, start_of_text(input), input.size()});
  lines.find_banner();
  read_banner(lines, head);
  if (!lines.next()) input.fail("it ends before the line of sizes; it may be truncated");
  head.data_offset = lines.position().offset();
  head.lines = lines.position().line();
  read_sizes(lines, input.size() - head.data_offset, head);
  return head;
}

}  // namespace ndx::io
