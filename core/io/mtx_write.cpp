#include <algorithm>
#include <charconv>

#include "dispatch/touch.hpp"
#include "io/mtx_symmetry.hpp"
#include "io/numbers.hpp"
#include "io/output.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ops/operands.hpp"
#include "sparse/entries.hpp"

namespace ndx::sparse {
namespace {

/// The dtype in which the values will be read back, so that their digits are exact in it.
DType file_dtype(const NDArray& values) {
  if (is_inexact(values.dtype())) return promote_types(values.dtype(), DType::float64);
  const bool is_beyond_int64 =
      values.dtype() == DType::uint64 && any_of(values > std::numeric_limits<Index>::max());
  return is_beyond_int64 ? DType::uint64 : DType::int64;
}

void require_symmetry(const Coo& matrix, Symmetry symmetry) {
  const Coo entries = matrix.without_zeros();
  const Coo across = entries.transpose();
  bool has_it = entries.shape() == across.shape() &&
                array_equal(entries.indices(), across.indices()) &&
                array_equal(entries.values(), io::mirrored(across.values(), symmetry), true);
  // NaN is its own mirror image above, but a reader cannot take it for the zero that is due here.
  const NDArray on_diagonal =
      take(entries.values(), flatnonzero(entries.indices()(all, 0) == entries.indices()(all, 1)));
  if (symmetry == Symmetry::skew_symmetric) {
    has_it = has_it && on_diagonal.size() == 0 && io::can_negate(entries.values());
  } else if (symmetry == Symmetry::hermitian && is_complex(matrix.dtype())) {
    has_it = has_it && !any_of(complex_part(on_diagonal, 1));
  }
  if (!has_it) {
    fail<ValueError>("save_mtx", "the matrix of shape ", matrix.shape(), " is not exactly ",
                     io::symmetry_names[static_cast<int>(symmetry)], "; save it as general");
  }
}

template <class Array>
Array as_matrix(const Array& array) {
  if (array.rank() == 1) return array(all, new_axis);
  require_matrix("save_mtx", array.shape());
  return array;
}

class Writer {
public:
  /// Starts the file, up to its sizes.
  Writer(const std::filesystem::path& path, std::string_view format, DType dtype,
         const SaveMtxOptions& options)
      : output_("save_mtx", path),
        write_(io::number_writer(real_dtype(dtype))),
        parts_(options.pattern     ? 0
               : is_complex(dtype) ? 2
                                   : 1) {
    const char* field = dtype == DType::int64 ? "integer" : "unsigned-integer";
    if (is_inexact(dtype)) field = is_complex(dtype) ? "complex" : "real";
    // The format has "hermitian" for complex matrices only.
    const bool is_just_symmetric = options.symmetry == Symmetry::hermitian && parts_ != 2;
    const Symmetry symmetry = is_just_symmetric ? Symmetry::symmetric : options.symmetry;
    text_ = text("%%MatrixMarket matrix ", format, ' ', options.pattern ? "pattern" : field, ' ',
                 io::symmetry_names[static_cast<int>(symmetry)], '\n');
    for (std::string_view rest = options.comment; !rest.empty();) {
      const std::size_t end = rest.find_first_of(std::string_view("\n\r\0", 3));
      text_ += text("% ", rest.substr(0, end), '\n');
      if (end == rest.npos) break;
      rest.remove_prefix(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1));
    }
  }

  /// A line of integers, and then a value unless that is null.
  void line(std::initializer_list<Index> integers, const std::byte* value = nullptr) {
    char line[5 * io::longest_number];
    char* end = line;
    for (const Index integer : integers) {
      end = std::to_chars(end, end + io::longest_number - 1, integer).ptr;
      *end++ = ' ';
    }
    for (int part = 0; value != nullptr && part < parts_; ++part) {
      end = write_(value + part * sizeof(double), end);
      *end++ = ' ';
    }
    text_.append(line, end).back() = '\n';
    if (text_.size() < 1 << 18) return;
    output_.write(text_);
    text_.clear();
  }

  void commit() {
    output_.write(text_);
    output_.commit();
  }

private:
  io::Output output_;
  io::NumberWriter write_;
  int parts_;
  std::string text_;
};

}  // namespace

void save_mtx(const std::filesystem::path& path, const Coo& array, const SaveMtxOptions& options) {
  Coo matrix = as_matrix(array).astype(file_dtype(array.values()));
  if (options.pattern) matrix = matrix.with_values(ones_like(matrix.values(), DType::int64));
  if (options.symmetry != Symmetry::general) require_symmetry(matrix, options.symmetry);

  const Index* indices = elements(matrix.indices());
  const auto is_stored = [&](Index entry) {
    return indices[2 * entry] >= io::first_stored_row(options.symmetry, indices[2 * entry + 1]);
  };
  Index count = 0;
  for (Index entry = 0; entry < matrix.nnz(); ++entry) count += is_stored(entry) ? 1 : 0;
  Writer writer(path, "coordinate", matrix.dtype(), options);
  writer.line({matrix.shape()[0], matrix.shape()[1], count});
  for (Index entry = 0; entry < matrix.nnz(); ++entry) {
    if (!is_stored(entry)) continue;
    writer.line(
        {indices[2 * entry] + 1, indices[2 * entry + 1] + 1},
        host_bytes("save_mtx", matrix.values(), Use::copy_out) + entry * itemsize(matrix.dtype()));
  }
  writer.commit();
}

void save_mtx(const std::filesystem::path& path, const NDArray& array,
              const SaveMtxOptions& options) {
  if (options.pattern) return save_mtx(path, Coo(array), options);
  const NDArray matrix = as_dtype(as_matrix(array), file_dtype(array)).to_host();
  if (options.symmetry != Symmetry::general) require_symmetry(Coo(matrix), options.symmetry);

  Writer writer(path, "array", matrix.dtype(), options);
  writer.line({matrix.size(0), matrix.size(1)});
  for (Index column = 0; matrix.size() > 0 && column < matrix.size(1); ++column) {
    for (Index row = io::first_stored_row(options.symmetry, column); row < matrix.size(0); ++row) {
      const Index offset = row * matrix.strides()[0] + column * matrix.strides()[1];
      writer.line(
          {}, host_bytes("save_mtx", matrix, Use::copy_out) + offset * itemsize(matrix.dtype()));
    }
  }
  writer.commit();
}

}  // namespace ndx::sparse
