// Interpolation, calculus on samples, polynomials and covariances.
#include "ndx/numeric.hpp"

#include "functions/families.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/statistics.hpp"

namespace ndx::python {
namespace {

void define_samples(const Scope& m) {
  m.def("interp(x, xp, fp, left=None, right=None, period=None)",
        "The piecewise linear function through (xp, fp), at x.",
        [](const Value& x, In xp, In fp, MaybeReal left, MaybeReal right, MaybeReal period) {
          return interp(x, xp, fp, {left, right, period});
        });
  m.def("_gradient(y, x, dx, axis, edge_order)", "See gradient.",
        [](In y, MaybeArray x, double dx, int axis, int edge_order) {
          return gradient(y, {x, dx, axis, edge_order});
        });
  m.def("trapezoid(y, x=None, dx=1.0, axis=-1)",
        "The integral along an axis, by the trapezoidal rule.",
        [](In y, MaybeArray x, double dx, int axis) {
          return trapezoid(y, {.x = x, .dx = dx, .axis = axis});
        });
  m.def("unwrap(p, discont=None, axis=-1, period=6.283185307179586)",
        "Adds whole periods to phases, so that they make no large jumps.",
        [](In p, MaybeReal discont, int axis, double period) {
          return unwrap(p, {discont, axis, period});
        });
  m.def("logspace(start, stop, num=50, endpoint=True, base=10.0)",
        "The base to the powers of linspace.",
        [](double start, double stop, Index count, bool endpoint, double base) {
          return endpoint ? logspace(start, stop, count, base)
                          : power(base, linspace(start, stop, count, DType::float64, false));
        });
  m.def("geomspace(start, stop, num=50)", "Values in a constant ratio.",
        [](double start, double stop, Index count) { return geomspace(start, stop, count); });
}

void define_polynomials(const Scope& m) {
  m.def("polyfit(x, y, deg, rcond=None, w=None)",
        "The coefficients of least squares, the highest power's first.",
        [](In x, In y, int degree, MaybeReal rcond, MaybeArray w) {
          return polyfit(x, y, degree, {w, rcond});
        });
  m.def("polyval(p, x)", "The polynomial with those coefficients, at x.",
        [](In p, const Value& x) { return polyval(p, x); });
  m.def("vander(x, N=None)", "The matrix of a vector's falling powers.",
        [](In x, std::optional<Index> columns) { return vander(x, columns.value_or(x.size())); });
}

}  // namespace

void define_numeric(const Scope& m) {
  define_samples(m);
  define_polynomials(m);
  const auto define = [&](const char* name, const char* doc, NDArray (*function)(In)) {
    m.def(text(name, "(x)"), doc, [function](In x) { return function(x); });
  };
  define("polyder", "The coefficients of a polynomial's derivative.", polyder);
  define("polyint", "Those of its integral that is 0 at 0.", polyint);
  define("roots", "Its roots, which are complex.", roots);
  define("deg2rad", "From degrees to radians.", deg2rad);
  define("rad2deg", "From radians to degrees.", rad2deg);
  define("sinc", "sin(pi x) / (pi x), and 1 at 0.", sinc);
  m.def("heaviside(x1, x2)", "0 below 0, x2 there, and 1 above.",
        [](In x, const Value& at_zero) { return heaviside(x, at_zero); });
  m.def("cov(x, y=None, rowvar=True, bias=False, ddof=None)", "The covariance matrix.",
        [](In x, MaybeArray y, bool rowvar, bool bias, std::optional<int> ddof) {
          return cov(x, {y, rowvar, ddof.value_or(bias ? 0 : 1)});
        });
  m.def("corrcoef(x, y=None, rowvar=True)", "Pearson's correlation coefficients.",
        [](In x, MaybeArray y, bool rowvar) {
          return corrcoef(x, {y, rowvar});
        });
}

}  // namespace ndx::python
