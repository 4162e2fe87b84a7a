// One routine on one backend, and the staging that turns a matrix of any layout into its arguments.
#pragma once

#include <optional>
#include <string_view>

#include "cpu/linalg/matrix.hpp"
#include "runtime/call.hpp"

namespace ndx::dense {

using abi::Routine;

/// Where and in which dtype routines run. `operation` names the public function in errors.
struct Context {
  std::string_view operation;
  Backend backend;
  DType dtype;
};

class Call : public Context {
public:
  Call(const Context& context, Routine routine)
      : Context(context),
        routine_(routine),
        limit_(runtime::largest_size(backend, routine, dtype)) {}
  /// Picks by the dtype.
  Call(const Context& context, Routine real, Routine complex)
      : Call(context, is_complex(context.dtype) ? complex : real) {}

  /// Runs the routine, whose own struct `arguments` must be, and returns LAPACK's info.
  template <template <class> class Struct>
  abi::Int operator()(const Struct<void>& arguments) const {
    return runtime::call(backend, routine_, dtype, &arguments);
  }

  /// The largest size, increment or leading dimension that the routine takes.
  Index limit() const { return limit_; }
  bool fits(const Matrix& m) const { return m.rows <= limit_ && m.columns <= limit_; }
  /// A ShapeError unless the matrix fits.
  void require_fit(const Matrix& m) const {
    if (!fits(m)) refuse(m);
  }

  /// The leading dimension with which the routine can use the matrix where it is, or 0.
  Index leading_dimension(const Matrix& m) const {
    if (m.empty()) return std::max<Index>(m.rows, 1);
    if (m.rows > 1 && m.row_stride != 1) return 0;
    if (m.columns == 1) return m.rows;
    return m.column_stride >= m.rows && m.column_stride <= limit_ ? m.column_stride : 0;
  }
  /// Whether its transpose is cheaper to hand over than the matrix itself.
  bool is_by_rows(const Matrix& m) const {
    return leading_dimension(m) == 0 && (leading_dimension(m.transposed()) != 0 ||
                                         std::abs(m.column_stride) < std::abs(m.row_stride));
  }

private:
  [[noreturn]] void refuse(const Matrix&) const;

  Routine routine_;
  Index limit_;
};

/// What a routine takes.
enum class Form {
  columns,  ///< a column-major matrix; for a vector, adjacent elements
  either,   ///< the same, or its transpose with a flag that says so
  vector    ///< a vector with any increment but 0
};

/// Whether a routine needs the values that an operand has before it.
enum class Values { needed, ignored };

constexpr Values values_for(Coefficient beta) {
  return beta == Coefficient{} ? Values::ignored : Values::needed;
}

/// An operand in the form that a routine takes: where it is if possible, and otherwise as a packed
/// copy. One that is too large for the backend is refused.
class Staged {
public:
  Staged(const Call&, const Matrix&, Form, Values = Values::needed);

  /// The lowest address.
  void* data() const { return data_; }
  /// The leading dimension or the increment.
  Index step() const { return step_; }
  /// What the routine must apply to get the operand.
  abi::Transpose op() const { return op_; }
  bool is_transposed() const { return op_ != abi::Transpose::none; }
  /// The elements as the routine sees them.
  const Matrix& stored() const { return packed_ ? *packed_ : original_; }

  /// Brings what the routine wrote to the operand.
  void commit() const {
    if (packed_) unpack();
  }

private:
  void pack(const Call&, Values);
  void unpack() const;

  Matrix original_;
  std::optional<OwnedMatrix> packed_;
  void* data_;
  Index step_ = 0;
  abi::Transpose op_ = abi::Transpose::none;
};

constexpr abi::Number to_abi(Coefficient value) { return {value.real(), value.imag()}; }
}  // namespace ndx::dense
