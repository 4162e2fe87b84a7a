// Replays the cases that cases.py wrote, and compares ndx's answers with NumPy's.
#include <cmath>
#include <fstream>
#include <iostream>
#include <sstream>

#include "calls.hpp"
#include "support/files.hpp"
#include "support/seed.hpp"

namespace ndx::test {
namespace {

constexpr int case_count = 11'000;

const Functions& functions() {
  static const Functions every = [] {
    Functions table = array_functions();
    table.merge(signal_functions());
    return table;
  }();
  return every;
}

template <class T = std::string>
T next(std::istream& words) {
  T value{};
  words >> value;
  return value;
}

std::vector<Index> read_list(std::istream& words) {
  std::vector<Index> list(next<std::size_t>(words));
  for (Index& value : list) words >> value;
  return list;
}

std::string read_bytes(std::istream& words) {
  const std::string hex = next(words);
  const auto digit = [](char c) { return c <= '9' ? c - '0' : c - 'a' + 10; };
  std::string bytes(hex.size() / 2, 0);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<char>(digit(hex[2 * i + 1]) * 16 + digit(hex[2 * i + 2]));
  }
  return bytes;
}

NDArray read_vector(std::istream& words, const std::string& dtype_name) {
  auto dtype = DType::boolean;
  while (to_string(dtype) != dtype_name) dtype = static_cast<DType>(static_cast<int>(dtype) + 1);
  const std::string bytes = read_bytes(words);
  const Index count = std::ssize(bytes) / itemsize(dtype);
  return wrap(static_cast<const void*>(bytes.data()), dtype, {count}, {1}).copy();
}

Scalar read_number(std::istream& words) {
  const NDArray value = read_vector(words, next(words));
  if (value.dtype() == DType::boolean) return value.item<bool>();
  if (is_integer(value.dtype())) return value.item<Index>();
  if (is_floating(value.dtype())) return value.item<double>();
  return value.item<std::complex<double>>();
}

/// What is wrong with `actual`, or nothing. Without bounds, zeros must agree in sign.
std::string difference(const NDArray& actual, const NDArray& expected,
                       const std::vector<double>& bounds = {}) {
  std::ostringstream report;
  report.precision(17);
  if (actual.dtype() != expected.dtype() || actual.shape() != expected.shape()) {
    report << "gave " << actual.dtype() << actual.shape() << ", not " << expected.dtype()
           << expected.shape();
    return report.str();
  }
  const auto got = actual.to_vector<std::complex<double>>();
  const auto wanted = expected.to_vector<std::complex<double>>();
  const bool is_exact = !is_floating(actual.dtype()) && !is_complex(actual.dtype());
  if (is_exact && got == wanted &&
      actual.astype(DType::int64).to_vector<Index>() !=
          expected.astype(DType::int64).to_vector<Index>()) {
    return "differs in the low bits";
  }
  for (std::size_t i = 0; i < got.size(); ++i) {
    const auto agree = [&](double a, double b) {
      if (std::isnan(a) && std::isnan(b)) return true;
      if (bounds.empty()) return a == b && std::signbit(a) == std::signbit(b);
      return a == b || std::abs(a - b) <= bounds[i];
    };
    // An infinite bound asks only for some complex value that is not finite.
    const bool is_open = !bounds.empty() && std::isinf(bounds[i]);
    if (is_open
            ? !std::isfinite(got[i].real()) || !std::isfinite(got[i].imag())
            : agree(got[i].real(), wanted[i].real()) && agree(got[i].imag(), wanted[i].imag())) {
      continue;
    }
    report << "element " << i << " is " << got[i] << ", not " << wanted[i];
    break;
  }
  return report.str();
}

class Replay {
public:
  /// Reads up to the answers.
  Replay(std::string name, std::istream& words) : name_(std::move(name)), words_(words) {
    for (std::string kind = next(words); words && kind != "gives"; kind = next(words)) {
      if (kind == "out") {
        next(words);
        call_.out = read_view();
        continue;
      }
      Argument& argument = call_.arguments.emplace_back();
      if (kind == "array") argument.array = read_view();
      if (kind == "number") argument.number = read_number(words);
      if (kind == "list") argument.list = read_list(words);
    }
  }

  /// What went wrong, or nothing.
  std::string run() {
    std::string kind = next(words_);
    if (kind == "text") {
      const std::string expected = read_bytes(words_);
      const std::string actual = to_string(call_.array(0));
      return actual == expected ? "" : "printed\n" + actual + "\nnot\n" + expected;
    }
    Results results;
    try {
      results = functions().at(name_)(call_);
    } catch (const Error& error) {
      return kind == "refused" ? stray_write({}) : std::string("threw ") + error.what();
    }
    if (kind == "refused") return "was accepted, but NumPy refuses it";
    for (const NDArray& result : results) {
      if (kind != "value") return "gave too many arrays";
      const NDArray flat = read_vector(words_, next(words_));
      const NDArray expected = flat.reshape(read_list(words_));
      std::string fault =
          difference(result, expected, read_vector(words_, "float64").to_vector<double>());
      if (!fault.empty()) return fault;
      kind = next(words_);
    }
    if (!kind.empty()) return "gave too few arrays";
    const bool is_in_place =
        name_ == "assign" || name_ == "sort_in_place" || name_.starts_with("put");
    return stray_write(is_in_place ? call_.array(0) : call_.out);
  }

  std::string describe() const {
    std::ostringstream text;
    for (const Argument& argument : call_.arguments) {
      if (argument.array) text << argument.array->dtype() << argument.array->shape();
      if (argument.number) text << *argument.number;
      if (argument.list) text << Shape(*argument.list);
      text << "; ";
    }
    if (call_.out) text << "out " << call_.out->dtype();
    return text.str();
  }

private:
  NDArray read_view() {
    const NDArray data = read_vector(words_, next(words_));
    const auto place = next<std::size_t>(words_);
    if (place == buffers_.size()) {
      buffers_.push_back(data);
      originals_.push_back(data.copy());
    }
    const Shape shape = read_list(words_);
    const Shape strides = read_list(words_);
    return as_strided(buffers_[place], shape, strides, next<Index>(words_));
  }

  /// Checks that nothing outside `written` has changed.
  std::string stray_write(const std::optional<NDArray>& written) const {
    if (written) written->assign(0);
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      NDArray expected = originals_[i];
      if (written && shares_memory(*written, buffers_[i])) {
        const NDArray after = buffers_[i].copy();
        buffers_[i].assign(originals_[i]);
        written->assign(0);
        expected = after;
      }
      if (!difference(buffers_[i], expected).empty()) return "wrote outside its output";
    }
    return "";
  }

  std::string name_;
  std::istream& words_;
  Invocation call_;
  std::vector<NDArray> buffers_;
  std::vector<NDArray> originals_;
};

TEST_CASE("random calls give NumPy's values, shapes, dtypes and refusals") {
  const std::string python = "'" NDX_NUMPY_PYTHON "' -B ";
  const std::string probe = python + "-c 'from numpy import unstack' 2>/dev/null";
  if (std::system(probe.c_str()) != 0) {
    std::cout << "skipped: no NumPy 2 in " << python << "; set NDX_NUMPY_PYTHON\n";
    return;
  }
  const TemporaryFolder folder;
  const std::string path = folder.path() / "cases";
  const std::string generate = python + "'" NDX_CASES_SCRIPT "' " + std::to_string(seed()) + " " +
                               std::to_string(case_count) + " '" + path + "'";
  REQUIRE(std::system(generate.c_str()) == 0);

  const char* only = std::getenv("NDX_TEST_CASE");
  std::ifstream file(path);
  std::map<std::string, int> calls;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    const std::string number = next(words);
    const std::string name = next(words);
    ++calls[name];
    if (only != nullptr && number != only) continue;
    Replay replay(name, words);
    const std::string fault = replay.run();
    CHECK_MESSAGE(fault.empty(), name, "(", replay.describe(), ") ", fault,
                  "; replay: NDX_TEST_SEED=", seed(), " NDX_TEST_CASE=", number);
  }
  for (const auto& entry : functions()) CHECK_MESSAGE(calls[entry.first] > 0, entry.first);
}

}  // namespace
}  // namespace ndx::test
