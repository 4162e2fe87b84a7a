// One column of a table while it is read, and what it turns out to hold.
#pragma once

#include <bit>
#include <cmath>
#include <vector>

#include "io/csv_head.hpp"
#include "io/table/cells.hpp"

namespace ndx::io {

/// The distinct spellings of a column's words, numbered as they come.
class Dictionary {
public:
  struct Entry {
    std::string label;
    Sense sense;
    Index bits;  ///< as in a Reading; for a word, its number
  };

  /// `read()` gives the entry of a spelling that is new.
  template <class Read>
  const Entry& find(std::string_view spelling, Read read) {
    if (2 * entries.size() >= slots_.size()) grow();
    const std::size_t hash = std::hash<std::string_view>{}(spelling);
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.end_of_text == 0) {
        entries.push_back(read());
        starts_.push_back(spellings_.size());
        slot = {hash, entries.size() - 1, spellings_.append(spelling).size() + 1};
      }
      if (slot.hash == hash &&
          std::string_view(spellings_)
                  .substr(starts_[slot.entry], slot.end_of_text - 1 - starts_[slot.entry]) ==
              spelling)
        return entries[slot.entry];
    }
  }

  std::vector<Entry> entries;

private:
  struct Slot {
    std::size_t hash = 0, entry = 0, end_of_text = 0;  // the last counts from 1
  };
  void grow();

  std::vector<Slot> slots_;
  std::vector<std::size_t> starts_;
  std::string spellings_;
};

/// A cell that a message may show.
struct Example {
  Index line = 0;
  std::string cell;
};

/// What one thread has met in a column.
struct Findings {
  Index count(Sense sense) const { return counts[static_cast<int>(sense)]; }

  Index counts[sense_count] = {};
  /// The first cell of each sense, then of each DayOrder, and then the first that float64 rounds.
  std::vector<std::pair<int, Example>> examples;
  unsigned has_example = 0;
  TimeUnit finest = TimeUnit::days;
  bool has_negative = false;
  Dictionary words;
};

/// It is read once as its cells come, and again if some of them were taken for the wrong thing.
class ColumnReader {
public:
  ColumnReader(const ByteSource&, const CsvHead&, const TableOptions&, Index place_in_file,
               Index rows, std::size_t parts);

  /// Takes the cursor's next cell.
  void read(CellCursor& cursor, std::size_t part, Index row, Index line) {
    Findings& found = findings_[part];
    Index& slot = slots_[row];
    // Most cells are plain numbers, like those above them.
    const bool has_reals = found.count(Sense::real) > 0;
    const CellCursor before = cursor;
    if (can_scan_ && (has_reals || found.count(Sense::integer) > 0) &&
        cursor.scan(has_reals ? scan_real_ : scan_integer_, &slot)) {
      if (has_reals ? std::abs(std::bit_cast<double>(slot)) < exact_in_float64
                    : slot >= 0 && slot <= exact_in_float64) {
        ++found.counts[static_cast<int>(senses_[row] = has_reals ? Sense::real : Sense::integer)];
        return;
      }
      if (!has_reals) return keep({Sense::integer, slot}, {}, found, row, line);
      cursor = before;  // It may be an integer that was rounded.
    }
    read_slowly(cursor, found, row, line);
  }

  /// Decides what the column holds, or throws. Returns whether it must be read again.
  bool settle();
  /// `first_rows` has the first row of each part, and the number of all.
  Table::Column finish(std::span<const Index> first_rows);

private:
  static constexpr Index exact_in_float64 = Index{1} << 53;

  void read_slowly(CellCursor&, Findings&, Index row, Index line);
  void keep(Reading, std::string_view cell, Findings&, Index row, Index line);
  Index count(Sense) const;
  const Example* example(int topic) const;
  [[noreturn]] void refuse(const Example&, const std::string& problem) const;
  void settle_words(Index values);
  bool settle_moments();
  void make_codes(Table::Column&, std::span<const Index> first_rows);

  const ByteSource& input_;
  const CsvHead& head_;
  const TableOptions& options_;
  Index place_in_file_;
  std::string name_;
  NDArray values_;
  Index* slots_;
  std::vector<Sense> senses_;
  std::vector<Findings> findings_;
  bool is_text_;
  DateStyle style_;
  bool can_scan_;
  TimeUnit unit_ = TimeUnit::seconds;
  NumberScanner scan_integer_ = number_scanner(DType::int64),
                scan_real_ = number_scanner(DType::float64);
};

}  // namespace ndx::io
