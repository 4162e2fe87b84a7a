#include "cpu/linalg/long_sums.hpp"

#include "base/shapes.hpp"
#include "base/threads.hpp"

namespace ndx::dense {
namespace {

constexpr Index piece_terms = kernels::longest_float32_sum;
/// A piece of a result up to this size is too small for a backend's threads, so ndx's share runs of
/// pieces.
constexpr Index most_shared_elements = 256;
constexpr Index most_runs = 32;

void add_widened(const float* terms, double* totals, Index count) {
  parallel_for(count, threads_for(count * 16), [=](Index first, Index end) {
#pragma omp simd
    for (Index i = first; i < end; ++i) totals[i] += terms[i];
  });
}

/// `totals` has the shape of C, and contiguous columns.
template <class T, class Wide>
void store_totals(const Wide* totals, Wide beta, const Matrix& c, Part part) {
  parallel_for(c.columns, threads_for(c.rows * c.columns * 16), [&](Index first, Index end) {
    for (Index j = first; j < end; ++j) {
      const RowSpan span = rows_within(part, j, c.rows);
      for (Index i = span.first; i < span.end; ++i) {
        const Wide old = beta == 0.0 ? Wide{} : Wide(c.at<T>(i, j));
        c.at<T>(i, j) = static_cast<T>(totals[j * c.rows + i] + (beta == 1.0 ? old : beta * old));
      }
    }
  });
}

}  // namespace

void add_pieces(const Context& context, Index terms, PieceProduct product, Coefficient beta,
                const Matrix& c, Part part) {
  if (c.runs_along_rows()) {
    const auto transposing = [&](Index first, Index count, const Matrix& partial) {
      product(first, count, partial.transposed());
    };
    return add_pieces(context, terms, transposing, beta, c.transposed(), transposed(part));
  }
  const Index size = c.rows * c.columns;
  const Index reals = is_complex(c.dtype) ? 2 * size : size;
  const Index pieces = divide_up(terms, piece_terms);
  const Index runs = size <= most_shared_elements ? std::min(pieces, most_runs) : 1;
  const OwnedMatrix totals(context.operation, DType::float64, reals, runs);
  set_zero(totals);
  const Index cost = std::min<Index>(terms, 1 << 30) * (c.rows + c.columns) * itemsize(c.dtype);
  parallel_for(runs, runs > 1 ? threads_for(cost) : 1, [&](Index run, Index end) {
    const BackendScope scope(context.backend);  // whose factory gives the thread its scratch memory
    const OwnedMatrix partial(context.operation, c.dtype, c.rows, c.columns);
    if (part != Part::whole) set_zero(partial);
    for (; run < end; ++run) {
      for (Index piece = pieces * run / runs; piece < pieces * (run + 1) / runs; ++piece) {
        product(piece * piece_terms, std::min(piece_terms, terms - piece * piece_terms), partial);
        add_widened(&partial.at<float>(0), &totals.at<double>(0, run), reals);
      }
    }
  });
  for (Index run = 1; run < runs; ++run) {
    for (Index i = 0; i < reals; ++i) totals.at<double>(i) += totals.at<double>(i, run);
  }
  if (is_complex(c.dtype))
    return store_totals<std::complex<float>>(&totals.at<Coefficient>(0), beta, c, part);
  store_totals<float>(&totals.at<double>(0), beta.real(), c, part);
}

}  // namespace ndx::dense
