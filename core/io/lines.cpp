#include "io/lines.hpp"

#include <algorithm>

namespace ndx::io {

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [&](char x, char y) { return lower(x) == lower(y); });
}

Index start_of_text(const ByteSource& input) {
  const std::string start = input.start(512);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    input.fail("the text is UTF-16 or UTF-32; save it as UTF-8");
  }
  if (start.starts_with("\x1F\x8B")) input.fail("it is compressed; unpack it with gunzip");
  if (start.starts_with("PK\3\4")) {
    input.fail("it is a zip archive, such as a workbook or an .npz file; export it as text");
  }
  if (start.starts_with("\x93NUMPY")) input.fail("it is an .npy file; use load_npy");
  if (start.find('\0') != std::string::npos) {
    input.fail("it holds zero bytes, so it is binary or UTF-16; save it as UTF-8 text");
  }
  return start.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

Index next_line_start(const ByteSource& input, Index offset) {
  LineReader lines(input, offset, input.size());
  lines.next();
  return lines.offset();
}

std::optional<std::string_view> LineReader::next() {
  std::size_t stop = 0;
  do {
    if (next_lf_ < position_) next_lf_ = find('\n');
    if (next_cr_ < position_) next_cr_ = find('\r');
    stop = std::min(next_lf_, next_cr_);
  } while (stop + 1 >= buffer_.size() && refill());  // A CR may be the first half of a CRLF.

  if (position_ == buffer_.size()) return std::nullopt;
  const std::string_view line(buffer_.data() + position_, stop - position_);
  position_ = std::min(stop + (next_lf_ == stop + 1 ? 2 : 1), buffer_.size());
  ++line_;
  return line;
}

std::size_t LineReader::find(char c) const {
  return std::min(buffer_.find(c, position_), buffer_.size());
}

bool LineReader::refill() {
  constexpr Index block = 64 << 10;
  const Index unread = buffer_offset_ + std::ssize(buffer_);
  if (unread >= end_) return false;
  const Index kept = unread - offset();
  const Index count = std::min(std::max(block, kept), end_ - unread);
  buffer_.erase(0, position_);
  buffer_.resize(kept + count);
  input_.read(unread, count, buffer_.data() + kept);
  buffer_offset_ = unread - kept;
  position_ = 0;
  next_lf_ = find('\n');
  next_cr_ = find('\r');
  return true;
}

}  // namespace ndx::io
