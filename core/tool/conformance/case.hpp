// What a case works with: its random choices, its operands, the call, and the checks.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <string_view>

#include "base/function_ref.hpp"
#include "tool/conformance/catalogue.hpp"
#include "tool/conformance/oracle/operand.hpp"
#include "tool/conformance/verdict.hpp"

namespace ndx::runtime {
class Driver;
}

namespace ndx::conformance {

using abi::Routine;

/// Thrown to end a case in failure. The bound is negative if the fault is not one of accuracy.
struct Failure {
  std::string detail;
  Wide error = 0;
  Wide bound = -1;
};

/// Thrown to end a case that the backend does not take.
struct Unsupported {};

/// Fails the case unless the status is `done`. `who` starts the report, and may be empty.
void require_done(std::string_view who, abi::Status, const abi::Outcome&);

/// What the operands are like.
enum class Data {
  random,
  integers,  ///< so small that every sum is exact
  ill_conditioned,
  rank_deficient,
  singular,  ///< exactly, or for Cholesky indefinite, so that the routine must report it
  huge,      ///< squares overflow
  tiny,      ///< squares underflow
  non_finite,
  normal,     ///< A commutes with A^H
  defective,  ///< too few eigenvectors
  zero,
  first_zero,
  second_zero,
  last_largest,
};

/// Everything that it draws goes into the arguments that a report shows.
class Case {
public:
  /// `caller` tells the threads of a concurrent case apart. `before_call` gets the arguments.
  Case(const runtime::Driver&, const CaseId&, std::uint64_t seed, int caller,
       FunctionRef<void(const std::string&)> before_call);
  /// `after_call` runs as the backend returns.
  Verdict run(const std::function<void()>& after_call = [] {});

  const runtime::Driver& driver;
  const Element element;
  const Element real_element;
  const Element complex_element;
  const bool is_complex;
  const Wide epsilon;
  const DType dtype;  ///< of a primitive's suite

  template <class... Routines>
  bool is(Routines... routines) const {
    return ((id_.suite->routine->id == routines) || ...);
  }

  /// Which of `empty` to `huge` its sizes are.
  Kind size_kind() const { return sizes_; }
  /// True in half of the cases of each variant.
  bool is_contiguous() const { return is_contiguous_; }

  // Random numbers, which are not recorded.
  std::uint64_t bits();
  Int integer(Int least, Int most) { return least + static_cast<Int>(bits() % (most - least + 1)); }
  bool one_in(Int count) { return integer(1, count) == 1; }
  double uniform(double low = -1, double high = 1);
  /// With each part in [-1, 1].
  Value number();

  /// Takes turns: consecutive cases go through every combination of what they choose.
  template <class T>
  T choose(std::string_view name, std::initializer_list<T> values) {
    return record(name, values.begin()[next_choice(std::ssize(values))]);
  }
  template <class T>
  T pick(std::string_view name, std::initializer_list<T> values) {
    return record(name, values.begin()[integer(0, std::ssize(values) - 1)]);
  }
  /// The same two for an enum, given the names of its values from 0 on.
  template <class Enum>
  Enum choose_named(std::string_view name, std::initializer_list<const char*> names) {
    return static_cast<Enum>(record_named(name, names, next_choice(std::ssize(names))));
  }
  template <class Enum>
  Enum pick_named(std::string_view name, std::initializer_list<const char*> names) {
    return static_cast<Enum>(record_named(name, names, integer(0, std::ssize(names) - 1)));
  }
  /// The turn itself, from 0 to count - 1, which is not recorded.
  Int next_choice(Int count);
  Uplo uplo() { return choose("uplo", {Uplo::lower, Uplo::upper}); }
  abi::Side side() { return choose("side", {abi::Side::left, abi::Side::right}); }
  abi::Diagonal diag() { return choose("diag", {abi::Diagonal::non_unit, abi::Diagonal::unit}); }
  Transpose trans(std::string_view name = "trans");
  /// For a routine that takes only one of the two transposes of a complex matrix.
  Transpose trans_or(Transpose complex_transpose);

  /// Sizes that suit the kind of case. In an empty one, at least one is 0.
  template <class... Names>
  std::array<Int, sizeof...(Names)> sizes(Names... names) {
    std::array<Int, sizeof...(Names)> values;
    draw_sizes({names...}, values.data());
    return values;
  }
  Int size(const char* name = "n") { return sizes(name)[0]; }
  /// The diagonals on one side of a band: often few, and sometimes more than there are.
  Int band_width(std::string_view name, Int size);
  /// In a small case often 0, 1 or -1. A larger one keeps 0 for beta, so as not to skip its work.
  Value scalar(std::string_view name, bool real_only = false);

  template <class T>
  T record(std::string_view name, T value) {
    if constexpr (std::is_enum_v<T> && !std::is_same_v<T, Data>) {
      add_argument(name, std::string(1, static_cast<char>(value)));
    } else if constexpr (std::is_integral_v<T>) {
      add_argument(name, std::to_string(value));
    } else {
      add_argument(name, show(value));
    }
    return value;
  }
  void add_argument(std::string_view name, const std::string& value);
  std::string show(const Value&, int digits = 0) const;
  static std::string show(Data);

  // Operands. Half of the cases have padding and increments other than 1.
  Operand& matrix(std::string_view name, Access, Matrix, const Form& = {},
                  Layout::Scheme = Layout::Scheme::full);
  /// Matrices of that many columns each, which the model holds side by side.
  Operand& batch(std::string_view name, Access, Matrix, Int columns);
  Operand& vector(std::string_view name, Access, Matrix, bool may_run_backwards = true);
  /// A result with a leading dimension.
  Operand& result(std::string_view name, Element, Int rows, Int columns);
  /// Contiguous elements.
  Operand& array(std::string_view name, Access, Element, Matrix);

  /// For an operand that the case keeps itself: a size that the backend must be able to take.
  void count_size(Int size) { largest_size_ = std::max(largest_size_, size); }

  /// Makes the call, checks the guards, and requires that info.
  template <class Arguments>
  void call(const Arguments& arguments, Int info = 0) {
    invoke(&arguments, info);
  }
  /// Announces the case, and lets `enter` call the backend. That must not throw, or change the
  /// floating-point mode.
  abi::Status attempt(FunctionRef<abi::Status()> enter);
  /// Shows the arguments to the parent process, and waits for the other callers.
  void announce();

  /// Whether the error is within the bound, which a NaN never is.
  bool is_within(Wide error, Wide bound);
  void expect_near(std::string_view what, const Value& actual, const Value& expected, Wide bound);
  /// Records what this backend does where the ABI allows any result.
  void note(std::string text) { verdict_.notes.push_back(std::move(text)); }

private:
  Int record_named(std::string_view name, std::initializer_list<const char*> names, Int index);
  void draw_sizes(std::initializer_list<const char*> names, Int* values);
  Int leading_dimension(std::string_view name, Int rows);
  Operand& add_operand(std::string_view name, Element, Access, Matrix, const Form&, const Layout&);
  void invoke(const void* arguments, Int info);

  CaseId id_;
  Kind sizes_;
  FunctionRef<void(const std::string&)> before_call_;
  std::function<void()> after_call_;
  std::uint64_t state_;
  Int choices_;
  Int variants_seen_ = 1;
  bool is_contiguous_;
  Int largest_size_ = 0;
  std::deque<Operand> operands_;
  Verdict verdict_;
};

inline abi::Number to_abi(const Value& value) {
  return abi::Number::of(std::complex<double>(value));
}
inline Value from_abi(const abi::Number& number) { return {number.real, number.imag}; }

/// What a result holds until the backend writes it.
inline constexpr double unwritten = std::numeric_limits<double>::quiet_NaN();

/// y or C, which the backend must not read if beta is 0.
inline Access scaled_by(const Value& beta) {
  return beta == Value(0) ? Access::output : Access::update;
}

}  // namespace ndx::conformance
