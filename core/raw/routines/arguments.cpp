#include "raw/routines/arguments.hpp"

namespace ndx::dense {

Context context_for(std::string_view operation, Backend backend,
                    std::initializer_list<const NDArray*> arrays) {
  const DType dtype = (*arrays.begin())->dtype();
  for (const NDArray* array : arrays) {
    touch(operation, *array, Use::read);
    if (!is_routine_dtype(array->dtype())) {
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

void require_real(const Context& context, std::string_view instead) {
  if (is_complex(context.dtype)) {
    fail<DTypeError>(context.operation, "it takes real arrays, not ", context.dtype, "; use ",
                     instead);
  }
}

Coefficient coefficient(const Context& context, std::string_view name, const Scalar& number) {
  const auto value = number.item<Coefficient>();
  if (value.imag() != 0 && !is_complex(context.dtype)) {
    fail<DTypeError>(context.operation, name, " is ", number, " but the dtype is ", context.dtype,
                     "; use a real number or a complex dtype");
  }
  return value;
}

Matrix as_vector(const Context& context, std::string_view name, const NDArray& array) {
  if (array.rank() != 1) {
    fail<ShapeError>(context.operation, name, " has shape ", array.shape(),
                     "; give a vector, of rank 1");
  }
  return host_matrix(context, array);
}

Matrix as_matrix(const Context& context, std::string_view name, const NDArray& array) {
  if (array.rank() != 2) {
    fail<ShapeError>(context.operation, name, " has shape ", array.shape(),
                     "; give a matrix, of rank 2");
  }
  return host_matrix(context, array);
}

Matrix as_square(const Context& context, std::string_view name, const NDArray& array) {
  const Matrix m = as_matrix(context, name, array);
  if (m.rows != m.columns) {
    fail<ShapeError>(context.operation, name, " has shape ", array.shape(),
                     "; give a square matrix");
  }
  return m;
}

Matrix as_right_side(const Context& context, std::string_view name, const NDArray& array,
                     Index rows) {
  if (array.rank() < 1 || array.rank() > 2 || array.shape()[0] != rows) {
    fail<ShapeError>(context.operation, name, " has shape ", array.shape(), "; give a vector of ",
                     rows, " or a matrix of that many rows");
  }
  return host_matrix(context, array);
}

Matrix with_shape(const Context& context, std::string_view name, const NDArray& array,
                  const Shape& shape) {
  if (array.shape() != shape) {
    fail<ShapeError>(context.operation, name, " has shape ", array.shape(),
                     "; to fit the other arguments it needs ", shape);
  }
  return host_matrix(context, array);
}

Matrix as_output(const Context& context, std::string_view name, Destination& array,
                 const Shape& shape, DType dtype) {
  if (array->dtype() != dtype) {
    fail<DTypeError>(context.operation, name, " is ", array->dtype(), "; for a matrix of ",
                     context.dtype, " make it ", dtype);
  }
  require_target(context.operation, array);
  return with_shape(context, name, array, shape);
}

void require_apart(const Context& context, std::initializer_list<const NDArray*> outputs) {
  for (const auto* first = outputs.begin(); first != outputs.end(); ++first) {
    for (const auto* second = first + 1; second != outputs.end(); ++second) {
      if (*first != nullptr && *second != nullptr && overlap(**first, **second)) {
        fail<ValueError>(context.operation, "two arrays that it writes, of shapes ",
                         (*first)->shape(), " and ", (*second)->shape(),
                         ", overlap; give separate ones");
      }
    }
  }
}

}  // namespace ndx::dense
