// Products, and the submodule linalg.
#include "ndx/linalg.hpp"

#include "functions/families.hpp"
#include "ndx/numeric.hpp"
#include "ndx/tensors.hpp"
#include "ndx/views.hpp"

namespace ndx::python {

NDX_CHOICE(Uplo, {"L", lower}, {"U", upper});
NDX_CHOICE(linalg::QrMode, {"reduced", reduced}, {"complete", complete}, {"r", r});

template <>
struct Parameter<linalg::NormOrder> {
  static std::string type() { return "float | typing.Literal['fro', 'nuc'] | None"; }
  static linalg::NormOrder read(nb::handle object, const Place& place) {
    if (object.is_none()) return {};
    if (nb::isinstance<nb::str>(object)) return Parameter<std::string>::read(object, place).c_str();
    return Parameter<double>::read(object, place);
  }
};

namespace {

using linalg::NormOrder;

void define_products(const Scope& m, const Scope& sub) {
  const auto define = [&](const char* name, const char* doc,
                          NDArray (*product)(In, In)) -> const Definition& {
    return m.def(text(name, "(x1, x2)"), doc, [product](In a, In b) { return product(a, b); });
  };
  as_method(
      define("dot", "Sums products over the last axis of x1 and the last but one of x2.", dot));
  define("inner", "Sums products over the last axis of each.", inner);
  define("vdot", "The sum of conj(x1) * x2 over all the elements.", vdot);
  define("kron", "The Kronecker product.", kron);
  define("bilinear_products", "For x1 of shape (k, n, n), the k values x2 @ x1[i] @ x2.",
         bilinear_products);
  sub.add(define("outer", "Every element of x1 times every element of x2.", outer));
  sub.add(m.def("matmul(x1, x2, out=None)", "x1 @ x2.", [](In a, In b, const Out& out) {
    return with_out(
        out, [&] { return matmul(a, b); }, [&](In target) { matmul(a, b, target); });
  }));
  sub.add(m.def("vecdot(x1, x2, axis=-1)", "The sum of conj(x1) * x2 along an axis.",
                [](In a, In b, int axis) { return vecdot(a, b, axis); }));
  sub.add(m.def("cross(x1, x2, axis=-1)", "The cross product of vectors of three elements.",
                [](In a, In b, int axis) { return cross(a, b, axis); }));
  sub.add(m.def("tensordot(x1, x2, axes=2)",
                "Sums products over so many axes, or over two lists of them.",
                [](In a, In b, const std::variant<int, std::pair<Axes, Axes>>& axes) {
                  if (axes.index() == 0) return tensordot(a, b, std::get<0>(axes));
                  return tensordot(a, b, std::get<1>(axes).first, std::get<1>(axes).second);
                }));
  m.slow(
      "_einsum(subscripts, operands)", "See einsum.",
      [](const std::string& subscripts, InList operands) { return einsum(subscripts, operands); });
  as_method(m.def("trace(x, offset=0, axis1=0, axis2=1, dtype=None)", "The sum along a diagonal.",
                  [](In x, Index offset, int a, int b, MaybeDType dtype) {
                    return dtype ? sum(diagonal(x, offset, a, b), -1, *dtype)
                                 : trace(x, offset, a, b);
                  }));
  sub.def("trace(x, offset=0, dtype=None)", "The sum along a diagonal of each matrix.",
          [](In x, Index offset, MaybeDType dtype) {
            return dtype ? sum(diagonal(x, offset, -2, -1), -1, *dtype) : linalg::trace(x, offset);
          });
  sub.quick("diagonal(x, offset=0)", "The view of a diagonal of each matrix.",
            [](In x, Index offset) { return diagonal(x, offset, -2, -1); });
  sub.quick("matrix_transpose(x)", "The view with the last two axes exchanged.",
            [](In x) { return matrix_transpose(x); });
}

linalg::RankOptions rank_options(const std::optional<Value>& rtol, MaybeReal tol, bool hermitian) {
  linalg::RankOptions options{.tol = tol, .hermitian = hermitian};
  if (rtol && rtol->array() != nullptr) options.rtols = *rtol->array();
  if (rtol && rtol->array() == nullptr) options.rtol = rtol->number().item<double>();
  return options;
}

void define_systems(const Scope& m) {
  using Rtol = const std::optional<Value>&;
  m.def("solve(x1, x2)", "The X for which x1 @ X is x2.",
        [](In a, In b) { return linalg::solve(a, b); });
  m.def("solve_triangular(a, b, lower=False, transpose=False, unit_diagonal=False)",
        "solve, for one triangle of a.", [](In a, In b, bool lower, bool transpose, bool is_unit) {
          return linalg::solve_triangular(a, b, lower ? Uplo::lower : Uplo::upper,
                                          transpose ? Transpose::transpose : Transpose::none,
                                          is_unit ? Diagonal::unit : Diagonal::non_unit);
        });
  m.def("_lstsq(a, b, rcond)", "See lstsq.", [](In a, In b, MaybeReal rcond) {
    const linalg::Lstsq found = linalg::lstsq(a, b, rcond);
    return std::tuple(found.x, found.rank, found.singular_values);
  });
  m.def("inv(x)", "The inverse.", [](In x) { return linalg::inv(x); });
  m.def("pinv(x, rcond=None, hermitian=False, rtol=None)",
        "The Moore-Penrose inverse. `rcond` is NumPy's name for `rtol`.",
        [](In x, Rtol rcond, bool hermitian, Rtol rtol) {
          if (rcond && rtol)
            fail<ValueError>("pinv", "both rcond and rtol are given; give one of them");
          return linalg::pinv(x, rank_options(rcond ? rcond : rtol, {}, hermitian));
        });
  m.def("matrix_rank(x, tol=None, hermitian=False, rtol=None)",
        "The number of singular values that are not 0.",
        [](In x, MaybeReal tol, bool hermitian, Rtol rtol) {
          return linalg::matrix_rank(x, rank_options(rtol, tol, hermitian));
        });
  m.def("det(x)", "The determinant.", [](In x) { return linalg::det(x); });
  m.def("slogdet(x)", "The determinant's sign, and the logarithm of its magnitude.", [](In x) {
    const linalg::Slogdet found = linalg::slogdet(x);
    return record<"SlogdetResult">(found.sign, found.logabsdet);
  });
  m.def("matrix_power(x, n)", "A square matrix to an integer power.",
        [](In x, Index n) { return linalg::matrix_power(x, n); });
}

void define_decompositions(const Scope& m) {
  m.def("lu(x)", "P, L and U, whose product is x.", [](In x) {
    const linalg::Lu found = linalg::lu(x);
    return record<"LUResult">(found.p, found.l, found.u);
  });
  m.def("_qr(x, mode)", "See qr.", [](In x, linalg::QrMode mode) {
    const linalg::Qr found = linalg::qr(x, mode);
    return record<"QRResult">(found.q, found.r);
  });
  m.def("cholesky(x, upper=False)", "The triangular factor of a positive definite matrix.",
        [](In x, bool upper) { return linalg::cholesky(x, upper ? Uplo::upper : Uplo::lower); });
  m.def("_svd(x, full_matrices)", "See svd.", [](In x, bool full_matrices) {
    const linalg::Svd found = linalg::svd(x, {full_matrices});
    return record<"SVDResult">(found.u, found.s, found.vt);
  });
  m.def("svdvals(x)", "The singular values, descending.", [](In x) { return linalg::svdvals(x); });
  m.def("eigh(x, UPLO='L')", "The eigenvalues, ascending, and eigenvectors of a Hermitian matrix.",
        [](In x, Uplo uplo) {
          const linalg::Eigh found = linalg::eigh(x, uplo);
          return record<"EigResult">(found.values, found.vectors);
        });
  m.def("eigvalsh(x, UPLO='L')", "The eigenvalues of a Hermitian matrix, ascending.",
        [](In x, Uplo uplo) { return linalg::eigvalsh(x, uplo); });
  m.def("eig(x)", "The complex eigenvalues and right eigenvectors.", [](In x) {
    const linalg::Eig found = linalg::eig(x);
    return record<"EigResult">(found.values, found.vectors);
  });
  m.def("eigvals(x)", "The complex eigenvalues.", [](In x) { return linalg::eigvals(x); });
}

void define_norms(const Scope& m) {
  m.def("norm(x, ord=None, axis=None, keepdims=False)",
        "A vector norm over one axis, or a matrix norm over two.",
        [](In x, NormOrder order, const Axes& axes, bool keepdims) {
          return linalg::norm(x, order, axes, {keepdims});
        });
  m.def("vector_norm(x, axis=None, keepdims=False, ord=2)",
        "A vector norm of the elements over any axes.",
        [](In x, const Axes& axes, bool keepdims, double order) {
          return linalg::vector_norm(x, axes, order, {keepdims});
        });
  m.def("matrix_norm(x, keepdims=False, ord='fro')", "A matrix norm over the last two axes.",
        [](In x, bool keepdims, NormOrder order) {
          return linalg::matrix_norm(x, order, {keepdims});
        });
  m.def("cond(x, p=None)", "The condition number in a matrix norm, by default 2.",
        [](In x, NormOrder order) { return linalg::cond(x, order); });
}

}  // namespace

void define_linalg(const Scope& m) {
  const Scope sub = m.submodule("_linalg", "The compiled part of ndx.linalg.");
  define_products(m, sub);
  define_systems(sub);
  define_decompositions(sub);
  define_norms(sub);
}

}  // namespace ndx::python
