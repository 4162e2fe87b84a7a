// How the reference BLAS reports an illegal argument. A program may define any of these itself.
#pragma once

#include "ndx/export.hpp"

extern "C" {
/// While netlib's routine serves a call of CBLAS: that it does, and whether that call is by rows.
NDX_API extern int CBLAS_CallFromC, RowMajorStrg;
/// Prints the message, and exits.
NDX_API void cblas_xerbla(int position, const char* routine, const char* format, ...);
}
