// Singular values and eigenvalues, for both Lapack and linalg.
#include "ndx/lapack.hpp"
#include "ops/linalg/factor.hpp"

namespace ndx {

using namespace dense;

namespace {

const NDArray* pointer_to(std::optional<Destination> array) { return array ? &**array : nullptr; }

/// How many singular vectors `vectors` holds along `axis`: 0 if it is absent, else k or `order`.
Index vector_count(const Request& request, std::string_view name,
                   std::optional<Destination> vectors, int axis, Index k, Index order) {
  if (!vectors) return 0;
  Shape shape{order, order};
  if ((*vectors)->shape() != shape) shape[axis] = k;
  as_output(request, name, *vectors, shape, request.dtype);
  return shape[axis];
}

void singular_values_into(Routine routine, Backend backend, const NDArray& a_array,
                          Destination& s_array, std::optional<Destination> u,
                          std::optional<Destination> vt) {
  const Request request = request_for(abi::name_of(routine), backend, {&a_array});
  const Matrix a = as_matrix(request, "a", a_array);
  const Index k = std::min(a.rows, a.columns);
  const Matrix s = as_output(request, "s", s_array, {k}, real_dtype(a.dtype));
  const Index u_columns = vector_count(request, "u", u, 1, k, a.rows);
  const Index vt_rows = vector_count(request, "vt", vt, 0, k, a.columns);
  require_apart(request, {&*s_array, pointer_to(u), pointer_to(vt)});
  const SvdFactors factors(request, routine, a.rows, a.columns, u_columns, vt_rows);
  factors.factor(a);
  copy(factors.s(), s);
  if (u) copy(factors.u(), matrix_of(*u));
  if (vt) copy(factors.vt(), matrix_of(*vt));
}

/// The symmetric and the generalised symmetric problem.
class HermitianSolver {
public:
  HermitianSolver(const Call& call, Index n, Uplo uplo, abi::EigenJob job)
      : call_(call),
        uplo_(uplo),
        job_(job),
        work_(call, n, n),
        values_(call.operation, real_dtype(call.dtype), n) {}

  void solve(const Matrix& a, Position position = {}) const {
    if (a.empty()) return;
    work_.load(call_, "a", a, part_of(uplo_), position);
    const abi::Int info = call_(
        abi::Syevd<>{job_, to_abi(uplo_), a.rows, work_.data, work_.column_stride, values_.data});
    require_converged(call_, info, position);
  }

  void solve(const Matrix& a, const Matrix& b, EigenProblem problem) const {
    if (a.empty()) return;
    const Workpiece metric(call_, b.rows, b.rows);
    work_.load(call_, "a", a, part_of(uplo_));
    metric.load(call_, "b", b, part_of(uplo_));
    const abi::Int info =
        call_(abi::Sygvd<>{static_cast<Index>(problem) + 1, job_, to_abi(uplo_), a.rows, work_.data,
                           work_.column_stride, metric.data, metric.column_stride, values_.data});
    if (info > a.rows) fail_indefinite(call_, "b", info - a.rows);
    require_converged(call_, info);
    if (!all_finite(values_)) fail_overflow(call_);
  }

  void store(const Matrix& values, const Matrix& vectors) const {
    copy(values_, values);
    if (job_ == abi::EigenJob::vectors) copy(work_, vectors);
  }

private:
  Call call_;
  Uplo uplo_;
  abi::EigenJob job_;
  Workpiece work_;
  OwnedMatrix values_;
};

void hermitian_into(const Call& call, Destination& a_array, const NDArray* b_array,
                    Destination& w_array, Uplo uplo, EigenJob job, EigenProblem problem) {
  const Matrix a = as_square(call, "a", a_array);
  const Matrix w = as_output(call, "w", w_array, {a.rows}, real_dtype(a.dtype));
  const bool with_vectors = job == EigenJob::vectors;
  if (with_vectors) {
    require_writable(call.operation, a_array);
    require_apart(call, {&*a_array, &*w_array});
  }
  const HermitianSolver solver(call, a.rows, uplo,
                               with_vectors ? abi::EigenJob::vectors : abi::EigenJob::values);
  if (b_array != nullptr) {
    solver.solve(a, with_shape(call, "b", *b_array, a_array->shape()), problem);
  } else {
    solver.solve(a);
  }
  solver.store(w, a);
}

class GeneralSolver {
public:
  GeneralSolver(const Request& request, Index n, bool with_left, bool with_right)
      : call_(request, Routine::geev),
        work_(call_, n, n),
        values(request.operation, complex_dtype(request.dtype), n),
        left(request.operation, values.dtype, n, with_left ? n : 0),
        right(request.operation, values.dtype, n, with_right ? n : 0) {}

  void solve(const Matrix& a, Position position = {}) const {
    if (a.empty()) return;
    work_.load(call_, "a", a, Part::whole, position);
    const abi::Int info = call_(abi::Geev<>{
        a.rows, work_.data, work_.column_stride, values.data, left.empty() ? nullptr : left.data,
        left.column_stride, right.empty() ? nullptr : right.data, right.column_stride});
    require_converged(call_, info, position);
  }

private:
  Call call_;
  Workpiece work_;

public:
  OwnedMatrix values, left, right;
};

linalg::Eig general_eigen(std::string_view operation, const NDArray& a, bool with_vectors) {
  const Problem p(operation, a, Problem::Kind::square);
  const DType dtype = complex_dtype(p.dtype);
  linalg::Eig result{p.result({p.n}, dtype), p.result({p.n, with_vectors ? p.n : 0}, dtype)};
  const Stack input = p.stack(p.a);
  const Stack values = p.stack(result.values, 1);
  const Stack vectors = p.stack(result.vectors);
  p.for_each_range([&](Index begin, Index end) {
    const GeneralSolver solver(p, p.n, false, with_vectors);
    for (Index i = begin; i < end; ++i) {
      solver.solve(input[i], p.position(i));
      copy(solver.values, values[i]);
      copy(solver.right, vectors[i]);
    }
  });
  return result;
}

}  // namespace

void Lapack::gesvd(const NDArray& a, Destination s, std::optional<Destination> u,
                   std::optional<Destination> vt) const {
  singular_values_into(Routine::gesvd, backend_, a, s, u, vt);
}

void Lapack::gesdd(const NDArray& a, Destination s, std::optional<Destination> u,
                   std::optional<Destination> vt) const {
  singular_values_into(Routine::gesdd, backend_, a, s, u, vt);
}

void Lapack::syev(Destination a, Destination w, Uplo uplo, EigenJob job) const {
  const Call call(request_for("syev", backend_, {&*a}), Routine::syevd, Routine::heevd);
  hermitian_into(call, a, nullptr, w, uplo, job, {});
}

void Lapack::sygv(Destination a, const NDArray& b, Destination w, Uplo uplo, EigenJob job,
                  EigenProblem problem) const {
  const Call call(request_for("sygv", backend_, {&*a, &b}), Routine::sygvd, Routine::hegvd);
  hermitian_into(call, a, &b, w, uplo, job, problem);
}

void Lapack::geev(const NDArray& a, Destination w, std::optional<Destination> left,
                  std::optional<Destination> right) const {
  const Request request = request_for("geev", backend_, {&a});
  const Matrix m = as_square(request, "a", a);
  const DType dtype = complex_dtype(m.dtype);
  const Matrix values = as_output(request, "w", w, {m.rows}, dtype);
  if (left) as_output(request, "left", *left, a.shape(), dtype);
  if (right) as_output(request, "right", *right, a.shape(), dtype);
  require_apart(request, {&*w, pointer_to(left), pointer_to(right)});
  const GeneralSolver solver(request, m.rows, left.has_value(), right.has_value());
  solver.solve(m);
  copy(solver.values, values);
  if (left) copy(solver.left, matrix_of(*left));
  if (right) copy(solver.right, matrix_of(*right));
}

linalg::Svd dense::svd(const Problem& p, abi::SvdJob job) {
  const Index thin = job == abi::SvdJob::none ? 0 : p.k;
  const Index u_columns = job == abi::SvdJob::full ? p.m : thin;
  const Index vt_rows = job == abi::SvdJob::full ? p.n : thin;
  linalg::Svd result{p.result({p.m, u_columns}), p.result({p.k}, real_dtype(p.dtype)),
                     p.result({vt_rows, p.n})};
  const Stack input = p.stack(p.a);
  const Stack u = p.stack(result.u);
  const Stack s = p.stack(result.s, 1);
  const Stack vt = p.stack(result.vt);
  p.for_each_range([&](Index begin, Index end) {
    const SvdFactors factors(p, Routine::gesdd, p.m, p.n, u_columns, vt_rows);
    for (Index i = begin; i < end; ++i) {
      factors.factor(input[i], p.position(i));
      copy(factors.u(), u[i]);
      copy(factors.s(), s[i]);
      copy(factors.vt(), vt[i]);
    }
  });
  if (!p.has_drifted(result.s, 1)) return result;
  const linalg::Svd wide = svd(p.widened(), job);
  return {converted(wide.u, p.dtype), converted(wide.s, result.s.dtype()),
          converted(wide.vt, p.dtype)};
}

linalg::Eigh dense::eigh(const Problem& p, Uplo uplo, abi::EigenJob job) {
  linalg::Eigh result{p.result({p.n}, real_dtype(p.dtype)),
                      p.result({p.n, job == abi::EigenJob::vectors ? p.n : 0})};
  const Stack input = p.stack(p.a);
  const Stack values = p.stack(result.values, 1);
  const Stack vectors = p.stack(result.vectors);
  p.for_each_range([&](Index begin, Index end) {
    const HermitianSolver solver(Call(p, Routine::syevd, Routine::heevd), p.n, uplo, job);
    for (Index i = begin; i < end; ++i) {
      solver.solve(input[i], p.position(i));
      solver.store(values[i], vectors[i]);
    }
  });
  return result;
}

linalg::Svd linalg::svd(const NDArray& a, SvdOptions options) {
  return dense::svd(Problem("svd", a, Problem::Kind::any),
                    options.full_matrices ? abi::SvdJob::full : abi::SvdJob::thin);
}

NDArray linalg::svdvals(const NDArray& a) {
  return dense::svd(Problem("svdvals", a, Problem::Kind::any), abi::SvdJob::none).s;
}

linalg::Eigh linalg::eigh(const NDArray& a, Uplo uplo) {
  return dense::eigh(Problem("eigh", a, Problem::Kind::square), uplo, abi::EigenJob::vectors);
}

NDArray linalg::eigvalsh(const NDArray& a, Uplo uplo) {
  return dense::eigh(Problem("eigvalsh", a, Problem::Kind::square), uplo, abi::EigenJob::values)
      .values;
}

linalg::Eig linalg::eig(const NDArray& a) { return general_eigen("eig", a, true); }

NDArray linalg::eigvals(const NDArray& a) { return general_eigen("eigvals", a, false).values; }

}  // namespace ndx
