// Any text gives a table or an IoError, and the same one whichever line ends it has.
#include "ndx/csv.hpp"

#include <cstdlib>
#include <optional>

#include "ndx/logic.hpp"

namespace {

/// The last three bytes choose the options, so that a plain table is a good seed.
ndx::CsvOptions take_options(std::string_view& text) {
  ndx::CsvOptions options;
  if (text.size() < 3 || text.back() == '\n') return options;
  const auto take = [&] {
    const auto byte = static_cast<unsigned char>(text.back());
    text.remove_suffix(1);
    return byte;
  };
  const unsigned marks = take();
  const unsigned kind = take();
  const unsigned rows = take();
  if ((marks & 1) != 0) options.decimal = ',';
  if ((marks & 2) != 0) options.thousands = options.decimal == ',' ? '.' : ',';
  if ((marks & 4) != 0) options.delimiter = ";\t |"[marks >> 3 & 3];
  if ((marks & 32) != 0) options.comments = std::nullopt;
  if ((marks & 64) != 0) options.missing_values = {"NA", "-9"};
  options.dtype = static_cast<ndx::DType>(kind % 15);
  if ((kind & 128) != 0) options.keep_empty_rows = (kind & 64) != 0;
  options.skip_rows = rows & 3;
  if ((rows & 4) != 0) options.columns = {rows >> 3 & 3, -1, 0};
  if ((rows & 32) != 0) options.header = (rows & 64) != 0;
  if ((rows & (128 | 32 | 4)) == 128) options.named_columns = {"count", "width"};
  return options;
}

std::optional<ndx::CsvTable> parse(std::string_view text, const ndx::CsvOptions& options) {
  try {
    return ndx::parse_csv(text, options);
  } catch (const ndx::IoError&) {
    return std::nullopt;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string_view text(data, size);
  const ndx::CsvOptions options = take_options(text);
  const auto table = parse(text, options);
  if (!table) return 0;
  if (!table->names.empty() && std::ssize(table->names) != table->values.size(1)) std::abort();

  if (text.find_first_of(std::string_view("\r\0", 2)) != text.npos) return 0;
  std::string windows;
  for (const char c : text) windows += c == '\n' ? "\r\n" : std::string(1, c);
  const auto again = parse(windows, options);
  if (!again || again->names != table->names || !array_equal(again->values, table->values, true)) {
    std::abort();
  }
  return 0;
}
