// The Fortran routines of libblas.so.3.
#include "serving.hpp"

namespace ndx::drop_in {
extern "C" {

#define NDX_X(routine, T, name)                                                                   \
  NDX_API Result<Routine::routine, T> name##_(                                                    \
      BOOST_PP_ENUM_PARAMS(NDX_FORTRAN_COUNT(routine), void* a)) {                                \
    const Addresses<Routine::routine> given{BOOST_PP_ENUM_PARAMS(NDX_FORTRAN_COUNT(routine), a)}; \
    return run<Routine::routine, T>(given, [&] { return call_netlib(netlib_##name##_, given); }); \
  }
NDX_BLAS_SYMBOLS(NDX_X)
#undef NDX_X

/// By this the generic backend knows not to load the library, whose calls would come back to it.
NDX_API void ndx_drop_in() {}
}
}  // namespace ndx::drop_in
