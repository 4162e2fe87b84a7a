#include "ndx/print.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "io/number_text.hpp"

namespace ndx {
namespace {

using Words = std::vector<std::string>;

std::string lone_text(const NDArray& array) {
  const DType dtype = array.dtype();
  if (dtype == DType::boolean) return array.item<bool>() ? "True" : "False";
  if (is_signed_integer(dtype)) return std::to_string(array.item<std::int64_t>());
  if (is_unsigned_integer(dtype)) return std::to_string(array.item<std::uint64_t>());
  if (is_floating(dtype)) return lone_float_text(array.item<double>(), dtype, true);
  const auto z = array.item<std::complex<double>>();
  std::string imaginary = lone_float_text(z.imag(), real_dtype(dtype), false) + 'j';
  if (z.real() == 0 && !std::signbit(z.real())) return imaginary;
  return text('(', lone_float_text(z.real(), real_dtype(dtype), false),
              imaginary[0] == '-' ? "" : "+", imaginary, ')');
}

template <class T>
Words integer_words(const std::vector<T>& values) {
  Words words;
  std::size_t width = 0;
  for (const T value : values)
    width = std::max(width, words.emplace_back(std::to_string(value)).size());
  for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  return words;
}

class Printer {
public:
  Printer(const NDArray& array, const PrintOptions& options)
      : array_(array), options_(options), is_abridged_(array.size() > options.threshold) {}

  std::string print() {
    words_ = format();
    text_.assign(options_.prefix.size(), ' ');
    write_axis(0);
    return text_.substr(options_.prefix.size());
  }

private:
  bool skips(Index size) const {
    return is_abridged_ && size - options_.edgeitems > options_.edgeitems;
  }

  /// Appends the elements that are shown, in order.
  template <class T>
  void collect(const NDArray& part, int axis, std::vector<T>& values) const {
    while (axis < part.rank() && !skips(part.shape()[axis])) ++axis;
    if (axis == part.rank()) {
      const std::vector<T> whole = part.to_vector<T>();
      values.insert(values.end(), whole.begin(), whole.end());
    } else if (axis == 0) {
      for (const Index start : {Index{0}, part.shape()[0] - options_.edgeitems}) {
        collect(narrow(part, 0, start, options_.edgeitems), 1, values);
      }
    } else {
      for (Index i = 0; i < part.shape()[0]; ++i) collect(part.slice(i), 0, values);
    }
  }

  template <class T>
  std::vector<T> shown(const NDArray& array) const {
    std::vector<T> values;
    collect(array, 0, values);
    return values;
  }

  Words float_words(const NDArray& array, bool shows_plus) const {
    const std::vector<double> values = shown<double>(array);
    const FloatColumn column(values, array.dtype(), options_, shows_plus);
    Words words;
    words.reserve(values.size());
    for (const double value : values) words.push_back(column(value));
    return words;
  }

  Words format() const {
    const DType dtype = array_.dtype();
    if (is_signed_integer(dtype)) return integer_words(shown<std::int64_t>(array_));
    if (is_unsigned_integer(dtype)) return integer_words(shown<std::uint64_t>(array_));
    if (is_floating(dtype)) return float_words(array_, false);
    Words words;
    if (dtype == DType::boolean) {
      for (const std::int64_t value : shown<std::int64_t>(array_))
        words.emplace_back(value != 0 ? " True" : "False");
      return words;
    }
    words = float_words(complex_part(array_, 0), false);
    Words imaginary = float_words(complex_part(array_, 1), true);
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] += imaginary[i].insert(imaginary[i].find_last_not_of(' ') + 1, 1, 'j');
    }
    return words;
  }

  void break_line(int count, int indent) {
    text_.erase(text_.find_last_not_of(' ') + 1);
    text_.append(count, '\n');
    line_start_ = text_.size();
    text_.append(options_.prefix.size() + indent, ' ');
  }

  void write_axis(int axis) {
    const int axes_below = array_.rank() - axis - 1;
    const Index size = array_.shape()[axis];
    const Index items = skips(size) ? 2 * options_.edgeitems + 1 : size;
    text_ += '[';
    for (Index i = 0; i < items; ++i) {
      const bool is_gap = skips(size) && i == options_.edgeitems;
      if (i > 0) text_ += options_.separator;
      if (axes_below > 0) {
        if (i > 0) break_line(axes_below, axis + 1);
        is_gap ? void(text_ += "...") : write_axis(axis + 1);
        continue;
      }
      const std::string word = is_gap ? "..." : words_[next_word_++];
      if (i > 0) {
        // Room is left for a closing bracket for each axis.
        const auto width = static_cast<Index>(text_.size() - line_start_ + word.size());
        if (width + array_.rank() > options_.linewidth) break_line(1, axis + 1);
      }
      text_ += word;
    }
    text_ += ']';
  }

  const NDArray& array_;
  const PrintOptions& options_;
  bool is_abridged_;
  Words words_;
  std::size_t next_word_ = 0;
  std::string text_;
  std::size_t line_start_ = 0;
};

}  // namespace

std::string to_string(const NDArray& array, const PrintOptions& options) {
  if (options.precision < 0 || options.precision > 100 || options.edgeitems < 1) {
    fail<ValueError>("to_string", "precision is ", options.precision, " and edgeitems is ",
                     options.edgeitems, "; use a precision from 0 to 100 and at least 1 edge item");
  }
  if (array.rank() == 0) return lone_text(array);
  return array.size() == 0 ? "[]" : Printer(array, options).print();
}

std::ostream& operator<<(std::ostream& stream, const NDArray& array) {
  return stream << to_string(array);
}

}  // namespace ndx
