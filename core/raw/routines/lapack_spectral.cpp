// The members of Lapack for singular values and eigenvalues.
#include "cpu/linalg/eigen.hpp"
#include "ndx/lapack.hpp"
#include "raw/routines/arguments.hpp"

namespace ndx {

using namespace dense;

namespace {

const NDArray* pointer_to(std::optional<Destination> array) { return array ? &**array : nullptr; }

/// How many singular vectors `vectors` holds along `axis`: 0 if it is absent, else k or `order`.
Index vector_count(const Context& context, std::string_view name,
                   std::optional<Destination> vectors, int axis, Index k, Index order) {
  if (!vectors) return 0;
  Shape shape{order, order};
  if ((*vectors)->shape() != shape) shape[axis] = k;
  as_output(context, name, *vectors, shape, context.dtype);
  return shape[axis];
}

void singular_values_into(Routine routine, Backend backend, const NDArray& a_array,
                          Destination& s_array, std::optional<Destination> u,
                          std::optional<Destination> vt) {
  const Context context = context_for(abi::name_of(routine), backend, {&a_array});
  const Matrix a = as_matrix(context, "a", a_array);
  const Index k = std::min(a.rows, a.columns);
  const Matrix s = as_output(context, "s", s_array, {k}, real_dtype(a.dtype));
  const Index u_columns = vector_count(context, "u", u, 1, k, a.rows);
  const Index vt_rows = vector_count(context, "vt", vt, 0, k, a.columns);
  require_apart(context, {&*s_array, pointer_to(u), pointer_to(vt)});
  const SvdFactors factors(context, routine, a.rows, a.columns, u_columns, vt_rows);
  factors.factor(a);
  copy(factors.s(), s);
  if (u) copy(factors.u(), host_matrix(context, *u));
  if (vt) copy(factors.vt(), host_matrix(context, *vt));
}

Index itype_of(EigenProblem problem) {
  return problem == EigenProblem::ax_wbx ? 1 : problem == EigenProblem::abx_wx ? 2 : 3;
}

void hermitian_into(const Call& call, Destination& a_array, const NDArray* b_array,
                    Destination& w_array, Uplo uplo, EigenJob job, EigenProblem problem) {
  const Matrix a = as_square(call, "a", a_array);
  const Matrix w = as_output(call, "w", w_array, {a.rows}, real_dtype(a.dtype));
  const bool with_vectors = job == EigenJob::vectors;
  if (with_vectors) {
    require_target(call.operation, a_array);
    require_apart(call, {&*a_array, &*w_array});
  }
  const HermitianSolver solver(call, a.rows, uplo,
                               with_vectors ? abi::EigenJob::vectors : abi::EigenJob::values);
  if (b_array != nullptr) {
    solver.solve(a, with_shape(call, "b", *b_array, a_array->shape()), itype_of(problem));
  } else {
    solver.solve(a);
  }
  copy(solver.values(), w);
  if (with_vectors) copy(solver.vectors(), a);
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
  const Call call(context_for("syev", backend_, {&*a}), Routine::syevd, Routine::heevd);
  hermitian_into(call, a, nullptr, w, uplo, job, {});
}

void Lapack::sygv(Destination a, const NDArray& b, Destination w, Uplo uplo, EigenJob job,
                  EigenProblem problem) const {
  const Call call(context_for("sygv", backend_, {&*a, &b}), Routine::sygvd, Routine::hegvd);
  hermitian_into(call, a, &b, w, uplo, job, problem);
}

void Lapack::geev(const NDArray& a, Destination w, std::optional<Destination> left,
                  std::optional<Destination> right) const {
  const Context context = context_for("geev", backend_, {&a});
  const Matrix m = as_square(context, "a", a);
  const DType dtype = complex_dtype(m.dtype);
  const Matrix values = as_output(context, "w", w, {m.rows}, dtype);
  if (left) as_output(context, "left", *left, a.shape(), dtype);
  if (right) as_output(context, "right", *right, a.shape(), dtype);
  require_apart(context, {&*w, pointer_to(left), pointer_to(right)});
  const GeneralSolver solver(context, m.rows, left.has_value(), right.has_value());
  solver.solve(m);
  copy(solver.values, values);
  if (left) copy(solver.left, host_matrix(context, *left));
  if (right) copy(solver.right, host_matrix(context, *right));
}

}  // namespace ndx
