// The lines of a Matrix Market file, and what the first ones say about it.
#pragma once

#include <string_view>
#include <vector>

#include "io/lines.hpp"
#include "ndx/mtx.hpp"

namespace ndx::io {

/// The lines that have more than a comment, and their words.
class MtxLines {
public:
  MtxLines(const ByteSource& input, const LineReader& lines) : input_(input), lines_(lines) {}

  /// Moves to the next such line, if there is one.
  bool next();
  /// Moves to the banner, past any comments, and splits it.
  void find_banner();
  std::string_view line() const { return line_; }
  const LineReader& position() const { return lines_; }

  /// Splits the line, and counts its words as far as any line needs them.
  Index count_words();
  /// Splits the line, which must have `count` words; `meaning` says what they are.
  void require_words(Index count, std::string_view meaning);
  const std::vector<std::string_view>& words() const { return words_; }
  /// Word `i` as an integer in this range.
  Index integer(std::size_t i, std::string_view meaning, Index least, Index most) const;

  /// Throws the IoError for the line.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    input_.fail("line ", lines_.line(), ": ", parts...);
  }

private:
  void split(std::string_view text);

  const ByteSource& input_;
  LineReader lines_;
  std::string_view line_;
  std::vector<std::string_view> words_;
};

struct MtxHead {
  bool is_vector = false;
  bool is_coordinate = false;
  int axes = 2;  ///< that the sizes and the coordinates name
  DType dtype = DType::float64;
  int value_words = 0;  ///< 0 for a pattern, and 2 for a complex value
  sparse::Symmetry symmetry = sparse::Symmetry::general;
  Shape shape;      ///< of a matrix, even for a vector
  Index count = 0;  ///< of the entries in the file
  Index data_offset = 0;
  Index lines = 0;  ///< above that offset

  Index entry_words() const { return (is_coordinate ? axes : 0) + value_words; }
};

/// Reads the banner and the sizes, and refuses those that the rest of the file cannot hold.
MtxHead read_mtx_head(const ByteSource&);

}  // namespace ndx::io
