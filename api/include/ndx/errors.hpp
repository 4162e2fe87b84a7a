/// \file
/// What ndx throws. A message names the operation, the offending values and the remedy, and the
/// arguments of the failed call are unchanged. Lack of memory is std::bad_alloc.
#pragma once

#include <stdexcept>

#include "ndx/export.hpp"

namespace ndx {

/// The base of all the others.
struct NDX_API Error : std::runtime_error {
  using runtime_error::runtime_error;
};
/// Shapes that do not fit together, or one that is negative or too large.
struct NDX_API ShapeError : Error {
  using Error::Error;
};
/// An index or an axis out of range.
struct NDX_API IndexError : Error {
  using Error::Error;
};
/// The one for an axis.
struct NDX_API AxisError : IndexError {
  using IndexError::IndexError;
};
/// A dtype that the operation does not take.
struct NDX_API DTypeError : Error {
  using Error::Error;
};
/// Any other bad argument.
struct NDX_API ValueError : Error {
  using Error::Error;
};
/// The one for a number that a dtype cannot hold.
struct NDX_API OverflowError : ValueError {
  using ValueError::ValueError;
};
/// A singular, indefinite or non-finite matrix, or an iteration that did not converge.
struct NDX_API LinAlgError : Error {
  using Error::Error;
};
/// A backend that cannot be found, loaded or run, or a bad setting.
struct NDX_API BackendError : Error {
  using Error::Error;
};
/// A file that cannot be read, understood or written.
struct NDX_API IoError : Error {
  using Error::Error;

  int system_code = 0;  ///< The `errno`, such as ENOENT, if the system refused a call.
};

}  // namespace ndx
