// Batches of matrices, for the primitives of linear algebra. Their results are not unique to the
// bit, so the oracle judges each matrix and the core is not asked.
#pragma once

#include "ndx/abi/primitives/linalg.hpp"
#include "tool/conformance/oracle/oracle.hpp"
#include "tool/conformance/oracle/samples.hpp"
#include "tool/conformance/primitives/proof.hpp"

namespace ndx::conformance {

/// For the four dtypes of LAPACK. The cases take their sizes from Case::sizes.
Plan lapack_plan(DType, void (*run)(Case&), int variants);

class Batch {
public:
  explicit Batch(Case&);

  Int count() const { return count_of(shape); }
  /// Of matrices that `make` gives in turn. With `may_broadcast` it may have fewer.
  Sample input(std::string name, Int rows, Int columns, FunctionRef<Matrix()> make,
               bool may_broadcast = false) const;
  /// With those axes after the batch's.
  Sample output(std::string name, DType, const Sizes& own) const;

  /// What belongs to item k of the batch.
  /// \{
  Matrix matrix(const Sample&, Int k) const;
  Matrix vector(const Sample&, Int k) const;
  /// \}

  /// Puts NaN or an infinity among the form's elements of an input, if there are any.
  void expect_finite_only(Problem, std::size_t input, const Form& = {}) const;

  Sizes shape;

private:
  Case& case_;
};

/// Sets an element of the last matrix.
void set_last(Sample&, Int row, Int column, const Value&);

/// With NaN wherever the form does not read, and junk in what it ignores of a Hermitian diagonal.
Matrix with_junk(const Case&, Matrix, const Form&);

/// With those singular values.
Matrix with_spectrum(Case&, const Matrix& values, Int rows, Int columns);

/// Fails the case unless the matrix has exactly the zeros and ones of the form.
void expect_form(std::string_view name, const Matrix&, const Form&);

}  // namespace ndx::conformance
