// The ways in which the host cuts work into kernels and vendors' calls, each with a shape that
// takes it.
#include "cuda/gpu.hpp"

namespace ndx::test {
namespace {

NDArray noise(const Shape& shape, DType dtype = DType::float32) {
  NDArray values;
  {
    const BackendScope on_cpu("reference");
    values = Random(3).normal(shape, 0, 1, dtype);
  }
  return values.to(backend());
}

NDArray wholes(const Shape& shape) { return (noise(shape) * 50).astype(DType::int32); }

TEST_CASE("maps take packs, single elements and tiles") {
  CHECK_AS_ON_CPU(noise({37, 64}) + noise({64}) * noise({37, 1}));
  CHECK_AS_ON_CPU(noise({5001})(range(1, none)) - noise({5000}));
  CHECK_AS_ON_CPU(noise({3, 50, 33}).permute({0, 2, 1}) * flip(noise({3, 33, 50})));
  CHECK_AS_ON_CPU(noise({2, 3, 2, 3, 2, 3, 2, 3}).transpose().flatten());
}

TEST_CASE("reductions run along and across memory, in one block and in many") {
  for (const Shape& shape :
       {Shape{3, 70'000}, Shape{70'000, 3}, Shape{300, 400}, Shape{9000, 12}}) {
    for (const int axis : {0, 1}) {
      INFO(shape, " along ", axis);
      CHECK_AS_ON_CPU(sum(wholes(shape), axis));
      CHECK_AS_ON_CPU(argmax(wholes(shape), axis));
      CHECK_AS_ON_CPU(var(noise(shape) + 1000, axis), 1);
      CHECK_AS_ON_CPU(cumsum(wholes(shape), axis));
      CHECK_AS_ON_CPU(log_softmax(noise(shape), axis), 2);
    }
  }
  CHECK_AS_ON_CPU(softmax(noise({3, 16384}), 1), 4);
  CHECK_AS_ON_CPU(softmax(noise({3, 8191}), 1), 4);
  CHECK_AS_ON_CPU(argmin(wholes({20, 30, 40}).transpose()));
}

TEST_CASE("sorts take short lines together, and long ones together or apart") {
  for (const Shape& shape : {Shape{700, 5}, Shape{3, 2048}, Shape{5, 2049}, Shape{2, 9000}}) {
    INFO(shape);
    CHECK_AS_ON_CPU(argsort(wholes(shape)));
    CHECK_AS_ON_CPU(sort(wholes(shape) + wholes(shape).transpose().flatten().reshape(shape) *
                                             std::complex<float>(0, 1)));
  }
}

TEST_CASE("products fold batches, cross them, and cut long sums") {
  CHECK_AS_ON_CPU(matmul(noise({6, 9, 20}), noise({20, 11})), 8);
  CHECK_AS_ON_CPU(matmul(noise({3, 1, 9, 20}), noise({4, 11, 20}).permute({0, 2, 1})), 8);
  CHECK_AS_ON_CPU(matmul(flip(noise({9, 20})), noise({20, 22})(all, range(0, none, 2))), 8);
  CHECK_AS_ON_CPU(matmul(noise({9, 20'000}), noise({20'000, 9})), 64);
  CHECK_AS_ON_CPU(matmul(wholes({2, 130, 21}), wholes({21, 67})));
}

TEST_CASE("systems are solved one by one and in batches") {
  for (const Shape& shape : {Shape{90, 90}, Shape{2, 90, 90}, Shape{40, 6, 6}}) {
    INFO(shape);
    const auto definite = [&] {
      const NDArray a = noise(shape, DType::float64);
      return matmul(a, swapaxes(a, -1, -2)) + 9 * eye(shape[1]);
    };
    CHECK_AS_ON_CPU(linalg::solve(flip(definite(), -2), noise({3, 1, shape[1], 2}, DType::float64)),
                    1000);
    CHECK_AS_ON_CPU(linalg::solve(definite(), noise({shape[1]}, DType::float64) * 1e-200), 1000);
    CHECK_AS_ON_CPU(linalg::cholesky(definite()), 100);
    CHECK_AS_ON_CPU(linalg::eigvalsh(definite()), 100);
  }
}

// A wrong argument would only send the work back to the CPU, and a run without any passes fails.
TEST_CASE("NVIDIA's libraries take every kind of call" * doctest::test_suite("long")) {
  const auto check_taken = [](const char* option, const char* name) {
    CHECK_MESSAGE(
        run({tool(), "conform", "--backend", "cuda", option, name, "--kind", "medium"}).status == 0,
        std::string(name));
  };
  for (const char* name : {"matmul", "triangular_solve", "solve", "lu", "cholesky", "qr", "svd",
                           "eigh", "eig", "lstsq", "fft", "conv"})
    check_taken("--primitive", name);
  for (const char* name : {"gemm", "symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmm",
                           "ormqr", "unmqr", "sygvd", "hegvd"})
    check_taken("--routine", name);
}

TEST_CASE("places beyond 2^31 are reached") {
  constexpr Index size = (Index{1} << 31) + (Index{1} << 20), step = Index{1} << 19;
  const NDArray whole = empty({size}, DType::uint8), marks = whole(range(0, none, step));
  marks.assign(1);
  whole[array({size - step})] = 9;
  CHECK(sum(marks).item<Index>() == size / step + 8);
  CHECK(argmax(marks).item<Index>() == size / step - 1);
  CHECK(take(whole, array({size - step, Index{0}})).to_vector<int>() == std::vector{9, 1});
}

TEST_CASE("more than 2^31 elements are counted" * doctest::test_suite("long")) {
  constexpr Index size = (Index{1} << 31) + 77;
  const NDArray whole = ones({size}, DType::uint8);
  whole(size - 2) = 5;
  CHECK(sum(whole).item<Index>() == size + 4);
  CHECK(argmax(whole).item<Index>() == size - 2);
}

}  // namespace
}  // namespace ndx::test
