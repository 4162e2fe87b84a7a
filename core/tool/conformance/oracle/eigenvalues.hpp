// Eigenvalues that are known beforehand, and the checks of those that a backend finds.
#pragma once

#include "tool/conformance/case.hpp"
#include "tool/conformance/oracle/oracle.hpp"

namespace ndx::conformance {

/// Real eigenvalues of both signs.
Matrix signed_spectrum(Case&, Int n, Data);
/// A normal matrix with these eigenvalues. If it is to be real, some of them become conjugate
/// pairs, each a block of order 2.
Matrix normal_form(Case&, Matrix& values);

Matrix ascending(Matrix values);
void expect_ascending(const Matrix& w);
/// Pairs each known eigenvalue with the nearest computed one that is still free.
void expect_same_set(Case&, const Matrix& computed, const Matrix& known, Wide bound);
/// Requires M X = X W, and columns of norm 1.
void expect_eigenvectors(Case&, const char* what, const Factor& m, const Matrix& x, const Factor& w,
                         Tolerance);

}  // namespace ndx::conformance
