#include "ops/linalg/checks.hpp"

#include "base/shapes.hpp"

namespace ndx::dense {
namespace {

[[noreturn]] void fail_not_finite(const Request& request, std::string_view name,
                                  Position position) {
  fail<LinAlgError>(request.operation, position.of(name),
                    " holds a NaN or an infinity; find it with isfinite, and replace it");
}

}  // namespace

Request request_for(std::string_view operation, Backend backend,
                    std::initializer_list<const NDArray*> arrays) {
  const DType dtype = (*arrays.begin())->dtype();
  for (const NDArray* array : arrays) {
    if (array->dtype() < DType::float32) {
      fail<DTypeError>(operation, "an array is ", array->dtype(),
                       "; convert it with astype to float32, float64, complex64 or complex128");
    }
    if (array->dtype() != dtype) {
      fail<DTypeError>(operation, "the arrays mix ", dtype, " and ", array->dtype(),
                       "; convert them to one dtype with astype");
    }
  }
  return {operation, backend, dtype};
}

void require_real(const Request& request, std::string_view instead) {
  if (is_complex(request.dtype)) {
    fail<DTypeError>(request.operation, "it takes real arrays, not ", request.dtype, "; use ",
                     instead);
  }
}

Coefficient coefficient(const Request& request, std::string_view name, const Scalar& number) {
  const auto value = number.item<Coefficient>();
  if (value.imag() != 0 && !is_complex(request.dtype)) {
    fail<DTypeError>(request.operation, name, " is ", number, " but the dtype is ", request.dtype,
                     "; use a real number or a complex dtype");
  }
  return value;
}

Matrix as_vector(const Request& request, std::string_view name, const NDArray& array) {
  if (array.rank() != 1) {
    fail<ShapeError>(request.operation, name, " has shape ", array.shape(),
                     "; give a vector, of rank 1");
  }
  return matrix_of(array);
}

Matrix as_matrix(const Request& request, std::string_view name, const NDArray& array) {
  if (array.rank() != 2) {
    fail<ShapeError>(request.operation, name, " has shape ", array.shape(),
                     "; give a matrix, of rank 2");
  }
  return matrix_of(array);
}

Matrix as_square(const Request& request, std::string_view name, const NDArray& array) {
  const Matrix m = as_matrix(request, name, array);
  if (m.rows != m.columns) {
    fail<ShapeError>(request.operation, name, " has shape ", array.shape(),
                     "; give a square matrix");
  }
  return m;
}

Matrix as_right_side(const Request& request, std::string_view name, const NDArray& array,
                     Index rows) {
  if (array.rank() < 1 || array.rank() > 2 || array.shape()[0] != rows) {
    fail<ShapeError>(request.operation, name, " has shape ", array.shape(), "; give a vector of ",
                     rows, " or a matrix of that many rows");
  }
  return matrix_of(array);
}

Matrix with_shape(const Request& request, std::string_view name, const NDArray& array,
                  const Shape& shape) {
  if (array.shape() != shape) {
    fail<ShapeError>(request.operation, name, " has shape ", array.shape(),
                     "; to fit the other arguments it needs ", shape);
  }
  return matrix_of(array);
}

Matrix as_output(const Request& request, std::string_view name, Destination& array,
                 const Shape& shape, DType dtype) {
  if (array->dtype() != dtype) {
    fail<DTypeError>(request.operation, name, " is ", array->dtype(), "; for a matrix of ",
                     request.dtype, " make it ", dtype);
  }
  require_writable(request.operation, array);
  return with_shape(request, name, array, shape);
}

void require_apart(const Request& request, std::initializer_list<const NDArray*> outputs) {
  for (const auto* first = outputs.begin(); first != outputs.end(); ++first) {
    for (const auto* second = first + 1; second != outputs.end(); ++second) {
      if (*first != nullptr && *second != nullptr && overlap(**first, **second)) {
        fail<ValueError>(request.operation, "two arrays that it writes, of shapes ",
                         (*first)->shape(), " and ", (*second)->shape(),
                         ", overlap; give separate ones");
      }
    }
  }
}

std::string Position::of(std::string_view name) const {
  if (batch == nullptr || batch->empty()) return std::string(name);
  std::string indices;
  Index rest = index;
  for (int axis = rank_of(*batch) - 1; axis >= 0; --axis) {
    indices.insert(0, text(axis > 0 ? ", " : "", rest % (*batch)[axis]));
    rest /= (*batch)[axis];
  }
  return text(name, '(', indices, ')');
}

void require_finite(const Request& request, std::string_view name, const Matrix& m, Part part,
                    Position position) {
  if (!all_finite(m, part)) fail_not_finite(request, name, position);
}

void copy_requiring_finite(const Request& request, std::string_view name, const Matrix& from,
                           const Matrix& to, Part part, Position position, Rest rest) {
  if (!copy_finite(from, to, part, rest)) fail_not_finite(request, name, position);
}

void require_regular(const Request& request, std::string_view name, const Matrix& m,
                     Position position) {
  if (const Index zero = find_zero_on_diagonal(m); zero >= 0) {
    fail<LinAlgError>(request.operation, position.of(name), " is singular, as pivot ", zero,
                      " is 0; linalg::lstsq and linalg::pinv take singular matrices");
  }
}

void fail_indefinite(const Request& request, std::string_view name, Index minor,
                     Position position) {
  fail<LinAlgError>(request.operation, position.of(name),
                    " is not positive definite, as its leading minor of order ", minor,
                    " is not positive; check its eigenvalues with linalg::eigvalsh");
}

void require_definite(const Request& request, abi::Int info, const Matrix& factor,
                      Position position) {
  const Index minor = info != 0 ? info : find_non_finite_on_diagonal(factor) + 1;
  if (minor != 0) fail_indefinite(request, "a", minor, position);
}

void fail_overflow(const Request& request, Position position) {
  fail<LinAlgError>(request.operation, "factoring ", position.of("a"), " left the range of ",
                    request.dtype, "; scale the matrix towards 1");
}

void require_converged(const Request& request, abi::Int info, Position position) {
  if (info != 0) {
    fail<LinAlgError>(request.operation, "the iteration on ", position.of("a"),
                      " did not converge (LAPACK's info is ", info, " on backend ",
                      request.backend.name(), "); rescale the matrix, or try another backend");
  }
}

}  // namespace ndx::dense
