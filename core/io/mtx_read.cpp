#include <algorithm>
#include <vector>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "io/lines.hpp"
#include "io/mtx_symmetry.hpp"
#include "io/numbers.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/views.hpp"

namespace ndx::sparse {
namespace {

constexpr Index largest_size = Index{1} << 48;
constexpr Index most_dense_elements = Index{1} << 28;
constexpr Index part_bytes = 8;  // in a real or integer value, or in half of a complex one

struct Field {
  std::string_view name;
  DType dtype;
  int numbers;  // in each value
};
constexpr Field fields[] = {
    {"real", DType::float64, 1},       {"double", DType::float64, 1},
    {"integer", DType::int64, 1},      {"unsigned-integer", DType::uint64, 1},
    {"complex", DType::complex128, 2}, {"pattern", DType::float64, 0}};

class Reader {
public:
  /// Reads the banner and the sizes, and refuses those that the rest of the file cannot hold.
  explicit Reader(const io::Input& input)
      : input_(input), lines_(input, io::start_of_text(input), input.size()) {
    read_banner();
    read_sizes();
  }

  Coo read_sparse() { return is_coordinate_ ? read_entries() : Coo(read_dense()); }

  NDArray read_dense() {
    if (is_coordinate_ && shape_[0] > most_dense_elements / std::max<Index>(shape_[1], 1)) {
      input_.fail("shape ", shape_, " has more than the ", most_dense_elements,
                  " elements that may be made dense; read it with sparse::load_mtx");
    }
    if (is_coordinate_ || symmetry_ != Symmetry::general) return read_entries().to_dense();
    return read_values(nullptr).reshape(shape_, Order::f).copy();
  }

private:
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    input_.fail("line ", lines_.line(), ": ", parts...);
  }

  void split(std::string_view text) {
    constexpr std::size_t most_needed = 6;
    words_.clear();
    while (!(text = io::without_blanks(text)).empty() && words_.size() < most_needed) {
      const auto length = std::find_if(text.begin(), text.end(), io::is_blank) - text.begin();
      words_.push_back(text.substr(0, length));
      text.remove_prefix(length);
    }
  }

  /// Moves to the next line that has more than a comment.
  bool next_line() {
    while (const auto line = lines_.next()) {
      line_ = io::without_blanks(line->substr(0, line->find('%')));
      if (!line_.empty()) return true;
    }
    return false;
  }

  bool word_is(std::size_t i, std::string_view name) const {
    return io::equal_ignoring_case(words_[i], name);
  }

  void read_banner() {
    constexpr auto example = "\"%%MatrixMarket matrix coordinate real general\"";
    do {
      const auto line = lines_.next();
      if (!line) input_.fail("there is no banner; start the file with one such as ", example);
      line_ = io::without_blanks(*line);
      if (!line_.empty() && !line_.starts_with('%')) {
        fail(io::excerpt(line_), " is not a banner; start the file with one such as ", example);
      }
      split(line_.substr(std::min(line_.find_first_not_of('%'), line_.size())));
    } while (words_.empty() || !word_is(0, "MatrixMarket"));

    if (words_.size() != 5 || !word_is(1, "matrix")) {
      fail("the banner is ", io::excerpt(line_), "; give five words, such as ", example);
    }
    is_coordinate_ = word_is(2, "coordinate");
    if (!is_coordinate_ && !word_is(2, "array")) {
      fail("the format is ", io::excerpt(words_[2]), "; give coordinate or array");
    }
    const Field* field = std::find_if(fields, std::end(fields),
                                      [&](const Field& known) { return word_is(3, known.name); });
    if (field == std::end(fields) || (field->numbers == 0 && !is_coordinate_)) {
      fail("the field is ", io::excerpt(words_[3]),
           "; give real, integer, complex or, with coordinates, pattern");
    }
    field_ = *field;
    scan_value_ = io::number_scanner(real_dtype(field_.dtype));
    const auto* name = std::find_if(io::symmetry_names, std::end(io::symmetry_names),
                                    [&](std::string_view known) { return word_is(4, known); });
    if (name == std::end(io::symmetry_names)) {
      fail("the symmetry is ", io::excerpt(words_[4]),
           "; give general, symmetric, skew-symmetric or hermitian");
    }
    symmetry_ = static_cast<Symmetry>(name - io::symmetry_names);
  }

  void read_sizes() {
    if (!next_line()) input_.fail("it ends before the line of sizes; it may be truncated");
    require_words(is_coordinate_ ? 3 : 2,
                  is_coordinate_ ? "rows, columns and entries" : "rows and columns");
    shape_ = {integer(0, "the number of rows", 0, largest_size),
              integer(1, "the number of columns", 0, largest_size)};
    if (symmetry_ != Symmetry::general && shape_[0] != shape_[1]) {
      fail("shape ", shape_, " is not square; correct it, or call the matrix general");
    }
    // In floating point, which is exact for any count that a file can hold, and cannot overflow.
    const auto rows = static_cast<double>(shape_[0]);
    double count = rows * static_cast<double>(shape_[1]);
    if (symmetry_ != Symmetry::general) {
      count = (count + (symmetry_ == Symmetry::skew_symmetric ? -rows : rows)) / 2;
    }
    if (is_coordinate_) {
      count = static_cast<double>(integer(2, "the number of entries", 0, largest_size));
    }
    const Index bytes_left = input_.size() - lines_.offset();
    const Index room = (bytes_left + 1) / (2 * words_per_entry());
    if (count > static_cast<double>(room)) {
      fail("the sizes ", io::excerpt(line_), " declare more entries than the remaining ",
           bytes_left, " bytes can hold; the file may be truncated");
    }
    count_ = static_cast<Index>(count);
  }

  Index words_per_entry() const { return (is_coordinate_ ? 2 : 0) + field_.numbers; }

  void require_words(Index count, std::string_view meaning) {
    split(line_);
    if (std::ssize(words_) == count) return;
    fail(io::excerpt(line_), " should be ", count, count == 1 ? " number: " : " numbers: ", meaning,
         "; separate numbers with spaces, and check the banner");
  }

  void number(std::size_t i, DType dtype, void* element) const {
    const std::string_view word = words_[i];
    const io::Parsed parsed = io::parse_number(word, dtype, element);
    if (parsed == io::Parsed::not_a_number) {
      fail(io::excerpt(word), " is not a number; write plain digits, with . as the decimal mark");
    }
    if (parsed == io::Parsed::does_not_fit) {
      fail(io::excerpt(word), " does not fit ", dtype, "; correct it, or the field in the banner");
    }
  }

  Index integer(std::size_t i, std::string_view meaning, Index least, Index most) const {
    Index value = 0;
    if (io::parse_number(words_[i], DType::int64, &value) != io::Parsed::number) {
      fail(meaning, " is ", io::excerpt(words_[i]), "; give a whole number from ", least, " to ",
           most);
    }
    if (value < least || value > most) {
      fail(meaning, " is ", value, "; give one from ", least, " to ", most);
    }
    return value;
  }

  void check_diagonal(const std::byte* value) const {
    const auto is_zero = [](std::byte const* part, DType dtype) {
      return dtype == DType::float64 ? *reinterpret_cast<const double*>(part) == 0
                                     : *reinterpret_cast<const Index*>(part) == 0;
    };
    const bool has_real = !is_zero(value, real_dtype(field_.dtype));
    const bool has_imaginary = field_.numbers == 2 && !is_zero(value + part_bytes, DType::float64);
    if ((symmetry_ == Symmetry::skew_symmetric && (has_real || has_imaginary)) ||
        (symmetry_ == Symmetry::hermitian && has_imaginary)) {
      fail(io::excerpt(line_), " cannot be on the diagonal of a ",
           io::symmetry_names[static_cast<int>(symmetry_)], " matrix; correct it, or the banner");
    }
  }

  /// The quick way for a line that is valid and plainly spelt. `place` counts from 1.
  bool scan_entry(Index (&place)[2], std::byte* value) const {
    const char* at = line_.data();
    const char* end = at + line_.size();
    const auto scan = [&](io::NumberScanner scanner, void* element) {
      at = scanner(at, end, element);
      if (at == nullptr || (at != end && !io::is_blank(*at))) return false;
      while (at != end && io::is_blank(*at)) ++at;
      return true;
    };
    for (int axis = 0; is_coordinate_ && axis < 2; ++axis) {
      if (!scan(scan_index_, &place[axis]) || place[axis] < 1 || place[axis] > shape_[axis]) {
        return false;
      }
    }
    for (int i = 0; i < field_.numbers; ++i) {
      if (!scan(scan_value_, value + i * part_bytes)) return false;
    }
    return at == end;
  }

  /// The same for any line, with an error that says what is wrong.
  void parse_entry(Index (&place)[2], std::byte* value) {
    constexpr std::string_view meanings[2][3] = {
        {"", "a value", "the real and imaginary parts"},
        {"row and column", "row, column and value", "row, column, real and imaginary part"}};
    require_words(words_per_entry(), meanings[is_coordinate_ ? 1 : 0][field_.numbers]);
    if (is_coordinate_) {
      place[0] = integer(0, "the row", 1, shape_[0]);
      place[1] = integer(1, "the column", 1, shape_[1]);
    }
    for (int i = 0; i < field_.numbers; ++i) {
      number(words_.size() - field_.numbers + i, real_dtype(field_.dtype), value + i * part_bytes);
    }
  }

  /// The values in the order of the file. `indices`, unless null, receives their coordinates.
  NDArray read_values(Index* indices) {
    NDArray values = field_.numbers == 0 ? ones({count_}) : empty({count_}, field_.dtype);
    Index place[2] = {io::first_stored_row(symmetry_, 0), 1};
    for (Index entry = 0; entry < count_; ++entry) {
      if (!next_line()) {
        input_.fail("it ends after ", entry, " of the ", count_,
                    " entries declared; it may be truncated");
      }
      if (!is_coordinate_ && ++place[0] > shape_[0]) {
        place[0] = io::first_stored_row(symmetry_, place[1]++) + 1;
      }
      std::byte* value = bytes_of(values) + entry * itemsize(field_.dtype);
      if (!scan_entry(place, value)) parse_entry(place, value);
      if (place[0] == place[1]) check_diagonal(value);
      if (indices != nullptr) {
        *indices++ = place[0] - 1;
        *indices++ = place[1] - 1;
      }
    }
    if (next_line()) {
      fail(io::excerpt(line_), " follows the ", count_, " entries declared; correct the sizes");
    }
    return values;
  }

  Coo read_entries() {
    const NDArray indices = empty({count_, 2}, DType::int64);
    const NDArray values = read_values(indices.data<Index>());
    Coo listed(values, indices, shape_);
    return symmetry_ == Symmetry::general ? listed : expanded(listed);
  }

  Coo expanded(const Coo& listed) const {
    const NDArray across = flatnonzero(listed.indices()(all, 0) != listed.indices()(all, 1));
    const NDArray indices = take(listed.indices(), across, 0);
    const NDArray values = take(listed.values(), across, 0);
    if (symmetry_ == Symmetry::skew_symmetric && !io::can_negate(values)) {
      input_.fail(field_.dtype, " cannot hold the negative of every value; make the field real");
    }
    Coo whole(concat({listed.values(), io::mirrored(values, symmetry_)}),
              concat({listed.indices(), flip(indices, 1)}), shape_);
    if (whole.nnz() != listed.nnz() + across.size()) {
      const Coo half(ones({across.size()}), indices, shape_);
      const NDArray twice = (half * half.transpose()).indices()(0) + 1;
      input_.fail("row ", twice.at<Index>(0), ", column ", twice.at<Index>(1),
                  " is given on both sides of the diagonal; keep one side, or call it general");
    }
    return whole;
  }

  const io::Input& input_;
  io::LineReader lines_;
  io::NumberScanner scan_index_ = io::number_scanner(DType::int64);
  io::NumberScanner scan_value_ = nullptr;
  std::string_view line_;
  std::vector<std::string_view> words_;
  bool is_coordinate_ = false;
  Field field_ = fields[0];
  Symmetry symmetry_ = Symmetry::general;
  Shape shape_;
  Index count_ = 0;
};

}  // namespace

Coo load_mtx(const std::filesystem::path& path) {
  return Reader(io::Input::file("load_mtx", path)).read_sparse();
}

Coo parse_mtx(std::string_view text) {
  return Reader(io::Input::memory("parse_mtx", text)).read_sparse();
}

NDArray load_mtx_dense(const std::filesystem::path& path) {
  return Reader(io::Input::file("load_mtx_dense", path)).read_dense();
}

}  // namespace ndx::sparse
