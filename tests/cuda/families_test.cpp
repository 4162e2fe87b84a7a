// Every family of kernels in every dtype, at sizes that have whole packs, tails and several blocks.
#include <regex>
#include <set>

#include "cuda/gpu.hpp"
#include "runtime/compiler.hpp"
#include "runtime/headers.hpp"

namespace ndx::test {
namespace {

/// Whole numbers from 0 to 4, which every dtype holds, and whose short sums are exact.
NDArray digits(DType dtype, const Shape& shape) {
  NDArray values;
  {
    const BackendScope on_cpu("reference");
    values = Random(7).integers(shape, 0, 5).astype(dtype);
  }
  return values.to(backend());
}

void check_families(DType dtype) {
  const auto line = [&] { return digits(dtype, {2203}); };
  const auto table = [&] { return digits(dtype, {70, 40}); };
  const auto picks = [] { return digits(DType::int16, {300}) * 7; };
  CHECK_AS_ON_CPU(line() * line());
  CHECK_AS_ON_CPU(table().transpose().copy() * digits(dtype, {70, 40}).transpose());
  CHECK_AS_ON_CPU(sum(digits(dtype, {20'003})), 1);
  CHECK_AS_ON_CPU(cumsum(line()), 1);
  CHECK_AS_ON_CPU(linspace(0, 1, 1500, dtype));
  CHECK_AS_ON_CPU(table()[picks()]);
  CHECK_AS_ON_CPU([&] {
    NDArray target = table();
    scatter_update(ScatterOp::add, target, picks(), digits(dtype, {300, 40}), {1});
    return target;
  }());
  CHECK_AS_ON_CPU(flatnonzero(line()));
  CHECK_AS_ON_CPU(sort(table()));
  CHECK_AS_ON_CPU(searchsorted(sort(line()), line()));
  CHECK_AS_ON_CPU(matmul(table(), table().transpose()), 1);
  CHECK_AS_ON_CPU(convolve(table(), digits(dtype, {2, 3})), 1);
  if (is_complex(dtype)) return;
  CHECK_AS_ON_CPU(softmax(table(), 1), 4);
  CHECK_AS_ON_CPU(median(table(), 1));
  CHECK_AS_ON_CPU(histogram(line(), array({0.0, 1.5, 4.0})).counts);
  CHECK_AS_ON_CPU(bincount(picks(), {.weights = digits(dtype, {300})}));
}

void check_random(DType dtype) {
  if (dtype >= DType::float16) {
    CHECK_AS_ON_CPU(Random(1).normal({2100}, 0, 1, dtype));
  } else {
    CHECK_AS_ON_CPU(Random(1).bernoulli({2100}, 0.3, dtype));
  }
}

/// The sources of the kernels that this process has made.
std::vector<std::string> kept_sources() {
  std::vector<std::string> sources;
  for (const auto& entry : std::filesystem::directory_iterator(std::getenv("XDG_CACHE_HOME") +
                                                               std::string("/ndx/kernels"))) {
    const std::string text = read_file(entry);
    const std::size_t start = text.find('\n');
    sources.push_back(text.substr(start, text.rfind('\n', text.find('\0')) - start));
  }
  return sources;
}

TEST_CASE("every family gives the CPU's results in every dtype, and compiles to machine code") {
  for (const DType dtype : every_dtype) {
    INFO(std::string(to_string(dtype)));
    check_families(dtype);
    check_random(dtype);
  }
  // The simulator reads only PTX.
  std::set<std::string> families;
  const cuda::Compiler oldest(75), later(90);
  bool is_oldest = false;
  for (const std::string& source : kept_sources()) {
    INFO(source);
    CHECK(((is_oldest = !is_oldest) ? oldest : later).compile(source).starts_with("\177ELF"));
    std::smatch family;
    REQUIRE(std::regex_search(source, family, std::regex("kernels/families/\\w+\\.hpp")));
    families.insert(family.str());
  }
  for (const std::string name : cuda::header_names) {
    if (name.starts_with("kernels/families/")) CHECK_MESSAGE(families.contains(name), name);
  }
}

}  // namespace
}  // namespace ndx::test
