// Reads the entries of a Matrix Market file. As with tables, threads first count the lines of their
// shares, and then parse them straight into place.
#include <algorithm>
#include <vector>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/threads.hpp"
#include "dispatch/touch.hpp"
#include "io/mtx_head.hpp"
#include "io/mtx_symmetry.hpp"
#include "io/numbers.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/views.hpp"
#include "ops/devices.hpp"

namespace ndx::sparse {
namespace {

constexpr Index word_bytes = 8;  // of a real or integer value, or of half of a complex one

/// The lines that one thread reads.
struct Share {
  Index begin = 0;
  Index end = 0;
  Index lines_before = 0;
  Index entries_before = 0;
};

class MtxReader {
public:
  explicit MtxReader(const io::ByteSource& input)
      : input_(input), head_(io::read_mtx_head(input)) {}

  Coo read_sparse() const {
    if (!head_.is_coordinate) return Coo(read_dense());
    Coo matrix = read_entries();
    if (!head_.is_vector) return matrix;
    return head_.shape[1] == 1 ? matrix(all, 0) : matrix(0, all);
  }

  NDArray read_dense() const {
    constexpr Index most_elements = Index{1} << 28;
    const Shape& shape = head_.shape;
    if (head_.is_coordinate && shape[0] > most_elements / std::max<Index>(shape[1], 1)) {
      input_.fail("shape ", shape, " has more than the ", most_elements,
                  " elements that may be made dense; read it with sparse::load_mtx");
    }
    if (head_.is_coordinate) return read_sparse().to_dense();
    if (is_triangle()) return read_entries().to_dense();
    if (head_.is_vector) return sent_home(read_values(nullptr));
    return read_values(nullptr).reshape(shape, Order::f).copy();
  }

private:
  using Place = Index[2];  // row and column, from 1

  bool is_triangle() const { return head_.symmetry != Symmetry::general; }

  io::MtxLines lines_of(const Share& share) const {
    return {input_, {input_, share.begin, share.end, share.lines_before}};
  }

  /// Refuses a file that is too short, before anything is allocated for it.
  std::vector<Share> counted_shares() const {
    const Index bytes = input_.size() - head_.data_offset;
    // In the triangle of an array, only a reader that starts at the top knows where it is.
    const int threads = head_.is_coordinate || !is_triangle() ? threads_for(bytes) : 1;
    std::vector<Share> shares{{head_.data_offset, input_.size(), head_.lines}};
    for (int i = 1; i < threads; ++i) {
      const Index aim = head_.data_offset + bytes / threads * i;
      if (aim < shares.back().begin) continue;
      shares.back().end = io::next_line_start(input_, aim);
      shares.push_back({shares.back().end, input_.size()});
    }
    shares.emplace_back();  // to receive the totals
    parallel_for(std::ssize(shares) - 1, threads, [&](Index i, Index end) {
      for (; i < end; ++i) {
        io::MtxLines lines(input_, {input_, shares[i].begin, shares[i].end});
        Index entries = 0;
        while (lines.next()) ++entries;
        shares[i + 1].entries_before = entries;
        shares[i + 1].lines_before = lines.position().line();
      }
    });
    for (std::size_t i = 1; i < shares.size(); ++i) {
      shares[i].entries_before += shares[i - 1].entries_before;
      shares[i].lines_before += shares[i - 1].lines_before;
    }
    if (shares.back().entries_before < head_.count) {
      // The first entry shows whether the cause is another layout.
      Place place;
      alignas(word_bytes) std::byte value[2 * word_bytes];
      if (io::MtxLines lines = lines_of(shares[0]); lines.next()) parse_entry(lines, place, value);
      input_.fail("it ends after ", shares.back().entries_before, " of the ", head_.count,
                  " entries declared; it may be truncated");
    }
    shares.pop_back();
    return shares;
  }

  /// The quick way for a line that is valid and plainly spelt.
  bool scan_entry(std::string_view line, Place& place, std::byte* value) const {
    const char* at = line.data();
    const char* end = at + line.size();
    const auto scan = [&](io::NumberScanner scanner, void* element) {
      at = scanner(at, end, element);
      if (at == nullptr || (at != end && !io::is_blank(*at))) return false;
      while (at != end && io::is_blank(*at)) ++at;
      return true;
    };
    for (int axis = 0; head_.is_coordinate && axis < head_.axes; ++axis) {
      if (!scan(scan_index_, &place[axis]) || place[axis] < 1 || place[axis] > head_.shape[axis]) {
        return false;
      }
    }
    for (int i = 0; i < head_.value_words; ++i) {
      if (!scan(scan_value_, value + i * word_bytes)) return false;
    }
    return at == end;
  }

  /// The same for any line, with an error that says what is wrong.
  void parse_entry(io::MtxLines& lines, Place& place, std::byte* value) const {
    constexpr std::string_view meanings[3][3] = {
        {"", "a value", "the real and imaginary parts"},
        {"a row", "row and value", "row, real and imaginary part"},
        {"row and column", "row, column and value", "row, column, real and imaginary part"}};
    lines.require_words(head_.entry_words(),
                        meanings[head_.is_coordinate ? head_.axes : 0][head_.value_words]);
    if (head_.is_coordinate) {
      place[0] = lines.integer(0, "the row", 1, head_.shape[0]);
      if (head_.axes == 2) place[1] = lines.integer(1, "the column", 1, head_.shape[1]);
    }
    const DType dtype = real_dtype(head_.dtype);
    for (int i = 0; i < head_.value_words; ++i) {
      const std::string_view word = lines.words()[head_.entry_words() - head_.value_words + i];
      const io::Parsed parsed = io::parse_number(word, dtype, value + i * word_bytes);
      if (parsed == io::Parsed::not_a_number) {
        lines.fail(io::excerpt(word),
                   " is not a number; write plain digits, with . as the decimal mark");
      }
      if (parsed == io::Parsed::does_not_fit) {
        lines.fail(io::excerpt(word), " does not fit ", dtype,
                   "; correct it, or the field in the banner");
      }
    }
  }

  void check_diagonal(const io::MtxLines& lines, const std::byte* value) const {
    const auto is_zero = [&](const std::byte* part) {
      return is_inexact(head_.dtype) ? *reinterpret_cast<const double*>(part) == 0
                                     : *reinterpret_cast<const Index*>(part) == 0;
    };
    const bool has_imaginary = is_complex(head_.dtype) && !is_zero(value + word_bytes);
    if ((head_.symmetry == Symmetry::skew_symmetric && (!is_zero(value) || has_imaginary)) ||
        (head_.symmetry == Symmetry::hermitian && has_imaginary)) {
      lines.fail(io::excerpt(lines.line()), " cannot be on the diagonal of a ",
                 io::symmetry_names[static_cast<int>(head_.symmetry)],
                 " matrix; correct it, or the banner");
    }
  }

  /// Returns how many entries the file has up to the end of the share.
  Index read_share(const Share& share, const NDArray& values, Index* indices) const {
    io::MtxLines lines = lines_of(share);
    Place place = {io::first_stored_row(head_.symmetry, 0), 1};
    Index entry = share.entries_before;
    for (; lines.next(); ++entry) {
      if (entry >= head_.count) {
        lines.fail(io::excerpt(lines.line()), " follows the ", head_.count,
                   " entries declared; correct the sizes");
      }
      if (!head_.is_coordinate && ++place[0] > head_.shape[0]) {
        place[0] = io::first_stored_row(head_.symmetry, place[1]++) + 1;
      }
      std::byte* value = host_bytes("load_mtx", values) + entry * itemsize(head_.dtype);
      if (!scan_entry(lines.line(), place, value)) parse_entry(lines, place, value);
      if (is_triangle() && place[0] == place[1]) check_diagonal(lines, value);
      if (indices == nullptr) continue;
      indices[2 * entry] = place[0] - 1;
      indices[2 * entry + 1] = place[1] - 1;
    }
    return entry;
  }

  /// The values in the order of the file. `indices`, unless null, receives their coordinates.
  NDArray read_values(Index* indices) const {
    const int count = static_cast<int>(shares_.size());
    NDArray values = head_.value_words == 0 ? ones({head_.count})
                                            : allocate("load_mtx", {head_.count}, head_.dtype);
    parallel_for(count, count, [&](Index i, Index end) {
      for (; i < end; ++i) {
        const Index reached = read_share(shares_[i], values, indices);
        if (reached != (i + 1 < count ? shares_[i + 1].entries_before : head_.count)) {
          input_.fail("it changed while it was being read; read it again");
        }
      }
    });
    return values;
  }

  Coo read_entries() const {
    const NDArray indices = allocate("load_mtx", {head_.count, 2}, DType::int64);
    const NDArray values = read_values(reinterpret_cast<Index*>(host_bytes("load_mtx", indices)));
    const Coo listed(values, indices, head_.shape);
    return is_triangle() ? expanded(listed) : listed;
  }

  Coo expanded(const Coo& listed) const {
    const NDArray across = flatnonzero(listed.indices()(all, 0) != listed.indices()(all, 1));
    const NDArray indices = take(listed.indices(), across, 0);
    const NDArray values = take(listed.values(), across, 0);
    if (head_.symmetry == Symmetry::skew_symmetric && !io::can_negate(values)) {
      input_.fail(head_.dtype, " cannot hold the negative of every value; make the field real");
    }
    Coo whole(concat({listed.values(), io::mirrored(values, head_.symmetry)}),
              concat({listed.indices(), flip(indices, 1)}), head_.shape);
    if (whole.nnz() != listed.nnz() + across.size()) {
      const Coo half(ones({across.size()}), indices, head_.shape);
      const NDArray twice = (half * half.transpose()).indices()(0) + 1;
      input_.fail("row ", twice.at<Index>(0), ", column ", twice.at<Index>(1),
                  " is given on both sides of the diagonal; keep one side, or call it general");
    }
    return whole;
  }

  const io::ByteSource& input_;
  io::MtxHead head_;
  std::vector<Share> shares_ = counted_shares();
  io::NumberScanner scan_index_ = io::number_scanner(DType::int64);
  io::NumberScanner scan_value_ = io::number_scanner(real_dtype(head_.dtype));
};

}  // namespace

Coo load_mtx(const std::filesystem::path& path) {
  return MtxReader(io::ByteSource::file("load_mtx", path)).read_sparse();
}

Coo parse_mtx(std::string_view text) {
  return MtxReader(io::ByteSource::memory("parse_mtx", text)).read_sparse();
}

NDArray load_mtx_dense(const std::filesystem::path& path) {
  return MtxReader(io::ByteSource::file("load_mtx_dense", path)).read_dense();
}

}  // namespace ndx::sparse
