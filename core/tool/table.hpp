// Lays text out in columns.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace ndx::cli {

/// A column is as wide as its widest cell so far, and two spaces from the next.
class Table {
public:
  enum class Align { left, right };
  struct Column {
    /// To start with. It keeps rows that are printed one by one in line.
    std::size_t width = 0;
    Align align = Align::left;
  };

  /// Columns beyond those given are aligned left.
  explicit Table(std::vector<Column> columns = {}, std::size_t indent = 0)
      : columns_(std::move(columns)), indent_(indent) {}

  void add(std::vector<std::string> cells);
  /// Prints and flushes the rows that were added since the last call.
  void print(std::ostream&);

private:
  std::vector<Column> columns_;
  std::size_t indent_;
  std::vector<std::vector<std::string>> rows_;
};

/// With that many digits after the point.
std::string with_decimals(double value, int decimals);

}  // namespace ndx::cli
