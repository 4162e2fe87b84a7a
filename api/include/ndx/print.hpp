/// \file
/// Arrays as text.
#pragma once

#include <iosfwd>
#include <string>

#include "ndx/ndarray.hpp"

namespace ndx {

/// NumPy's options of `array2string`, with its defaults.
struct PrintOptions {
  int precision = 8;            ///< The most digits after the point.
  Index threshold = 1000;       ///< An array with more elements than this is abridged.
  Index edgeitems = 3;          ///< The items kept at each end of an abridged axis.
  int linewidth = 75;           ///< Where rows wrap.
  bool suppress = false;        ///< Whether small numbers stay out of scientific notation.
  std::string separator = " ";  ///< What stands between elements.
  std::string prefix = {};  ///< What will stand before the text, so that later lines leave room.
};

/// The text of NumPy's `print(a)`, under any locale.
NDX_API std::string to_string(const NDArray&, const PrintOptions& = {});
/// Writes to_string(array).
NDX_API std::ostream& operator<<(std::ostream&, const NDArray&);

}  // namespace ndx
