#include "generic/probe.hpp"

#include <array>
#include <stdexcept>
#include <vector>

#include "fortran/library.hpp"

namespace ndx::fortran {
namespace {

using Complex = std::complex<double>;
constexpr Int one = 1;

void expect(bool is_right, const std::string& function) {
  if (is_right) return;
  throw std::runtime_error("the library's " + function +
                           " gets a known answer wrong; it is faulty, or does not follow "
                           "gfortran's or Intel's calling convention; use another build of it");
}

bool blas_is_wide(Symbol ddot) {
  // As 32 bits this length is 1. As 64 it is negative, which means an empty vector.
  const Int n = 1 - (Int{1} << 32);
  const double x = 2, y = 3;
  const auto product = invoke<double>(ddot, n, &x, one, &y, one);
  expect(product == 6 || product == 0, "ddot");
  return product == 0;
}

bool lapack_is_wide(Symbol ilaver) {
  Int major = -1, minor = -1, patch = -1;  // a narrow library leaves the upper halves set
  invoke(ilaver, &major, &minor, &patch);
  return major >= 0;
}

bool returns_by_pointer(Symbol zdotu) {
  // Read as (n, x, incx, y, incy) or as (result, n, x, incx, y, incy), this is an empty product.
  // Only the second reading writes to the first argument.
  alignas(16) Int first[2] = {0, 1};
  const Int zeros[2] = {0, 0};
  const Int ones[2] = {1, 1};
  invoke<Complex>(zdotu, &first[0], &zeros[0], &ones[0], &ones[0], &ones[0], &ones[0]);
  return first[1] != 1;
}

template <class T>
void check_dot(const Vendor& vendor, const std::string& name, std::array<T, 2> x, T square) {
  const Symbol dot = vendor.find(name);
  if (dot == nullptr) return;
  T result{};
  if (abi::is_complex<T> && vendor.conventions().complex_by_pointer) {
    invoke(dot, &result, Int{2}, x.data(), one, x.data(), one);
  } else {
    result = invoke<T>(dot, Int{2}, x.data(), one, x.data(), one);
  }
  expect(result == square, name);
}

}  // namespace

Decoration find_decoration(const SharedLibrary& library, const std::optional<std::string>& prefix,
                           const std::optional<std::string>& suffix) {
  using Texts = std::vector<std::string>;
  std::string tried;
  for (const std::string& before : prefix ? Texts{*prefix} : Texts{"", "scipy_"}) {
    for (const std::string& after :
         suffix ? Texts{*suffix} : Texts{"_", "_64_", "64_", "_64", "__", ""}) {
      Decoration decoration{before, after};
      if (library.find(decoration("ddot")) != nullptr) return decoration;
      tried += (tried.empty() ? "" : ", ") + decoration("ddot");
    }
  }
  throw std::runtime_error(library.path() +
                           " is not a Fortran BLAS, nor linked to one: it has none of " + tried +
                           R"(; correct the path, or set "symbol_prefix" and "symbol_suffix")");
}

Conventions find_conventions(const Vendor& vendor) {
  const bool wide = blas_is_wide(vendor.find("ddot"));
  if (const Symbol ilaver = vendor.find("ilaver"); ilaver && lapack_is_wide(ilaver) != wide) {
    throw std::runtime_error("one of " + file_holding(vendor.find("ddot")) + " and " +
                             file_holding(ilaver) +
                             " has 32-bit integers and the other 64-bit; use a matching pair");
  }
  const Symbol zdotu = vendor.find("zdotu");
  const Symbol complex_dot = zdotu != nullptr ? zdotu : vendor.find("zdotc");
  return {wide, complex_dot != nullptr && returns_by_pointer(complex_dot)};
}

void check_known_answers(const Vendor& vendor) {
  check_dot<float>(vendor, "sdot", {3, 4}, 25);
  check_dot<double>(vendor, "ddot", {3, 4}, 25);
  check_dot<std::complex<float>>(vendor, "cdotu", {{{1, 2}, {3, 0}}}, {6, 4});
  check_dot<Complex>(vendor, "zdotu", {{{1, 2}, {3, 0}}}, {6, 4});

  using Matrix = std::array<double, 4>;
  const Int n = 2;
  if (const Symbol dgemm = vendor.find("dgemm")) {
    const Matrix a = {1, 3, 2, 4}, b = {5, 7, 6, 8};
    Matrix c = {};
    invoke(dgemm, abi::Transpose::none, abi::Transpose::none, n, n, n, 1.0, a.data(), n, b.data(),
           n, 0.0, c.data(), n);
    expect(c == Matrix{19, 43, 22, 50}, "dgemm");
  }
  if (const Symbol dgetrf = vendor.find("dgetrf")) {
    Matrix a = {1, 2, 3, 4};
    Int pivots[2] = {}, info = 0;
    invoke(dgetrf, n, n, a.data(), n, &pivots[0], &info);
    // Both pivots are 2: in one Int if they are narrow, or in two.
    const bool is_wide = vendor.conventions().wide_integers;
    expect(
        info == 0 && a == Matrix{2, 0.5, 4, 1} && pivots[0] == (is_wide ? 2 : 2 + (Int{2} << 32)),
        "dgetrf");
  }
}

}  // namespace ndx::fortran
