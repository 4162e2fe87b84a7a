// A matrix in an .npy file, of which each rank reads and writes its own part.
#include <fcntl.h>

#include <algorithm>

#include "base/message.hpp"
#include "io/npy_stream.hpp"
#include "io/output.hpp"
#include "mpi/matrix/tiles.hpp"

namespace ndx::mpi {
namespace {

/// A rank's part as a file has it: in lines along the axis that varies fastest, a few at a time.
class Bands {
public:
  Bands(const Matrix& matrix, Order order)
      : width_(itemsize(matrix.dtype())), part_(matrix.local()) {
    const Tiles tiles(matrix);
    const int along = order == Order::c ? 1 : 0;
    if (order == Order::f) part_ = part_.transpose();
    lines_ = tiles.runs(1 - along, tiles.group.rank());
    pieces_ = tiles.runs(along, tiles.group.rank());
    line_length_ = tiles.size(along);
  }

  /// Calls `use(band, first line)` for views of the part.
  void for_each(FunctionRef<void(const NDArray&, Index)> use) const {
    if (part_.size() == 0) return;
    const Index most = std::max<Index>((4 << 20) / (part_.shape()[1] * width_), 1);
    for (const Run& run : lines_) {
      for (Index done = 0; done < run.length; done += most)
        use(part_(range(run.second + done, run.second + std::min(done + most, run.length))),
            run.first + done);
    }
  }

  /// Calls `use(offset among the file's elements, bytes)` for the runs of a dense copy of a band.
  void for_runs(Bytes band, Index first_line, FunctionRef<void(Index, Bytes)> use) const {
    if (part_.shape()[1] == line_length_) return use(first_line * line_length_ * width_, band);
    for (Index line = first_line; !band.empty(); ++line) {
      for (const Run& piece : pieces_) {
        use((line * line_length_ + piece.first) * width_, band.first(piece.length * width_));
        band = band.subspan(piece.length * width_);
      }
    }
  }

private:
  Index width_, line_length_;
  NDArray part_;
  Runs lines_, pieces_;
};

void write_part(const io::Origin& origin, const std::string& name, Index start,
                const Matrix& matrix) {
  const auto refuse = [&](const char* action, const char* remedy) {
    origin.fail("cannot ", action, ": ", io::system_reason(), "; nothing was changed; ", remedy);
  };
  io::Descriptor file(open(name.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file.is_open()) refuse("open the new file", "save to a folder that all ranks share");
  // Without a lock on some part of the file, Linux's NFS client widens a write to its whole page,
  // over what other machines have put there. A file system that has no locks is left to itself.
  const struct flock own_byte = {.l_type = F_WRLCK,
                                 .l_whence = SEEK_SET,
                                 .l_start = matrix.group().rank(),
                                 .l_len = 1,
                                 .l_pid = 0};
  fcntl(file.number(), F_SETLK, &own_byte);
  const Bands bands(matrix, Order::c);
  bands.for_each([&](const NDArray& band, Index first_line) {
    const Outgoing dense("save_npy", band);
    bands.for_runs(dense.bytes, first_line, [&](Index offset, Bytes bytes) {
      for (Index done = 0; done < std::ssize(bytes);) {
        const auto count = TEMP_FAILURE_RETRY(
            pwrite(file.number(), bytes.data() + done, bytes.size() - done, start + offset + done));
        if (count < 0) refuse("write it", "make room, or save elsewhere");
        done += count;
      }
    });
  });
  if ((fsync(file.number()) != 0 && errno != EINVAL) || close(file.release()) != 0)
    refuse("write it", "make room, or save elsewhere");
}

}  // namespace

Matrix load_npy(const std::filesystem::path& path, const Group& group, Tiling tiling) {
  constexpr std::string_view operation = "load_npy";
  const Turn turn(operation);
  std::optional<Matrix> matrix;
  group.channel().agree(operation, [&] {
    const io::ByteSource input = io::ByteSource::file(operation, path);
    Index offset = 0;
    const io::NpyHeader header =
        io::read_npy_header(input, input.size(), [&](void* destination, Index count) {
          input.read(std::exchange(offset, offset + count), count, destination);
        });
    const Tiles tiles(operation, group, header.shape, tiling);
    const Bands bands(matrix.emplace(tiles.allocate(operation, header.dtype)), header.order);
    bands.for_each([&](const NDArray& band, Index first_line) {
      const io::NpyHeader own{.dtype = header.dtype,
                              .is_swapped = header.is_swapped,
                              .shape = band.shape(),
                              .data_bytes = band.size() * itemsize(header.dtype)};
      band.assign(io::read_npy_elements(own, [&](void* destination, Index count) {
        bands.for_runs({static_cast<std::byte*>(destination), static_cast<std::size_t>(count)},
                       first_line, [&](Index at, Bytes bytes) {
                         input.read(header.data_offset + at, std::ssize(bytes), bytes.data());
                       });
      }));
    });
    return tiles.terms(header.dtype, text('"', path.string(), '"'));
  });
  return *matrix;
}

void save_npy(const std::filesystem::path& path, const Matrix& matrix) {
  constexpr std::string_view operation = "save_npy";
  const Turn turn(operation);
  const Tiles tiles(matrix);
  Channel& channel = tiles.channel();
  std::optional<io::Output> output;
  std::string header, name;
  channel.agree(operation, [&] {
    header = io::npy_header_bytes(operation, tiles.shape, matrix.dtype(), Order::c);
    if (channel.rank == 0) {
      name = std::filesystem::absolute(output.emplace(operation, path).shared_name());
      output->write(header);
    }
    return tiles.terms(matrix.dtype(), text('"', path.string(), '"'));
  });
  name = broadcast_text(channel.communicator, name, 0);
  try {
    channel.together(operation, [&] {
      write_part({operation, path}, name, std::ssize(header), matrix);
    });
  } catch (const std::exception&) {
    // The new file goes before any rank throws, since an uncaught error unwinds nothing.
    channel.together(operation, [&] { output.reset(); });
    throw;
  }
  channel.together(operation, [&] {
    if (output) output->commit();
  });
}

}  // namespace ndx::mpi
