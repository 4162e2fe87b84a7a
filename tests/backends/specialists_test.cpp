// Backends that are the default for some tasks, and onednn, which is one.
#include "fixtures/sandbox.hpp"
#include "ndx/ndx.hpp"
#include "support/plain.hpp"
#include "support/scoped_threads.hpp"
#include "support/seed.hpp"

namespace ndx::test {
namespace {

constexpr char for_softmax[] =
    R"("roles": ["primitives"], "default_for": {"softmax": ["float32"]})";

TEST_CASE_FIXTURE(Sandbox,
                  "a specialist is loaded for its own tasks alone, and never by priority") {
  add_backend("soft", fixture_library("softmax_backend"),
              for_softmax + std::string(R"(, "priority": 99)"));
  CHECK(host({"softmax64", "is-mapped:softmax_backend", "softmax32",
              "is-mapped:softmax_backend"}) == "0.25\nabsent\n0.25\nmapped\n");
  CHECK(host({"name"}) != "soft\n");
  CHECK_HOLDS(ndx({"backends"}).output, "the default fallback for softmax of float32");
  environment["NDX_PLUGINS"] = "profile";
  CHECK_HOLDS(host({"softmax32"}), " soft ");
  configure(R"({"fallback": ["reference"]})");
  CHECK(host({"softmax32"}).find(" soft ") == std::string::npos);
}

TEST_CASE_FIXTURE(Sandbox, "a specialist that cannot load is passed over") {
  add_backend("soft", fixture_library("lacks_library"), for_softmax);
  CHECK(host({"softmax32", "softmax32"}) == "0.25\n0.25\n");
  add_backend("soft", fixture_library("softmax_backend"),
              R"("default_for": {"softmax": ["real"]})");
  check_refused({"load:soft"}, {"there is no dtype \"real\"", "float32"});
}

TEST_CASE("onednn multiplies exactly in blocks, batches and every order" *
          doctest::skip(!was_built("onednn"))) {
  SEEDED_GENERATOR(generator);
  Random random(generator());
  for (const DType dtype : {DType::float32, DType::bfloat16}) {
    for (const Shape& sizes : {Shape{1, 17, 33, 19}, Shape{1, 300, 131, 270},
                               Shape{1, 40, 200, 1100}, Shape{5, 64, 64, 48}}) {
      const NDArray a = random.integers({sizes[0], sizes[1], sizes[2]}, -1, 2);
      const NDArray b = random.integers({sizes[2], sizes[3]}, -1, 2);
      const NDArray expected = matmul(a, b).astype(dtype);
      const BackendScope scope("onednn");
      for (const int count : {1, 3}) {
        const ScopedThreads threads(count);
        INFO(sizes, " in ", dtype, " on ", count);
        const NDArray turned = matrix_transpose(matrix_transpose(a).astype(dtype).copy());
        CHECK(array_equal(matmul(a.astype(dtype), b.astype(dtype)), expected));
        CHECK(array_equal(matmul(turned, b.astype(dtype).copy(Order::f)), expected));
      }
    }
  }
}

TEST_CASE("onednn convolves exactly, with gradients, in every rank" *
          doctest::skip(!was_built("onednn"))) {
  SEEDED_GENERATOR(generator);
  Random random(generator());
  const nn::ConvOptions options{.stride = 2, .padding = 1, .groups = 2};
  const auto total = [&](const std::vector<NDArray>& v) {
    return sum(square(nn::conv(v[0], v[1], options)));
  };
  for (const auto& [images, filters] : {std::pair<Shape, Shape>{{3, 16, 301}, {24, 8, 5}},
                                        {{5, 6, 27, 30}, {34, 3, 3, 2}},
                                        {{2, 8, 9, 8, 11}, {16, 4, 2, 3, 3}}}) {
    const NDArray a = random.integers(images, -1, 2), b = random.integers(filters, -1, 2);
    const auto expected =
        grad(total)(std::vector{a.astype(DType::float64), b.astype(DType::float64)});
    const BackendScope scope("onednn");
    const std::vector singles{a.astype(DType::float32).copy(Order::f), b.astype(DType::float32)};
    CHECK(array_equal(nn::conv(singles[0], singles[1], options), nn::conv(a, b, options)));
    const auto found = grad(total)(singles);
    CHECK((array_equal(found[0], expected[0]) && array_equal(found[1], expected[1])));
  }
}

TEST_CASE_FIXTURE(Sandbox,
                  "fftw transforms only when it is named" * doctest::skip(!was_built("fftw"))) {
  environment["NDX_PLUGINS"] = "profile";
  CHECK(host({"fft"}).find(" fftw ") == std::string::npos);
  environment["NDX_BACKEND"] = "fftw";
  const std::string output = host({"fft"});
  CHECK(output.starts_with("8\n"));
  CHECK_HOLDS(output, " fftw ");
}

TEST_CASE("no default backend flushes the subnormal terms of a bfloat16 product") {
  const NDArray tiny = full({64, 64}, 0x1p-130, DType::bfloat16);
  CHECK(all_of(matmul(tiny, full({64, 64}, 0x1p20, DType::bfloat16)) == 0x1p-104));
  const NDArray small = full({64, 64}, 0x1p-68, DType::bfloat16);
  CHECK(holds(matmul(small, small)(5, 7), {}, {0x1p-130}));
}

}  // namespace
}  // namespace ndx::test
