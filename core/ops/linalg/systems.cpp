// The functions of linalg that rest on LU, Cholesky and QR.
#include <atomic>
#include <cmath>
#include <limits>
#include <numbers>

#include "cpu/kernels/scaled_product.hpp"
#include "ndx/creation.hpp"
#include "ndx/reductions.hpp"
#include "ops/linalg/factor.hpp"

namespace ndx {

using namespace dense;

namespace {

/// A X = B, where the batch is that to which both broadcast.
class System : public Problem {
public:
  System(std::string_view name, const NDArray& matrices, const NDArray& sides, Kind kind)
      : Problem(name, matrices, kind, sides.dtype()), core_rank_(std::min(sides.rank(), 2)) {
    if (core_rank_ == 0 || sides.size(-core_rank_) != m) {
      fail<ShapeError>(name, "a has shape ", a.shape(), " and b has shape ", sides.shape(),
                       "; b must be a vector of ", m, ", or matrices of that many rows");
    }
    b_ = converted(sides, dtype);
    batch = broadcast_shapes(name, batch, batch_of(b_, core_rank_));
    columns = core_rank_ == 1 ? 1 : sides.size(-1);
    x = result(core_rank_ == 1 ? Shape{n} : Shape{n, columns});
    written_ = x;
    if (kind == Kind::square && columns == 0 && element_count(batch) > 0) {
      // What is left is to check each matrix of a, and b's batch may be far longer.
      batch = batch_of(a);
      b_ = written_ = allocate(name, {n, 0}, dtype);
    }
  }

  Stack right_sides() const { return stack(b_, core_rank_); }
  Stack solutions() const { return stack(written_, core_rank_); }
  /// A batch that b adds to has no position in a.
  Position position_in_a(Index i) const { return batch == batch_of(a) ? position(i) : Position{}; }

  Index columns = 0;
  NDArray x;

private:
  int core_rank_;
  NDArray b_, written_;
};

/// X = A^-1 X.
void substitute(const Call& getrs, const LuFactors& factors, const Matrix& x) {
  if (x.empty()) return;
  getrs(abi::Getrs<>{abi::Transpose::none, x.rows, x.columns, factors.lu.data,
                     factors.lu.column_stride, factors.pivots.data(), x.data, x.column_stride});
}

using Determinant = kernels::ScaledProduct<Coefficient>;

void store(const Matrix& element, Coefficient value) {
  visit_blas_type(element.dtype, [&]<class T>(T) { element.at<T>(0) = convert<T>(value); });
}

/// Calls `use(i, determinant)`, perhaps from several threads.
void for_each_determinant(const Problem& p, FunctionRef<void(Index, const Determinant&)> use) {
  const Stack input = p.stack(p.a);
  p.for_each_range([&](Index begin, Index end) {
    LuFactors factors(p, p.n, p.n);
    for (Index i = begin; i < end; ++i) {
      if (!factors.factor(input[i], p.position(i))) {
        use(i, {0, 0});
        continue;
      }
      Determinant product;
      visit_blas_type(p.dtype, [&]<class T>(T) {
        for (Index j = 0; j < p.n; ++j) {
          const auto pivot = convert<Coefficient>(factors.lu.at<T>(j, j));
          product.multiply(factors.pivots[j] == j ? pivot : -pivot);
        }
      });
      use(i, product);
    }
  });
}

}  // namespace

NDArray linalg::solve(const NDArray& a, const NDArray& b) {
  const System p("solve", a, b, Problem::Kind::square);
  const Stack input = p.stack(p.a);
  const Stack sides = p.right_sides();
  const Stack solutions = p.solutions();
  p.for_each_range([&](Index begin, Index end) {
    LuFactors factors(p, p.n, p.n);
    const Call getrs(p, Routine::getrs);
    const Workpiece work(getrs, p.n, p.columns);
    for (Index i = begin; i < end; ++i) {
      work.load(p, "b", sides[i]);
      const bool is_new = i == begin || input[i].data != input[i - 1].data;
      if (is_new && !factors.factor(input[i], p.position_in_a(i))) {
        require_regular(p, "a", factors.lu, p.position_in_a(i));
      }
      substitute(getrs, factors, work);
      copy(work, solutions[i]);
    }
  });
  return p.x;
}

NDArray linalg::solve_triangular(const NDArray& a, const NDArray& b, Uplo uplo, Transpose op,
                                 Diagonal diagonal) {
  const System p("solve_triangular", a, b, Problem::Kind::square);
  const Stack input = p.stack(p.a);
  const Stack sides = p.right_sides();
  const Stack solutions = p.solutions();
  const Call trsm(p, Routine::trsm);
  p.for_each_range([&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      require_finite(p, "a", input[i], part_of(uplo, diagonal), p.position_in_a(i));
      if (diagonal == Diagonal::non_unit) require_regular(p, "a", input[i], p.position_in_a(i));
      copy_requiring_finite(p, "b", sides[i], solutions[i]);
      apply_triangle(trsm, 1, input[i].applying(op), solutions[i],
                     flipped(uplo, op != Transpose::none), Side::left, diagonal);
    }
  });
  return p.x;
}

linalg::Lstsq linalg::lstsq(const NDArray& a, const NDArray& b, std::optional<double> rcond) {
  const DType dtype = promote_types(factor_dtype(a.dtype()), factor_dtype(b.dtype()));
  const System p("lstsq", converted(a, promote_types(dtype, DType::float64)), b,
                 Problem::Kind::any);
  const NDArray values = p.result({p.k}, real_dtype(p.dtype));
  std::atomic<Index> least_rank = p.k;
  const Stack input = p.stack(p.a);
  const Stack sides = p.right_sides();
  const Stack solutions = p.solutions();
  const Stack singular_values = p.stack(values, 1);
  p.for_each_range([&](Index begin, Index end) {
    const LeastSquares solver(p, Routine::gelsd, p.m, p.n, p.columns, dtype);
    for (Index i = begin; i < end; ++i) {
      const Index rank = solver.solve(input[i], sides[i], rcond, p.position_in_a(i));
      for (Index least = least_rank; rank < least;) least_rank.compare_exchange_weak(least, rank);
      copy(solver.x(), solutions[i]);
      copy(solver.s(), singular_values[i]);
    }
  });
  return {converted(p.x, dtype), least_rank, converted(values, real_dtype(dtype))};
}

NDArray dense::inverse(const Problem& p, Singular singular) {
  NDArray result = p.result({p.n, p.n});
  const Stack input = p.stack(p.a);
  const Stack output = p.stack(result);
  p.for_each_range([&](Index begin, Index end) {
    LuFactors factors(p, p.n, p.n);
    const Call getrs(p, Routine::getrs);
    const Workpiece work(getrs, p.n, p.n);
    for (Index i = begin; i < end; ++i) {
      set_identity(work);
      if (factors.factor(input[i], p.position(i))) {
        substitute(getrs, factors, work);
      } else if (singular == Singular::give_nan) {
        scale(work, std::numeric_limits<double>::quiet_NaN());
      } else {
        require_regular(p, "a", factors.lu, p.position(i));
      }
      copy(work, output[i]);
    }
  });
  return result;
}

NDArray linalg::inv(const NDArray& a) {
  return inverse(Problem("inv", a, Problem::Kind::square), Singular::refuse);
}

NDArray linalg::det(const NDArray& a) {
  const Problem p("det", a, Problem::Kind::square);
  NDArray result = p.result({});
  const Stack output = p.stack(result, 0);
  for_each_determinant(p, [&](Index i, const Determinant& d) { store(output[i], d.value()); });
  return result;
}

linalg::Slogdet linalg::slogdet(const NDArray& a) {
  const Problem p("slogdet", a, Problem::Kind::square);
  Slogdet result{p.result({}), p.result({}, real_dtype(p.dtype))};
  const Stack signs = p.stack(result.sign, 0);
  const Stack logarithms = p.stack(result.logabsdet, 0);
  for_each_determinant(p, [&](Index i, const Determinant& d) {
    const double size = std::abs(d.mantissa);
    store(signs[i], size == 0 ? 0.0 : d.mantissa / size);
    const double plain = std::abs(d.value());
    // Near 1 the two terms would cancel.
    store(logarithms[i], std::isnormal(plain) ? std::log(plain)
                                              : std::log(size) + static_cast<double>(d.exponent) *
                                                                     std::numbers::ln2);
  });
  return result;
}

NDArray linalg::matrix_power(const NDArray& a, Index exponent) {
  if (a.rank() < 2 || a.size(-1) != a.size(-2)) {
    fail<ShapeError>("matrix_power", "a has shape ", a.shape(), "; its matrices must be square");
  }
  if (exponent == 0 || exponent == 1) {
    NDArray result = allocate("matrix_power", a.shape(), a.dtype());
    result.assign(exponent == 0 ? eye(a.size(-1), a.dtype()) : a);
    return result;
  }
  NDArray square =
      exponent > 0 ? a
                   : inverse(Problem("matrix_power", a, Problem::Kind::square), Singular::refuse);
  std::optional<NDArray> product;
  const auto bits = static_cast<std::uint64_t>(exponent);
  for (std::uint64_t rest = exponent > 0 ? bits : 0 - bits;; rest /= 2) {
    if (rest % 2 == 1)
      product = product ? multiply_stacks("matrix_power", *product, square) : square;
    if (rest == 1) return *product;
    square = multiply_stacks("matrix_power", square, square);
  }
}

linalg::Lu linalg::lu(const NDArray& a) {
  const Problem p("lu", a, Problem::Kind::any);
  Lu result{p.result({p.m, p.m}), p.result({p.m, p.k}), p.result({p.k, p.n})};
  const Stack input = p.stack(p.a);
  const Stack permutations = p.stack(result.p);
  const Stack lower = p.stack(result.l);
  const Stack upper = p.stack(result.u);
  p.for_each_range([&](Index begin, Index end) {
    LuFactors factors(p, p.m, p.n);
    for (Index i = begin; i < end; ++i) {
      factors.factor(input[i], p.position(i));
      unpack_lu(factors.lu, factors.pivots.data(), permutations[i], lower[i], upper[i]);
    }
  });
  return result;
}

linalg::Qr linalg::qr(const NDArray& a, QrMode mode) {
  const Problem p("qr", a, Problem::Kind::any);
  const Index inner = mode == QrMode::complete ? p.m : p.k;
  const Index q_columns = mode == QrMode::r ? 0 : inner;
  Qr result{p.result({p.m, q_columns}), p.result({inner, p.n})};
  const Stack input = p.stack(p.a);
  const Stack q = p.stack(result.q);
  const Stack r = p.stack(result.r);
  p.for_each_range([&](Index begin, Index end) {
    QrFactors factors(p, p.m, p.n, q_columns);
    for (Index i = begin; i < end; ++i) copy(factors.factor(input[i], r[i], p.position(i)), q[i]);
  });
  if (!p.has_drifted(result.r, 2)) return result;
  const Qr wide = qr(p.widened().a, mode);
  return {converted(wide.q, p.dtype), converted(wide.r, p.dtype)};
}

NDArray linalg::cholesky(const NDArray& a, Uplo uplo) {
  const Problem p("cholesky", a, Problem::Kind::square);
  const Call potrf(p, Routine::potrf);
  const Stack input = p.stack(p.a);
  potrf.require_fit(input.first);
  NDArray result = p.result({p.n, p.n});
  if (p.n == 0) return result;
  const Stack output = p.stack(result);
  // LAPACK sees a result in C order as its transpose, which is the conjugate and has the transposed
  // factor. But OpenBLAS takes a quarter longer on a large upper triangle, which repays turning it.
  const bool turns = uplo == Uplo::lower && p.n > 64;
  const abi::Uplo half = to_abi(flipped(uplo, !turns));
  p.for_each_range([&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Matrix factor = turns ? output[i].transposed() : output[i];
      copy_requiring_finite(p, "a", input[i], factor, part_of(uplo), p.position(i),
                            turns ? Rest::undefined : Rest::zero);
      require_definite(p, potrf(abi::Potrf<>{half, p.n, factor.data, p.n}), factor, p.position(i));
      if (turns) move_lower_to_upper(factor);
    }
  });
  return result;
}

}  // namespace ndx
