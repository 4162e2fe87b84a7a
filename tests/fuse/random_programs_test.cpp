// Seeded programs over views, overlapping writes and reductions, run plainly and inside fuse.
#include <doctest/doctest.h>

#include <random>

#include "fuse/bits.hpp"
#include "support/scoped_threads.hpp"
#include "support/seed.hpp"

namespace ndx::test {
namespace {

/// Its choices depend on the seed and on the values alone, so that both runs make the same ones.
class RandomProgram {
public:
  explicit RandomProgram(std::uint64_t seed) : choices_(seed), draws_(seed) {
    const Shape shapes[] = {{96, 96},    {130, 301}, {3, 70, 70}, {20'000},
                            {2, 40'000}, {1100, 9},  {4, 2, 9000}};
    shape_ = shapes[below(std::size(shapes))];
  }

  std::vector<NDArray> start() {
    const DType dtypes[] = {DType::float64, DType::float32, DType::int32, DType::complex128,
                            DType::float16};
    const std::size_t kinds = below(3) == 0 ? std::size(dtypes) : 2;
    std::vector<NDArray> arrays;
    arrays.reserve(4);
    for (int k = 0; k < 4; ++k) {
      const NDArray values = (draws_.normal(shape_) * 3).astype(dtypes[below(kinds)]);
      arrays.push_back(values.copy(below(5) == 0 ? Order::f : Order::c));
    }
    return arrays;
  }

  /// Returns what it has read on the way.
  std::vector<NDArray> run(std::vector<NDArray>& arrays, int steps) {
    arrays_ = &arrays;
    for (int i = 0; i < steps; ++i) {
      try {
        step();
      } catch (const DTypeError&) {
        seen_.push_back(scalar(i));
      }
    }
    return std::move(seen_);
  }

private:
  std::size_t below(std::size_t count) { return choices_() % count; }
  NDArray& any_array() { return (*arrays_)[below(arrays_->size())]; }
  int any_axis() { return static_cast<int>(below(shape_.size())); }

  /// A view of the common shape, less `margin` along the last axis.
  NDArray view(Index margin, bool may_repeat) {
    NDArray x = any_array();
    const std::size_t kind = below(12);
    if (kind == 0) x = flip(x, any_axis());
    if (kind == 1 && x.rank() > 1 && x.size(-1) == x.size(-2)) x = matrix_transpose(x);
    if (kind == 2 && is_complex(x.dtype())) x = imag(x);
    if (kind == 3 && may_repeat && x.rank() > 1) x = broadcast_to(x(-1), shape_);
    const auto first = static_cast<Index>(below(margin + 1));
    return x(ellipsis, range(first, shape_[-1] - margin + first));
  }

  NDArray formula(Index margin, int depth) {
    if (depth == 0) return view(margin, true);
    NDArray a = formula(margin, static_cast<int>(below(depth)));
    const std::size_t kind = below(14);
    if (kind >= 7) return of_one(std::move(a), kind);
    NDArray b = formula(margin, depth - 1);
    switch (kind) {
      case 0: return a + b;
      case 1: return std::move(a) - std::move(b);
      case 2: return tanh(a) * std::move(b);
      case 3: return std::move(a) * 0.25 + b;
      case 4: return maximum(a, b);
      case 5: return where(a < b, a, 1);
      default: return a / (abs(b) + 1);
    }
  }

  NDArray of_one(NDArray a, std::size_t kind) {
    constexpr ReduceOptions keep{.keepdims = true};
    const int axis = any_axis();
    switch (kind) {
      case 7: return a - max(a, axis, keep);
      case 8: return a.astype(DType::float32);
      case 9: return -a * (a + 1) / 64;
      // Sums of small whole numbers are exact in any order.
      case 10:
        return a + sum(real(a).astype(DType::int8).astype(DType::float64), axis, keep) / 4096;
      case 11: return a + argmin(a, axis, keep) % 3;
      case 12: return a.copy(below(4) == 0 ? Order::f : Order::c);
      default: return a + count_nonzero(real(a) > 1, axis, keep) % 5;
    }
  }

  void step() {
    const auto margin = static_cast<Index>(below(2) * below(3));
    const std::size_t kind = below(20);
    const NDArray value = formula(kind < 6 ? 0 : margin, static_cast<int>(below(4)));
    if (kind < 6) {
      any_array() = value.is_writable() && value.shape() == shape_ ? value : value.copy();
      return;
    }
    NDArray target = view(margin, false);
    switch (kind) {
      case 6: target.assign(below(5)); break;
      case 7: target(0) = value(-1); break;
      case 8: target[real(value) > 2] = 1; break;
      case 9: target.assign(draws_.uniform(target.shape())); break;
      case 10: seen_.push_back(value.ravel()(below(100)).copy()); break;
      case 11: target -= cumsum(real(value) > 0, any_axis()) % 2; break;
      case 12:
        if (real(value.flatten()(7)) > 0) target *= -1;
        break;
      case 13: seen_.push_back(min(value, any_axis())); break;
      case 14: fuse([&] { subtract(value, 1, target); })(); break;
      case 15:
      case 16: target += value; break;
      default: target.assign(value);
    }
  }

  std::mt19937_64 choices_;
  Random draws_;
  Shape shape_;
  std::vector<NDArray>* arrays_ = nullptr;
  std::vector<NDArray> seen_;
};

TEST_CASE("random programs give the same bits inside fuse") {
  SEEDED_GENERATOR(generator);
  const char* rounds = std::getenv("NDX_FUSE_PROGRAMS");
  for (int round = 0; round < (rounds != nullptr ? std::stoi(rounds) : 60); ++round) {
    INFO("program ", round);
    const std::uint64_t seed = generator();
    const ScopedThreads threads(1 + round % 3);
    const auto results = [&](bool is_fused) {
      RandomProgram program(seed);
      std::vector<NDArray> arrays = program.start();
      const std::vector<NDArray> given = arrays;
      const auto run = [&] { return program.run(arrays, 3 + static_cast<int>(seed % 40)); };
      std::vector<NDArray> all_of_them = is_fused ? fuse(run)() : run();
      all_of_them.insert(all_of_them.end(), arrays.begin(), arrays.end());
      all_of_them.insert(all_of_them.end(), given.begin(), given.end());
      return all_of_them;
    };
    const std::vector<NDArray> plain = results(false), fused = results(true);
    REQUIRE(plain.size() == fused.size());
    for (std::size_t k = 0; k < plain.size(); ++k)
      CHECK_MESSAGE(same_bits(plain[k], fused[k]), "result ", k);
  }
}

TEST_CASE("fused sums keep their bound, and their bits on any threads") {
  Random random(seed());
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Shape& shape : {Shape{700, 301}, Shape{30'000, 3}, Shape{3, 90'000}}) {
      const NDArray x = random.uniform(shape, -1, 2).astype(dtype);
      const std::vector<double> terms = (x * x - x).to_vector<double>();
      for (const int axis : {0, 1}) {
        std::vector<long double> exact(shape[1 - axis]), sizes(exact.size());
        for (Index i = 0; i < x.size(); ++i) {
          exact[axis == 0 ? i % shape[1] : i / shape[1]] += terms[i];
          sizes[axis == 0 ? i % shape[1] : i / shape[1]] += std::abs(terms[i]);
        }
        const auto total = fuse([&] { return sum(x * x - x, axis); });
        const std::vector<double> found = total().to_vector<double>();
        const double epsilon = dtype == DType::float32 ? 0x1p-23 : 0x1p-52;
        int beyond = 0;
        for (std::size_t i = 0; i < found.size(); ++i)
          beyond += std::abs(found[i] - exact[i]) > 4 * epsilon * sizes[i];
        CHECK(beyond == 0);
        const ScopedThreads others(num_threads() == 3 ? 1 : 3);
        CHECK(total().to_vector<double>() == found);
      }
    }
  }
}

}  // namespace
}  // namespace ndx::test
