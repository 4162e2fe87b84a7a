// The lines of a text file, in constant memory.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/byte_source.hpp"

namespace ndx::io {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether the two are equal but for the case of ASCII letters.
bool equal_ignoring_case(std::string_view, std::string_view);

/// The offset of the text, after any byte-order mark. An IoError that says what the input is
/// instead, if it is UTF-16, compressed or binary.
Index start_of_text(const ByteSource&);

/// The offset of the first line that starts after `offset`: where threads can divide a file.
Index next_line_start(const ByteSource&, Index offset);

/// Lines end with LF, CRLF, CR or the end of the range.
class LineReader {
public:
  /// Reads from `begin` up to `end`. `lines_before` is how many lines precede `begin`.
  LineReader(const ByteSource& input, Index begin, Index end, Index lines_before = 0)
      : input_(input), buffer_offset_(begin), end_(end), line_(lines_before) {}

  /// The next line without its end, valid until the next call.
  std::optional<std::string_view> next();
  /// The number of the line last returned, from 1.
  Index line() const { return line_; }
  /// Where the next line starts.
  Index offset() const { return buffer_offset_ + static_cast<Index>(position_); }

private:
  bool refill();
  std::size_t find(char) const;

  const ByteSource& input_;
  std::string buffer_;
  Index buffer_offset_;
  Index end_;
  Index line_;
  std::size_t position_ = 0;
  // Each is searched for again only once it is passed, since a file may hold just one of the two.
  std::size_t next_lf_ = 0;
  std::size_t next_cr_ = 0;
};

}  // namespace ndx::io
