#include "tool/table.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace ndx::cli {

void Table::add(std::vector<std::string> cells) {
  if (columns_.size() < cells.size()) columns_.resize(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    columns_[i].width = std::max(columns_[i].width, cells[i].size());
  }
  rows_.push_back(std::move(cells));
}

void Table::print(std::ostream& out) {
  for (const std::vector<std::string>& cells : rows_) {
    std::string line(indent_, ' ');
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(columns_[i].width - cells[i].size(), ' ');
      line += columns_[i].align == Align::left ? cells[i] + padding : padding + cells[i];
      line += "  ";
    }
    out << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  }
  rows_.clear();
  out.flush();
}

std::string with_decimals(double value, int decimals) {
  std::ostringstream digits;
  digits << std::fixed << std::setprecision(decimals) << value;
  return digits.str();
}

}  // namespace ndx::cli
