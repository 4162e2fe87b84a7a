// Floating-point numbers as NumPy prints them.
#pragma once

#include <span>
#include <string>

#include "ndx/print.hpp"

namespace ndx {

/// One notation and width that suits all of an array's values, which are of the real dtype `dtype`.
class FloatColumn {
public:
  FloatColumn(std::span<const double> values, DType dtype, const PrintOptions&, bool shows_plus);

  /// The value, padded so that the points line up.
  std::string operator()(double value) const;

private:
  struct Parts {
    std::string whole;
    std::string fraction;
    std::string exponent;  // with its sign; empty in positional notation
  };
  Parts parts_of(double value) const;
  /// The width from the point on.
  std::size_t tail_width() const;

  DType dtype_;
  int precision_;
  bool shows_plus_;
  bool is_scientific_ = false;
  bool is_measured_ = false;
  std::size_t whole_width_ = 0;
  std::size_t fraction_width_ = 0;
  std::size_t exponent_width_ = 0;
};

/// A number that stands alone, with the fewest digits that identify it: "0.1", "1e+20", and "2.0"
/// or, without `keeps_point`, "2".
std::string lone_float_text(double value, DType dtype, bool keeps_point);

}  // namespace ndx
