#include "mpi/matrix/scalapack.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <complex>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "dispatch/touch.hpp"
#include "ndx/backend.hpp"

// ScaLAPACK has no header. Every argument is an address, but for the lengths of Fortran's
// characters.
#define NDX_ROUTINES(X)                            \
  X(gemm, psgemm_, pdgemm_, pcgemm_, pzgemm_)      \
  X(trsm, pstrsm_, pdtrsm_, pctrsm_, pztrsm_)      \
  X(laset, pslaset_, pdlaset_, pclaset_, pzlaset_) \
  X(lacpy, pslacpy_, pdlacpy_, pclacpy_, pzlacpy_) \
  X(swap, psswap_, pdswap_, pcswap_, pzswap_)      \
  X(gesv, psgesv_, pdgesv_, pcgesv_, pzgesv_)      \
  X(potrf, pspotrf_, pdpotrf_, pcpotrf_, pzpotrf_) \
  X(gels, psgels_, pdgels_, pcgels_, pzgels_)      \
  X(heevd, pssyevd_, pdsyevd_, pcheevd_, pzheevd_) \
  X(gesvd, psgesvd_, pdgesvd_, pcgesvd_, pzgesvd_)

extern "C" {
#define NDX_X(name, s, d, c, z) void s(), d(), c(), z();
NDX_ROUTINES(NDX_X)
#undef NDX_X
int Csys2blacs_handle(MPI_Comm);
void Cfree_blacs_system_handle(int);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridexit(int context);
}

namespace ndx::mpi::scalapack {
namespace {

struct Routine {
  void (*float32)(), (*float64)(), (*complex64)(), (*complex128)();
};
#define NDX_X(name, s, d, c, z) constexpr Routine name##_routine{s, d, c, z};
NDX_ROUTINES(NDX_X)
#undef NDX_X
#undef NDX_ROUTINES

int context_of(const Tiles& tiles) {
  Channel& channel = tiles.channel();
  const int rows = tiles.tiling.grid_rows;
  if (!channel.grids.contains(rows)) {
    const int handle = Csys2blacs_handle(channel.communicator);
    Cblacs_gridinit(&(channel.grids[rows] = handle), "Row", rows, channel.size / rows);
    Cfree_blacs_system_handle(handle);
    channel.release_grid = Cblacs_gridexit;
  }
  return channel.grids[rows];
}

/// The four arguments that stand for a matrix from some element on.
struct Operand {
  Operand(const Matrix& matrix, Use use, int first_row = 1, int first_column = 1)
      : row(first_row), column(first_column) {
    const Tiles tiles(matrix);
    const NDArray part = matrix.local();
    const auto block = static_cast<int>(tiles.tiling.block);
    descriptor = {1,
                  context_of(tiles),
                  static_cast<int>(tiles.size(0)),
                  static_cast<int>(tiles.size(1)),
                  block,
                  block,
                  0,
                  0,
                  static_cast<int>(std::max<Index>(part.shape()[0], 1))};
    // A rank that holds nothing must still give a line that may be touched.
    if (part.size() == 0) stand_in.resize(part.shape()[0] + part.shape()[1] + 1);
    elements =
        part.size() > 0 ? static_cast<void*>(host_bytes("ScaLAPACK", part, use)) : stand_in.data();
  }

  static constexpr int block_width = 5;  // in the descriptor

  void* elements;
  int row, column;
  std::array<int, 9> descriptor;
  std::vector<std::complex<double>> stand_in;
};

/// Collects a routine's arguments, each of which lasts as long as the expression that calls it.
class Arguments {
public:
  template <class... Given>
  explicit Arguments(const Given&... given) {
    (add(given), ...);
  }

  void call(const Routine& routine, DType dtype) {
    for (int k = 0; k < letters_; ++k) words_[count_++] = 1;
    const auto address = dtype == DType::float32     ? routine.float32
                         : dtype == DType::float64   ? routine.float64
                         : dtype == DType::complex64 ? routine.complex64
                                                     : routine.complex128;
    // C's convention lets a caller pass more words than the routine reads.
    std::apply(
        [&](auto... word) { reinterpret_cast<void (*)(decltype(word)...)>(address)(word...); },
        words_);
  }

private:
  void add(const void* address) { words_[count_++] = reinterpret_cast<std::uintptr_t>(address); }
  void add(const int& number) { add(&number); }
  void add(const char& letter) { add(&letter), ++letters_; }
  void add(const Operand& matrix) {
    add(matrix.elements), add(matrix.row), add(matrix.column), add(matrix.descriptor.data());
  }

  std::array<std::uintptr_t, 24> words_ = {};
  int count_ = 0, letters_ = 0;
};

template <class... Given>
void call(const Routine& routine, const Matrix& model, const Given&... given) {
  Arguments(given...).call(routine, model.dtype());
}

Operand in(const Matrix& matrix) { return {matrix, Use::read}; }
Operand out(const Matrix& matrix) { return {matrix, Use::write}; }
int narrow_size(Index size) { return static_cast<int>(size); }
int size_of(const Matrix& matrix, int axis) { return narrow_size(Tiles(matrix).size(axis)); }
char letter_of(Uplo uplo) { return uplo == Uplo::lower ? 'L' : 'U'; }

/// A number in the matrix's dtype.
struct Constant {
  Constant(int value, const Matrix& model) { Scalar(value).store(&room, model.dtype()); }
  std::complex<double> room;
};

int worst_info(const Matrix& model, int info) {
  int both[] = {info, -info};
  check(
      MPI_Allreduce(MPI_IN_PLACE, both, 2, MPI_INT, MPI_MAX, model.group().channel().communicator));
  if (both[1] > 0)
    fail<BackendError>("mpi", "ScaLAPACK refused its argument ", both[1],
                       "; report this as a fault of ndx");
  return both[0];
}

/// The elements of a panel so wide, along both sides of the largest part.
Index panel_size(const Matrix& a, Index width) {
  const Shape largest = Tiles(a).local_shape(0);
  return width * (largest[0] + largest[1] + 2 * a.tiling().block);
}

/// Working memory, which a routine first fills with the size that it wants.
struct Work {
  Work(std::string_view operation, DType dtype, Index count = 1)
      : array(host_array(operation, {std::min<Index>(count, INT_MAX)}, dtype)),
        start(host_bytes(operation, array, Use::write)),
        length(count == 1 ? -1 : narrow_size(array.size())) {}

  /// The answer is rounded if it is a float32. And it may leave out what the inner routines need,
  /// above all for a matrix of a few blocks; so there is room for several panels more.
  void grow(std::string_view operation, const Matrix& a, Index panel) {
    const Tiles tiles(a);
    const Index slack = 2 * panel_size(a, panel) + 8 * (tiles.size(0) + tiles.size(1));
    *this = Work(operation, array.dtype(),
                 static_cast<Index>(array.item<double>() * (1 + 1e-6)) + slack);
  }

  NDArray array;
  void* start;
  int length;  // -1 asks for the size
};

/// Calls a routine for the sizes of its working memory, and then to do the work.
int with_work(std::string_view operation, const Matrix& a, std::initializer_list<Work*> works,
              FunctionRef<void(int&)> run, std::optional<Index> panel_width = {}) {
  const Index panel = panel_width.value_or(a.tiling().block);
  if (panel_size(a, panel) > INT_MAX / 4) {
    fail<ShapeError>(operation, "blocks of ", a.tiling().block, " on a local part of shape ",
                     Tiles(a).local_shape(0),
                     " need more working memory than ScaLAPACK can count; ",
                     "use a smaller block, or more ranks");
  }
  int info = 0;
  run(info);
  worst_info(a, info);
  a.group().channel().together(operation, [&] {
    for (Work* work : works) work->grow(operation, a, panel);
  });
  run(info);
  return worst_info(a, info);
}

}  // namespace

Terms checked_terms(std::string_view operation, const Matrix& a, const Matrix* b, int copies,
                    const std::string& options) {
  if (b != nullptr) require_alike(operation, a, *b);
  for (const Matrix* matrix : {&a, b != nullptr ? b : &a}) {
    touch(operation, matrix->local(), Use::read);
    const Shape largest = Tiles(*matrix).local_shape(0);
    if (largest[0] * largest[1] > INT_MAX / copies) {
      fail<ShapeError>(operation, "a local part of shape ", largest, " has more than the ",
                       INT_MAX / copies, " elements that ScaLAPACK can count; use more ranks");
    }
  }
  Terms terms = Tiles(a).terms(a.dtype(), text("the backend ", backend().name(), options));
  if (b != nullptr)
    terms.dtype += text(" and ", b->dtype()), terms.shape += text(" and ", b->shape());
  return terms;
}

void gemm(char op, Index m, Index n, Index k, const Matrix& a, const Matrix& b, const Matrix& c) {
  const Constant one(1, c), zero(0, c);
  call(gemm_routine, c, op, 'N', narrow_size(m), narrow_size(n), narrow_size(k), &one, in(a), in(b),
       &zero, out(c));
}

void trsm(Uplo uplo, const Matrix& a, const Matrix& b) {
  const Constant one(1, b);
  call(trsm_routine, b, 'L', letter_of(uplo), 'N', 'N', size_of(b, 0), size_of(b, 1), &one, in(a),
       out(b));
}

void keep_triangle(Uplo uplo, const Matrix& a) {
  const int n = size_of(a, 0) - 1;
  const Constant zero(0, a);
  const bool is_lower = uplo == Uplo::lower;
  if (n > 0)
    call(laset_routine, a, is_lower ? 'U' : 'L', n, n, &zero, &zero,
         Operand(a, Use::write, is_lower ? 1 : 2, is_lower ? 2 : 1));
}

void copy_rows(Index count, const Matrix& from, const Matrix& to) {
  call(lacpy_routine, to, 'A', narrow_size(count), size_of(to, 1), in(from), out(to));
}

void swap(int axis, const Matrix& a, Index first, Index second) {
  const auto line = [&](Index place) {
    const int counted = narrow_size(place) + 1;
    return Operand(a, Use::write, axis == 0 ? counted : 1, axis == 0 ? 1 : counted);
  };
  const int length = size_of(a, 1 - axis), step = axis == 0 ? size_of(a, 0) : 1;
  if (first != second && length > 0)
    call(swap_routine, a, length, line(first), step, line(second), step);
}

int gesv(std::string_view operation, const Matrix& a, const Matrix& b) {
  std::vector<int> pivots;
  a.group().channel().together(operation,
                               [&] { pivots.resize(a.local().shape()[0] + a.tiling().block); });
  int info = 0;
  call(gesv_routine, a, size_of(a, 0), size_of(b, 1), out(a), pivots.data(), out(b), info);
  // It does not look at the pivot of a single equation.
  if (size_of(a, 0) == 1 && a.local().size() == 1 && a.local().item<std::complex<double>>() == 0.0)
    info = 1;
  return worst_info(a, info);
}

int potrf(Uplo uplo, const Matrix& a) {
  int info = 0;
  call(potrf_routine, a, letter_of(uplo), size_of(a, 0), out(a), info);
  return worst_info(a, info);
}

int gels(std::string_view operation, Index m, const Matrix& a, const Matrix& b) {
  Work work(operation, a.dtype());
  // Its panels are as wide as the blocks are said to be, and a thin table lies the same in narrow
  // ones.
  Operand table = out(a);
  int& width = table.descriptor[Operand::block_width];
  if (m >= size_of(a, 1)) width = std::min(width, size_of(a, 1));
  const auto run = [&](int& info) {
    call(gels_routine, a, 'N', narrow_size(m), size_of(a, 1), size_of(b, 1), table, out(b),
         work.start, work.length, info);
  };
  return with_work(operation, a, {&work}, run, width);
}

int heevd(std::string_view operation, Uplo uplo, const Matrix& a, const NDArray& values,
          const Matrix& vectors) {
  Work work(operation, a.dtype()), reals(operation, values.dtype()),
      integers(operation, DType::int32);
  void* const w = host_bytes(operation, values, Use::write);
  const auto run = [&](int& info, const auto&... middle) {
    call(heevd_routine, a, 'V', letter_of(uplo), size_of(a, 0), out(a), w, out(vectors), work.start,
         work.length, middle..., integers.start, integers.length, info);
  };
  const int worst =
      is_complex(a.dtype())
          ? with_work(operation, a, {&work, &reals, &integers},
                      [&](int& info) { run(info, reals.start, reals.length); })
          : with_work(operation, a, {&work, &integers}, [&](int& info) { run(info); });
  // For a matrix of one block, only the rank that holds it gets the eigenvalues.
  broadcast_bytes(a.group().channel().communicator, Incoming(operation, values).bytes, 0);
  return worst;
}

int gesvd(std::string_view operation, const Matrix& a, const NDArray& s, const Matrix* u,
          const Matrix* vt) {
  Work work(operation, a.dtype()), reals(operation, s.dtype());
  void* const values = host_bytes(operation, s, Use::write);
  const char job = u != nullptr ? 'V' : 'N';
  const auto run = [&](int& info, const auto&... last) {
    call(gesvd_routine, a, job, job, size_of(a, 0), size_of(a, 1), out(a), values,
         out(u != nullptr ? *u : a), out(vt != nullptr ? *vt : a), work.start, work.length, last...,
         info);
  };
  const int worst =
      is_complex(a.dtype())
          ? with_work(operation, a, {&work, &reals}, [&](int& info) { run(info, reals.start); })
          : with_work(operation, a, {&work}, [&](int& info) { run(info); });
  // A rank without a row of U or a column of VT finds the values by another method. ScaLAPACK then
  // reports that the ranks' last bits differ, though those that count agree.
  const Channel& channel = a.group().channel();
  const auto [least, most] = std::minmax({size_of(a, 0), size_of(a, 1)});
  broadcast_bytes(channel.communicator, Incoming(operation, s).bytes, 0);
  return channel.size > most && worst == least + 1 ? 0 : worst;
}

}  // namespace ndx::mpi::scalapack
