#include "tool/conformance/primitives/proof.hpp"

#include <algorithm>
#include <cstring>

#include "base/message.hpp"
#include "device/offer.hpp"
#include "runtime/driver.hpp"

namespace ndx::conformance {
namespace {

/// The first is NaN in every float dtype, so that a guard which is read spoils the result.
constexpr unsigned char first_poison = 0xff;
constexpr unsigned char second_poison = 0x5a;

abi::Task task_of(const Problem& problem, const std::vector<abi::Array>& arrays) {
  return {sizeof(abi::Task),           problem.primitive,
          problem.attributes,          arrays.data(),
          std::ssize(problem.inputs),  arrays.data() + problem.inputs.size(),
          std::ssize(problem.outputs), device::run_on_host};
}

/// These learn of a bad value only on the way.
bool may_decline_late(abi::Primitive primitive) {
  using enum abi::Primitive;
  constexpr abi::Primitive late[] = {
      nonzero, triangular_solve, solve, lu, cholesky, qr, svd, eigh, eig, lstsq};
  return std::ranges::count(late, primitive) > 0;
}

/// The outputs, or nothing if the backend declined.
std::optional<Samples> run_once(Case& c, const Problem& problem, const Stage& stage,
                                const Memory& memory, unsigned char poison) {
  Bytes before = stage.image(poison);
  memory.upload(0, before.data(), stage.size());
  Sizes numbers;
  const std::vector<abi::Array> arrays = stage.arrays(memory.address(), numbers);
  abi::Outcome outcome;
  const abi::Status status =
      c.attempt([&] { return c.driver.run(task_of(problem, arrays), outcome); });
  // Shapes and strides last only for the call, even if a device does the work later.
  std::ranges::fill(numbers, 0);
  const bool was_declined = status == abi::Status::declined;
  if (!was_declined) require_done("", status, outcome);

  Bytes after(before.size());
  memory.download(0, after.data(), stage.size());
  const bool has_changed = was_declined && before != after;
  stage.expect_only_outputs_changed(std::move(before), after);
  if (!was_declined) return stage.outputs_in(after);
  if (has_changed && !may_decline_late(problem.primitive)) {
    throw Failure{"wrote to an output and then declined"};
  }
  return std::nullopt;
}

std::string shown(const Case& c, const Sample& sample, Int i) {
  return c.show(sample.get(i),
                is_inexact(sample.dtype) ? FloatFormat(sample.dtype).digits / 3 + 1 : 20);
}

void expect_repeated(const Case& c, const Sample& first, const Sample& second) {
  if (first.bytes == second.bytes) return;
  const Int byte = std::ranges::mismatch(first.bytes, second.bytes).in1 - first.bytes.begin();
  const Int i = byte / itemsize(first.dtype);
  if (std::count(first.element(i), first.element(i + 1), first_poison) == itemsize(first.dtype) &&
      second.bytes[byte] == second_poison) {
    throw Failure{text("did not write ", first.place_of(i))};
  }
  throw Failure{text(first.place_of(i), " is ", shown(c, first, i), " in one run and ",
                     shown(c, second, i), " in the next")};
}

/// Infinite where no leeway can cover the difference.
Wide distance(Wide actual, Wide expected, Match match) {
  if (std::isnan(actual) || std::isnan(expected)) {
    return std::isnan(actual) && std::isnan(expected) ? 0 : Wide{infinity};
  }
  if (actual != expected) return std::fabs(actual - expected);
  return match == Match::numbers || std::signbit(actual) == std::signbit(expected) ? 0
                                                                                   : Wide{infinity};
}

}  // namespace

Samples on_backend(Case& c, const Problem& problem) {
  const Stage stage(c, problem);
  const Memory memory(c.driver, stage.size());
  std::optional<Samples> first = run_once(c, problem, stage, memory, first_poison);
  if (!first) throw Unsupported{};
  const std::optional<Samples> second = run_once(c, problem, stage, memory, second_poison);
  if (!second) throw Unsupported{};
  for (std::size_t k = 0; k < first->size(); ++k) expect_repeated(c, (*first)[k], (*second)[k]);
  return std::move(*first);
}

Samples all_on_core(Problem problem) {
  std::vector<Sizes> strides;
  std::vector<abi::Array> arrays;
  for (Samples* list : {&problem.inputs, &problem.outputs}) {
    for (Sample& sample : *list) {
      Sizes& steps = strides.emplace_back(sample.shape.size(), 1);
      for (Int axis = sample.rank() - 1; axis > 0; --axis) {
        steps[axis - 1] = steps[axis] * std::max<Int>(sample.shape[axis], 1);
      }
      arrays.push_back({sample.bytes.data(), sample.shape.data(), steps.data(),
                        static_cast<std::int32_t>(sample.rank()), sample.dtype});
    }
  }
  const abi::Task task = task_of(problem, arrays);
  abi::Outcome outcome;
  require_done("not the backend but ndx itself", device::run_on_host(&task, &outcome), outcome);
  return std::move(problem.outputs);
}

Sample on_core(Problem problem) { return std::move(all_on_core(std::move(problem)).front()); }

void expect_declined(Case& c, const Problem& problem, const std::string& what) {
  c.add_argument("then", "bad-value");
  const Stage stage(c, problem);
  if (run_once(c, problem, stage, Memory(c.driver, stage.size()), first_poison)) {
    throw Failure{"did not decline " + what};
  }
}

void expect_close(Case& c, const Sample& actual, const Sample& expected, Match match,
                  Leeway leeway) {
  if (actual.bytes == expected.bytes) return;
  for (Int i = 0; i < actual.size(); ++i) {
    if (std::memcmp(actual.element(i), expected.element(i), itemsize(actual.dtype)) == 0) continue;
    const Value found = actual.get(i);
    const Value wanted = expected.get(i);
    const Wide error = std::max(distance(found.real(), wanted.real(), match),
                                distance(found.imag(), wanted.imag(), match));
    if (error == 0 && (match != Match::bits || actual.dtype == DType::boolean)) continue;
    const Wide bound = std::isinf(error) ? 0 : leeway(i, wanted);
    if (error > 0 && c.is_within(error, bound)) continue;
    throw Failure{text(actual.place_of(i), " is ", shown(c, actual, i), " against ",
                       shown(c, expected, i), error == 0 ? ", with other bits" : ""),
                  error, bound > 0 ? bound : -1};
  }
}

void expect_same(Case& c, const Sample& actual, const Sample& expected, Match match) {
  expect_close(c, actual, expected, match, [](Int, const Value&) { return 0.0L; });
}

void expect_like_core(Case& c, const Problem& problem, Match match) {
  const Samples actual = on_backend(c, problem);
  const Samples expected = all_on_core(problem);
  for (std::size_t k = 0; k < actual.size(); ++k) expect_same(c, actual[k], expected[k], match);
}

void expect_near_core(Case& c, const Problem& problem, Match match, Leeway leeway) {
  const Samples actual = on_backend(c, problem);
  expect_close(c, actual.front(), on_core(problem), match, leeway);
}

}  // namespace ndx::conformance
