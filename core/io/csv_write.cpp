#include <algorithm>

#include "base/threads.hpp"
#include "dispatch/touch.hpp"
#include "io/csv_syntax.hpp"
#include "io/output.hpp"
#include "io/pieces.hpp"
#include "ndx/csv.hpp"

namespace ndx {
namespace {

std::string header_row(const SaveCsvOptions& options) {
  const auto is_unnamed = [](const std::string& name) { return io::without_blanks(name).empty(); };
  if (std::all_of(options.names.begin(), options.names.end(), is_unnamed)) return "";
  std::string row;
  for (const std::string& name : options.names) {
    row += io::name_to_cell(name, options.delimiter) + options.delimiter;
  }
  row.back() = '\n';
  return row;
}

/// The elements of `piece` from `begin` up to `end`; `before` is how many precede the piece.
std::string cells_as_text(const NDArray& piece, Index begin, Index end, Index before, Index columns,
                          const SaveCsvOptions& options) {
  const io::NumberWriter write = io::number_writer(piece.dtype());
  const std::byte* elements = host_bytes("save_csv", piece, Use::copy_out);
  std::string cells;
  char cell[io::longest_number + 1];
  Index column = (before + begin) % columns;
  for (Index i = begin; i < end; ++i) {
    char* stop = write(elements + i * itemsize(piece.dtype()), cell);
    if (options.decimal != '.') std::replace(cell, stop, '.', options.decimal);
    if (++column == columns) column = 0;
    *stop++ = column == 0 ? '\n' : options.delimiter;
    cells.append(cell, stop - cell);
  }
  return cells;
}

}  // namespace

void save_csv(const std::filesystem::path& path, const NDArray& array,
              const SaveCsvOptions& options) {
  io::check_marks("save_csv", options.delimiter, options.decimal);
  if (array.rank() > 2) {
    fail<ShapeError>("save_csv", "shape ", array.shape(),
                     " has more axes than a table; reshape it, or use save_npy");
  }
  const Index columns = array.rank() == 2 ? array.shape()[1] : 1;
  if (!options.names.empty() && std::ssize(options.names) != columns) {
    fail<ValueError>("save_csv", "there are ", options.names.size(), " names for the ", columns,
                     " columns of shape ", array.shape(), "; give one for each, or none");
  }

  io::Output output("save_csv", path);
  output.write(header_row(options));
  const io::Pieces pieces(array, 1 << 17);
  Index before = 0;
  for (Index i = 0; i < pieces.count(); ++i) {
    const NDArray piece = pieces[i];
    const int threads = threads_for(piece.size() * 64);
    std::vector<std::string> shares(threads);
    parallel_for(threads, threads, [&](Index share, Index end) {
      for (; share < end; ++share) {
        shares[share] =
            cells_as_text(piece, piece.size() * share / threads,
                          piece.size() * (share + 1) / threads, before, columns, options);
      }
    });
    for (const std::string& share : shares) output.write(share);
    before += piece.size();
  }
  output.commit();
}

}  // namespace ndx
