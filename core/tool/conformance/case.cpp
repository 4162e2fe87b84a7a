#include "tool/conformance/case.hpp"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cstdio>
#include <cstring>

#include "base/message.hpp"
#include "runtime/driver.hpp"

namespace ndx::conformance {
namespace {

/// SplitMix64. The standard's distributions differ between libraries, and a seed must not.
std::uint64_t next_random(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

std::uint64_t mixed(std::uint64_t seed, std::string_view name) {
  for (const char letter : name) seed = next_random(seed) ^ static_cast<unsigned char>(letter);
  return next_random(seed);
}

bool is_single(abi::ScalarType type) {
  return type == abi::ScalarType::float32 || type == abi::ScalarType::complex64;
}

/// Whether this thread still rounds to nearest and keeps subnormal numbers.
bool has_default_arithmetic() {
  const volatile double least = std::numeric_limits<double>::denorm_min();
  return std::fegetround() == FE_TONEAREST && std::bit_cast<std::uint64_t>(least * 2) == 2;
}

}  // namespace

void require_done(std::string_view who, abi::Status status, const abi::Outcome& outcome) {
  if (status == abi::Status::done) return;
  const std::string start = text(who, who.empty() ? "" : " ", "reported a ");
  if (status == abi::Status::out_of_memory) throw Failure{start + "lack of memory"};
  const std::string_view why(outcome.message, strnlen(outcome.message, sizeof outcome.message));
  throw Failure{text(start, "failure: ", why)};
}

Case::Case(const runtime::Driver& backend, const CaseId& id, std::uint64_t seed, int caller,
           FunctionRef<void(const std::string&)> before_call)
    : driver(backend),
      element(static_cast<Element>(id.suite->type)),
      real_element(is_single(id.suite->type) ? Element::float32 : Element::float64),
      complex_element(is_single(id.suite->type) ? Element::complex64 : Element::complex128),
      is_complex(element == complex_element),
      epsilon(is_single(id.suite->type) ? std::numeric_limits<float>::epsilon()
                                        : std::numeric_limits<double>::epsilon()),
      dtype(id.suite->primitive_dtype),
      id_(id),
      sizes_(id.kind),
      before_call_(before_call),
      state_(mixed(seed + caller, id.name())) {
  if (id.kind == Kind::concurrent) sizes_ = id.number % 8 == 7 ? Kind::large : Kind::medium;
  if (id.kind == Kind::subnormal) sizes_ = id.number % 3 == 2 ? Kind::medium : Kind::small;
  if (id.kind == Kind::fork) sizes_ = Kind::large;
  // Where there are fewer cases than variants, the seed and the suite decide which ones are met.
  const Int variants = id.suite->plan.variants;
  const Int turn = static_cast<Int>(mixed(seed, id.suite->name()) % variants) + id.number;
  choices_ = turn % variants;
  // Each variant is contiguous in one round and strided in the next.
  is_contiguous_ = (turn + (variants % 2 == 0 ? turn / variants : 0)) % 2 == 0;
}

Verdict Case::run(const std::function<void()>& after_call) {
  after_call_ = after_call;
  try {
    const Plan& plan = id_.suite->plan;
    (id_.kind == Kind::subnormal   ? plan.run_subnormal
     : id_.kind == Kind::very_long ? plan.run_long
                                   : plan.run)(*this);
  } catch (const Unsupported&) {
    verdict_.outcome = Outcome::unsupported;
  } catch (const Failure& failure) {
    verdict_.outcome = Outcome::fail;
    verdict_.detail = failure.detail;
    if (!(failure.bound < 0)) {
      verdict_.excess = {static_cast<double>(failure.error), static_cast<double>(failure.bound)};
    }
  }
  return verdict_;
}

std::uint64_t Case::bits() { return next_random(state_); }

double Case::uniform(double low, double high) {
  return low + (high - low) * 0x1p-53 * static_cast<double>(static_cast<Int>(bits() >> 11));
}

Value Case::number() { return {uniform(), is_complex ? uniform() : 0}; }

Int Case::next_choice(Int count) {
  const Int choice = choices_ / variants_seen_ % count;
  variants_seen_ *= count;
  if (variants_seen_ > id_.suite->plan.variants) {
    throw std::logic_error("the case has more variants than its plan says");
  }
  return choice;
}

Int Case::record_named(std::string_view name, std::initializer_list<const char*> names, Int index) {
  add_argument(name, names.begin()[index]);
  return index;
}

Transpose Case::trans(std::string_view name) {
  return choose(name, {Transpose::none, Transpose::transpose, Transpose::conjugate});
}

Transpose Case::trans_or(Transpose complex_transpose) {
  return is_complex ? choose("trans", {Transpose::none, complex_transpose}) : trans();
}

void Case::draw_sizes(std::initializer_list<const char*> names, Int* values) {
  const Int count = std::ssize(names);
  const Int large = id_.suite->plan.large_size;
  const bool is_vector = large > 1000;
  const auto draw = [&](Kind kind) -> Int {
    switch (kind) {
      case Kind::empty: return integer(0, 6);
      case Kind::medium: return integer(18, is_vector ? 600 : 72);
      case Kind::large: return integer(large * 7 / 10, large - 1) | 1;
      case Kind::huge:
        return (is_vector ? 25 * integer(2 * large, 3 * large) : integer(2 * large, 3 * large)) | 1;
      default: return one_in(8) ? 1 : integer(2, 17);
    }
  };
  for (Int i = 0; i < count; ++i) values[i] = draw(sizes_);
  if (sizes_ == Kind::empty) {
    values[integer(0, count - 1)] = 0;
  } else if (count > 1 && one_in(4)) {
    values[integer(0, count - 1)] = draw(Kind::small);  // thin shapes have code of their own
  }
  for (Int i = 0; i < count; ++i) record(names.begin()[i], values[i]);
}

Int Case::band_width(std::string_view name, Int size) {
  return record(name, integer(0, one_in(2) ? 3 : size + 1));
}

Value Case::scalar(std::string_view name, bool real_only) {
  Value value = number();
  value += value.real() < 0 ? -0.25 : 0.25;
  switch (integer(0, 7)) {
    case 0: value = 1; break;
    case 1: value = -1; break;
    case 2: value = sizes_ <= Kind::small || name == "beta" ? 0 : 1; break;
    case 3: value = name == "beta" ? 0 : value.real(); break;
    case 4: value.real(is_complex && !real_only ? 0 : value.real()); break;
    default: break;
  }
  return record(name, rounded(value, real_only ? real_element : element));
}

void Case::add_argument(std::string_view name, const std::string& value) {
  if (!verdict_.arguments.empty()) verdict_.arguments += ' ';
  verdict_.arguments.append(name).append("=").append(value);
}

std::string Case::show(const Value& value, int digits) const {
  if (digits == 0) digits = real_element == Element::float32 ? 9 : 17;
  char buffer[80];
  if (value.imag() == 0) {
    std::snprintf(buffer, sizeof buffer, "%.*Lg", digits, value.real());
  } else {
    std::snprintf(buffer, sizeof buffer, "%.*Lg%+.*Lgi", digits, value.real(), digits,
                  value.imag());
  }
  return buffer;
}

std::string Case::show(Data data) {
  constexpr const char* names[] = {
      "random", "integers",   "ill-conditioned", "rank-deficient", "singular",
      "huge",   "tiny",       "non-finite",      "normal",         "defective",
      "zero",   "first-zero", "second-zero",     "last-largest"};
  return names[static_cast<int>(data)];
}

Int Case::leading_dimension(std::string_view name, Int rows) {
  return record(text("ld", name), std::max<Int>(1, rows) + (is_contiguous_ ? 0 : integer(1, 5)));
}

Operand& Case::add_operand(std::string_view name, Element type, Access access, Matrix model,
                           const Form& form, const Layout& layout) {
  largest_size_ = std::max({largest_size_, layout.leading, model.columns(),
                            std::max<Int>(1, model.rows()) * std::abs(layout.increment)});
  return operands_.emplace_back(std::string(name), type, access, std::move(model), form, layout,
                                bits());
}

Operand& Case::matrix(std::string_view name, Access access, Matrix model, const Form& form,
                      Layout::Scheme scheme) {
  Layout layout{scheme};
  if (scheme != Layout::Scheme::packed) {
    const bool is_band = scheme == Layout::Scheme::band;
    layout.leading = leading_dimension(name, is_band ? form.below + form.above + 1 : model.rows());
  }
  return add_operand(name, element, access, std::move(model), form, layout);
}

Operand& Case::batch(std::string_view name, Access access, Matrix model, Int columns) {
  Layout layout;
  layout.leading = leading_dimension(name, model.rows());
  layout.batch_columns = std::max<Int>(1, columns);
  layout.batch_stride = layout.leading * columns + (is_contiguous_ ? 0 : integer(0, 7));
  return add_operand(name, element, access, std::move(model), {}, layout);
}

Operand& Case::vector(std::string_view name, Access access, Matrix model, bool may_run_backwards) {
  Layout layout;
  if (!is_contiguous_) {
    layout.increment = may_run_backwards && one_in(2) ? -integer(1, 3) : integer(1, 3);
  }
  record(text("inc", name), layout.increment);
  return add_operand(name, element, access, std::move(model), {}, layout);
}

Operand& Case::result(std::string_view name, Element type, Int rows, Int columns) {
  Layout layout;
  layout.leading = leading_dimension(name, rows);
  return add_operand(name, type, Access::output, Matrix(rows, columns), {}, layout);
}

Operand& Case::array(std::string_view name, Access access, Element type, Matrix model) {
  return add_operand(name, type, access, std::move(model), {}, {});
}

void Case::announce() { before_call_(verdict_.arguments); }

abi::Status Case::attempt(FunctionRef<abi::Status()> enter) {
  announce();
  abi::Status status;
  try {
    status = enter();
  } catch (const std::exception& error) {
    throw Failure{text("let an exception cross the ABI: ", error.what())};
  }
  after_call_();
  if (!has_default_arithmetic()) {
    std::fesetenv(FE_DFL_ENV);
    throw Failure{"left the rounding mode changed, or subnormal numbers flushed to zero"};
  }
  return status;
}

void Case::invoke(const void* arguments, Int info) {
  if (largest_size_ > driver.largest_size()) throw Unsupported{};
  abi::Outcome outcome;
  const abi::Status status = attempt(
      [&] { return driver.run(id_.suite->routine->id, id_.suite->type, arguments, outcome); });
  const bool was_declined = status == abi::Status::declined;
  for (const Operand& operand : operands_) {
    if (std::string stray = operand.stray_write(was_declined); !stray.empty()) throw Failure{stray};
  }
  if (was_declined) throw Unsupported{};
  require_done("", status, outcome);
  if (outcome.info != info) throw Failure{text("info is ", outcome.info, ", not ", info)};
}

bool Case::is_within(Wide error, Wide bound) {
  if (!(error <= bound) || std::isinf(error)) return false;
  if (error > 0) {
    verdict_.worst_ratio = std::max(verdict_.worst_ratio, static_cast<double>(error / bound));
  }
  return true;
}

void Case::expect_near(std::string_view what, const Value& actual, const Value& expected,
                       Wide bound) {
  const Wide error = magnitude(actual - expected);
  if (is_within(error, bound)) return;
  throw Failure{text(what, ": ", show(actual, 17), " against ", show(expected, 17)), error, bound};
}

}  // namespace ndx::conformance
