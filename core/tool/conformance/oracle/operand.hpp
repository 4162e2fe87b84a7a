// An array as a backend sees it: real memory, in one of BLAS's storage schemes, among guards.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tool/conformance/oracle/matrix.hpp"

namespace ndx::conformance {

/// The first four are those of abi::ScalarType.
enum class Element { float32, float64, complex64, complex128, index };

/// An `output` starts as NaNs, whatever its model holds.
enum class Access { input, update, output };

/// Where the elements lie.
struct Layout {
  enum class Scheme { full, band, packed };

  Scheme scheme = Scheme::full;
  Int increment = 1;  ///< down a column
  Int leading = 1;
  /// A batch is modelled as matrices side by side, each of this many columns.
  Int batch_columns = Form::all;
  Int batch_stride = 0;
};

/// The nearest value that the element can hold.
Value rounded(const Value&, Element);

/// Every byte that is not an element holds a signalling NaN of its own. So a backend that uses one
/// spoils its result, and one that writes there changes it, even by adding zero or copying a guard.
class Operand {
public:
  /// `random` picks the NaNs, the alignment, and whether an empty operand's pointer is null.
  Operand(std::string name, Element, Access, Matrix model, const Form&, const Layout&,
          std::uint64_t random);

  void* data() { return is_null_ ? nullptr : &words_[start_]; }
  Int* indices() { return static_cast<Int*>(data()); }
  Int leading() const { return layout_.leading; }
  Int increment() const { return layout_.increment; }
  Int batch_stride() const { return layout_.batch_stride; }

  /// What it held before the call, exactly.
  const Matrix& before() const { return model_; }
  /// What it holds now.
  Matrix after() const;
  /// Says that the result has another form than the input.
  void result_is(const Form& form) { form_ = form; }

  /// Describes the first change to memory that the backend must leave alone; empty if none. After
  /// a declined call, that is all of it.
  std::string stray_write(bool was_declined) const;

private:
  /// In elements from the pointer: where row 0 of the column is, or would be.
  Int origin(Int column) const;
  /// Calls visit(row, column, word) for each element of the form.
  template <class Visit>
  void for_each_element(Visit visit) const;

  std::string name_;
  Element element_;
  Access access_;
  Matrix model_;
  Form form_;
  Layout layout_;
  Int width_;       ///< of an element, in words
  Int extent_ = 0;  ///< in elements, from the first to the last
  Int start_ = 0;   ///< in words
  bool is_null_ = false;
  std::vector<std::uint32_t> words_;
  std::vector<std::uint32_t> original_;
};

}  // namespace ndx::conformance
