// Matrices to test with. Each takes quadratic time to make.
#pragma once

#include "tool/conformance/case.hpp"

namespace ndx::conformance {

/// Of Data::random, integers, huge or tiny.
Matrix random_matrix(Case&, Int rows, Int columns = 1, Data = Data::random);
/// What Data::huge and Data::tiny multiply a matrix by; otherwise 1.
Wide scale_of(const Case&, Data);

/// Either triangle of it, with or without the diagonal, is well conditioned. With
/// Data::ill_conditioned, the condition number nears 1 / sqrt(epsilon).
Matrix triangular_matrix(Case&, Int order, Data = Data::random);
/// Hermitian, and well or ill conditioned.
Matrix positive_definite_matrix(Case&, Int order, Data = Data::random);

/// In LAPACK's form: the vectors are a unit lower trapezoid.
Reflectors random_reflectors(Case&, Int order, Int count);
/// A dense unitary matrix that is cheap to multiply by.
Reflectors random_unitary(Case&, Int order);
/// U M V^H.
Matrix rotated(const Reflectors& u, const Matrix& middle, const Reflectors& v);

/// Singular values, descending. They fall from 1 to 0.1, or if ill conditioned to sqrt(epsilon). If
/// rank deficient, the first half are 1 and the others 0.
Matrix spectrum(const Case&, Int count, Data);

/// The shape that A has if op(A) is rows x columns.
inline std::array<Int, 2> stored_shape(Transpose op, Int rows, Int columns) {
  return op == Transpose::none ? std::array{rows, columns} : std::array{columns, rows};
}

/// An input A for which op(A) is rows x columns.
Operand& random_input(Case&, std::string_view name, Transpose op, Int rows, Int columns);

}  // namespace ndx::conformance
