#include "harness.hpp"

#include <algorithm>
#include <mutex>
#include <ndx/testing.hpp>

#include "spy/spy.hpp"
#include "support/seed.hpp"

namespace ndx::test {
namespace {

/// ndx reads its settings once, so they must be in place before any test.
struct SpySettings : doctest::IReporter {
  explicit SpySettings(const doctest::ContextOptions&) {}
  void test_run_start() override {
    const char* devices = std::getenv("NDX_BACKEND_PATH");
    setenv(
        "NDX_BACKEND_PATH",
        (devices != nullptr ? devices + std::string(":" NDX_SPY_FOLDER) : NDX_SPY_FOLDER).c_str(),
        1);
    setenv("NDX_PLUGINS", "spy", 1);
  }
  void report_query(const doctest::QueryData&) override {}
  void test_run_end(const doctest::TestRunStats&) override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData&) override {}
  void log_message(const doctest::MessageData&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
};
REGISTER_LISTENER("spy settings", 1, SpySettings);

std::mutex spy_mutex;
std::vector<Spy::Call> spied_calls;

Index largest_argument(const abi::CallRecord& call) {
  const auto span = [](Index n, Index increment) { return n * std::abs(increment); };
  switch (call.routine) {
    case abi::Routine::gemm: {
      const auto& a = *static_cast<const abi::Gemm<>*>(call.arguments);
      return std::max({a.m, a.n, a.k, a.lda, a.ldb, a.ldc});
    }
    case abi::Routine::gemv: {
      const auto& a = *static_cast<const abi::Gemv<>*>(call.arguments);
      const bool plain = a.trans == abi::Transpose::none;
      return std::max({a.lda, span(plain ? a.n : a.m, a.incx), span(plain ? a.m : a.n, a.incy)});
    }
    case abi::Routine::dot: {
      const auto& a = *static_cast<const abi::Dot<>*>(call.arguments);
      return std::max(span(a.n, a.incx), span(a.n, a.incy));
    }
    case abi::Routine::axpy: {
      const auto& a = *static_cast<const abi::Axpy<>*>(call.arguments);
      return std::max(span(a.n, a.incx), span(a.n, a.incy));
    }
    case abi::Routine::nrm2: {
      const auto& a = *static_cast<const abi::Nrm2<>*>(call.arguments);
      return span(a.n, a.incx);
    }
    default: return 0;
  }
}

bool is_inside(Uplo uplo, Index i, Index j) { return uplo == Uplo::lower ? i >= j : i <= j; }

}  // namespace

Exact::Exact(const NDArray& array)
    : rows(array.rank() > 0 ? array.size(0) : 1), columns(array.rank() > 1 ? array.size(1) : 1) {
  const std::vector<Complex> elements = array.to_vector<Complex>();
  values.assign(elements.begin(), elements.end());
}

Exact Exact::identity(Index n) {
  Exact result(n, n);
  for (Index i = 0; i < n; ++i) result(i, i) = 1;
  return result;
}

Exact Exact::applying(Transpose op) const {
  if (op == Transpose::none) return *this;
  Exact result(columns, rows);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      result(j, i) = op == Transpose::conjugate ? std::conj((*this)(i, j)) : (*this)(i, j);
    }
  }
  return result;
}

Exact Exact::triangle(Uplo uplo, Diagonal diagonal) const {
  Exact result = *this;
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      if (!is_inside(uplo, i, j)) result(i, j) = 0;
      if (i == j && diagonal == Diagonal::unit) result(i, j) = 1;
    }
  }
  return result;
}

Exact Exact::mirrored(Uplo uplo, bool hermitian) const {
  Exact result = hermitian ? h() : t();
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      if (is_inside(uplo, i, j)) result(i, j) = (*this)(i, j);
    }
    if (hermitian) result(i, i).imag(0);
  }
  return result;
}

Exact Exact::diagonal() const {
  Exact result(rows, rows);
  for (Index i = 0; i < rows; ++i) result(i, i) = values[i];
  return result;
}

double Exact::norm() const {
  long double total = 0;
  for (const Wide& value : values) total += std::norm(value);
  return static_cast<double>(std::sqrt(total));
}

NDArray Exact::rounded(DType dtype) const {
  std::vector<Complex> elements;
  for (const Wide& value : values) elements.emplace_back(value);
  return array(elements, {rows, columns}).astype(dtype);
}

Exact times(const Exact& a, const Exact& b) {
  REQUIRE(a.columns == b.rows);
  Exact result(a.rows, b.columns);
  // By parts and pointers, since the tests are not optimised.
  const auto* left = reinterpret_cast<const long double*>(a.values.data());
  const auto* right = reinterpret_cast<const long double*>(b.values.data());
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < b.columns; ++j) {
      long double real = 0;
      long double imag = 0;
      for (Index p = 0; p < a.columns; ++p) {
        const long double* x = left + 2 * (i * a.columns + p);
        const long double* y = right + 2 * (p * b.columns + j);
        real += x[0] * y[0] - x[1] * y[1];
        imag += x[0] * y[1] + x[1] * y[0];
      }
      result(i, j) = {real, imag};
    }
  }
  return result;
}

Exact combine(Complex alpha, const Exact& a, Complex beta, const Exact& b) {
  REQUIRE((a.rows == b.rows && a.columns == b.columns));
  Exact result(a.rows, a.columns);
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    if (alpha != 0.0) result.values[i] += Wide(alpha) * a.values[i];
    if (beta != 0.0) result.values[i] += Wide(beta) * b.values[i];
  }
  return result;
}

double epsilon(DType dtype) {
  return dtype == DType::float32 || dtype == DType::complex64 ? 0x1p-23 : 0x1p-52;
}

void check_near(const Exact& actual, const Exact& expected, DType dtype, double scale, int line) {
  INFO("checked at line ", line);
  const auto size = static_cast<double>(actual.rows + actual.columns + 2);
  CHECK(combine(1, actual, -1, expected).norm() <= 4 * size * epsilon(dtype) * scale);
}

void check_values(const NDArray& actual, const Shape& shape, const std::vector<Complex>& expected,
                  double tolerance, int line) {
  INFO("checked at line ", line, ", with ", actual);
  REQUIRE(actual.shape() == shape);
  const std::vector<Complex> values = actual.to_vector<Complex>();
  REQUIRE(values.size() == expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double size = expected[i] == 0.0 ? 1 : std::abs(expected[i]);
    CHECK((values[i] == expected[i] ||
           (std::isfinite(size) && std::abs(values[i] - expected[i]) <= tolerance * size)));
  }
}

Index Trial::below(Index count) {
  state_ = state_ * 6364136223846793005U + 1442695040888963407U;
  return static_cast<Index>(state_ >> 33) % count;
}

Index Trial::size() { return below(below(8) == 0 ? 31 : 8); }

Complex Trial::coefficient() {
  const Index kind = below(6);
  if (kind < 2) return static_cast<double>(kind);
  return {kind % 2 == 0 ? -1.25 : 0.75, is_complex(dtype) && kind > 2 ? 0.5 : 0};
}

NDArray Trial::placed(const NDArray& values) {
  // The two plain orders take other paths than the many views, so they come as often.
  if (coin()) return values.copy(coin() ? Order::c : Order::f);
  const std::vector<testing::Layout> layouts = testing::layouts_of(values);
  return layouts[below(static_cast<Index>(layouts.size()))].array;
}

NDArray Trial::values(const Shape& shape) {
  return placed(testing::seeded_values(shape, below(1 << 30), dtype));
}

NDArray Trial::input(const Shape& shape) {
  if (below(8) > 0) return values(shape).read_only();
  return testing::layouts(shape, below(1 << 30), dtype).back().array;
}

NDArray Trial::unset(const Shape& shape, std::optional<DType> type) {
  return placed(full(shape, nan, type.value_or(dtype)));
}

NDArray Trial::dominant(Index n) {
  return placed(values({n, n}) / (2 * n + 2) + eye(n, dtype) * 1.5);
}

NDArray Trial::regular(Index n) { return placed(dominant(n)(range(none, none, -1))); }

NDArray Trial::definite(Index n) {
  return placed(Exact(dominant(n)).mirrored(Uplo::lower, true).rounded(dtype));
}

NDArray Trial::only(const NDArray& a, Uplo uplo, Diagonal diagonal) {
  Exact result(a);
  for (Index i = 0; i < result.rows; ++i) {
    for (Index j = 0; j < result.columns; ++j) {
      if (!is_inside(uplo, i, j) || (i == j && diagonal == Diagonal::unit)) result(i, j) = nan;
    }
  }
  return placed(result.rounded(dtype));
}

void on_every_backend(FunctionRef<void()> body) {
  if (std::getenv("NDX_TEST_DEVICE") != nullptr) return body();
  int loaded = 0;
  for (const std::string& name : backend_names()) {
    if (name == "generic") continue;  // it has no library until one is configured
    INFO("backend ", name);
    const BackendScope scope(name);
    body();
    ++loaded;
  }
  CHECK(loaded > 0);
}

void for_each_trial(int rounds, FunctionRef<void(Trial&)> body) {
  SEEDED_GENERATOR(generator);
  on_every_backend([&] {
    for (const DType dtype :
         {DType::float32, DType::float64, DType::complex64, DType::complex128}) {
      for (int round = 0; round < rounds; ++round) {
        INFO(std::string(to_string(dtype)), ", round ", round);
        Trial trial(dtype, generator());
        body(trial);
      }
    }
  });
}

Spy::Spy() {
  synchronize();
  spied_calls.clear();
  watch_calls([](const abi::CallRecord& record) {
    Call call{record.routine_name, record.backend_name, {}, largest_argument(record)};
    if (record.routine == abi::Routine::gemm) {
      call.gemm = *static_cast<const abi::Gemm<>*>(record.arguments);
    }
    const std::scoped_lock lock(spy_mutex);
    spied_calls.push_back(call);
  });
}

Spy::~Spy() { watch_calls(nullptr); }

const std::vector<Spy::Call>& Spy::calls() const {
  synchronize();
  return spied_calls;
}

std::string Spy::routines() const {
  std::string names;
  for (const Call& call : calls()) names += (names.empty() ? "" : " ") + call.routine;
  return names;
}

}  // namespace ndx::test
