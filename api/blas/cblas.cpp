// The CBLAS routines of libblas.so.3.
#include <boost/preprocessor/repetition/enum.hpp>

#include "by_rows.hpp"
#include "errors.hpp"

namespace ndx::drop_in {
namespace {

constexpr int by_rows = 101, by_columns = 102;

template <Routine id>
constexpr int layouts = abi::info_of(id).group == abi::Group::level1 ? 0 : 1;

template <char kind, class T>
using OfKind =
    std::conditional_t<kind == 'p' || (kind == 'x' && abi::is_complex<T>), void*,
                       std::conditional_t<kind == 'x' || kind == 'r', abi::Real<T>, std::int32_t>>;

template <Routine id, class T, int place>
using Parameter = OfKind<(place < layouts<id> ? 'i' : signature_of(id)[place - layouts<id>]), T>;

template <Routine id, class T>
using CblasResult = std::conditional_t<id == Routine::iamax, std::size_t, Result<id, T>>;

/// Fortran's letter for a value of one of CBLAS's enums, or 0.
constexpr char letter_of(char kind, int value) {
  const std::string_view letters = kind == 'T'   ? "NTC"
                                   : kind == 'U' ? "UL"
                                   : kind == 'D' ? "NU"
                                                 : "LR";
  const unsigned place = static_cast<unsigned>(value) - (kind == 'T'   ? 111
                                                         : kind == 'U' ? 121
                                                         : kind == 'D' ? 131
                                                                       : 141);
  return place < letters.size() ? letters[place] : '\0';
}

template <class Value>
void* address_of(Value& value) {
  if constexpr (std::is_pointer_v<Value>) {
    return value;
  } else {
    return &value;
  }
}

template <Routine id, class T, class Netlib, class... Values>
requires(layouts<id> == 0) CblasResult<id, T> cblas(const char*, Netlib* netlib, Values... values) {
  const Addresses<id> given{address_of(values)...};
  const auto otherwise = [&] { return call_netlib(netlib, given); };
  if constexpr (id == Routine::iamax) {
    return std::max(run<id, T>(given, otherwise) - 1, 0);
  } else {
    return run<id, T>(given, otherwise);
  }
}

template <Routine id, class T, class Netlib, class... Values>
requires(layouts<id> == 1) void cblas(const char* name, Netlib* netlib, int layout,
                                      Values... values) {
  constexpr std::string_view signature = signature_of(id);
  const auto refuse = [&](int position, int value) {
    RowMajorStrg = 0;
    cblas_xerbla(position, name, "%d is no value of its enum\n", value);
  };
  if (layout != by_rows && layout != by_columns) return refuse(1, layout);
  Addresses<id> given{address_of(values)...};
  char letters[4] = {};
  for (int k = 0; signature[k] != 'i'; ++k) {
    const int value = *static_cast<std::int32_t*>(given[k]);
    if ((letters[k] = letter_of(signature[k], value)) == '\0') return refuse(k + 2, value);
    given[k] = &letters[k];
  }
  const auto otherwise = [&] {
    CBLAS_CallFromC = 1, RowMajorStrg = layout == by_rows;
    call_netlib(netlib, given);
    CBLAS_CallFromC = RowMajorStrg = 0;
  };
  if (layout == by_columns) return run<id, T>(given, otherwise);
  const ByRows<id, T> rewritten(given);
  run<id, T>(given, otherwise);
}

}  // namespace

extern "C" {

#define NDX_PARAMETER(z, place, pair)                                                         \
  Parameter<Routine::BOOST_PP_TUPLE_ELEM(2, 0, pair), BOOST_PP_TUPLE_ELEM(2, 1, pair), place> \
      a##place
#define NDX_X(routine, T, name)                                                           \
  NDX_API CblasResult<Routine::routine, T> cblas_##name(                                  \
      BOOST_PP_ENUM(NDX_CBLAS_COUNT(routine), NDX_PARAMETER, (routine, T))) {             \
    return cblas<Routine::routine, T>("cblas_" #name, netlib_##name##_,                   \
                                      BOOST_PP_ENUM_PARAMS(NDX_CBLAS_COUNT(routine), a)); \
  }
NDX_BLAS_SYMBOLS(NDX_X)
#undef NDX_X

// Complex products are exported in this form alone.
#define NDX_X(name, T)                                                                         \
  NDX_API void cblas_##name##_sub(int n, void* x, int incx, void* y, int incy, void* result) { \
    *static_cast<InC<T>*>(result) = cblas_##name(n, x, incx, y, incy);                         \
  }
NDX_X(cdotu, complex64);
NDX_X(cdotc, complex64);
NDX_X(zdotu, complex128);
NDX_X(zdotc, complex128);
#undef NDX_X

NDX_API float cblas_scabs1(const float* z) { return std::abs(z[0]) + std::abs(z[1]); }
NDX_API double cblas_dcabs1(const double* z) { return std::abs(z[0]) + std::abs(z[1]); }
}

}  // namespace ndx::drop_in
