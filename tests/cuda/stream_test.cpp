// What is launched, what waits, and how memory is shared.
#include <dlpack/dlpack.h>

#include <ndx/dlpack.hpp>
#include <thread>

#include "cuda/gpu.hpp"

namespace ndx::test {
namespace {

using simulator::Counters;

template <class Work>
Index added_to(std::int64_t Counters::*counter, Work work) {
  const Index before = simulated()->*counter;
  work();
  return simulated()->*counter - before;
}

TEST_SUITE("simulated") {
  TEST_CASE("a fused chain is one kernel, with its reduction too") {
    const NDArray a = ones({30, 40}), b = arange(40.0);
    const auto chain = fuse([](auto x, auto y) { return where(x > y, exp(x) * 2, y - x) / 3; });
    const auto total = fuse([](auto x, auto y) { return sum(square(x - y), 1); });
    CHECK(added_to(&Counters::launches, [&] { (void)chain(a, b); }) == 1);
    CHECK(added_to(&Counters::launches, [&] { (void)total(a, b); }) == 1);
  }

  TEST_CASE("a training step neither waits for the GPU nor, once warm, asks it for memory") {
    const NDArray x = ones({32, 20}, DType::float32), target = array({1.F, 0.F, 0.F}).to_host();
    NDArray weights = full({20, 3}, 0.1, DType::float32);
    const auto step = fuse([&] {
      weights -= 0.1 * grad([&](const NDArray& w) {
                   return -mean(log_softmax(relu(matmul(x, w)), 1) * target);
                 })(weights);
    });
    step();
    synchronize();
    CHECK(added_to(&Counters::waits, step) == 0);
    CHECK(added_to(&Counters::allocations, step) == 0);
    CHECK(weights(0, 0).item<float>() > 0.1F);
  }

  TEST_CASE("TF32 is used only where it is asked for") {
    const auto multiply = [] {
      (void)matmul(ones({20, 20}, DType::float32), ones({20, 20}, DType::float32));
    };
    CHECK(added_to(&Counters::tf32_products, multiply) == 0);
    const BackendScope scope("hasty");
    CHECK(added_to(&Counters::tf32_products, multiply) == 1);
  }

  TEST_CASE("DLPack orders the two streams without waiting") {
    int others_stream = 0;
    DLManagedTensorVersioned* tensor = nullptr;
    const NDArray a = arange(6);
    CHECK(added_to(&Counters::waits, [&] { tensor = to_dlpack(a, &others_stream); }) == 0);
    void* const own_stream = simulated()->recorded_stream;
    CHECK(simulated()->waiting_stream == &others_stream);
    const NDArray back = from_dlpack(tensor, &others_stream);
    CHECK(simulated()->recorded_stream == &others_stream);
    CHECK(simulated()->waiting_stream == own_stream);
  }
}

TEST_CASE("DLPack shares the GPU's memory without a copy, for as long as either side needs it") {
  NDArray a = arange(6).reshape({2, 3});
  {
    DLManagedTensor* const tensor = to_dlpack_legacy(flip(a, 1));
    CHECK(tensor->dl_tensor.device.device_type == kDLCUDA);
    CHECK(tensor->dl_tensor.device.device_id == 0);
    const NDArray b = from_dlpack(tensor);
    CHECK(b.device() == "cuda");
    b(0, 0) = 9;
    CHECK(a.to_vector<int>() == std::vector{0, 1, 9, 3, 4, 5});
    a += b;  // which overlap
    CHECK(b.to_vector<int>() == std::vector{9, 2, 9, 8, 8, 8});
    CHECK_ERROR(ValueError, a.data<Index>(), "DLPack", "to_host()");
    CHECK_ERROR(ValueError, b.data<Index>(), "DLPack", "to_host()");
  }
  CHECK(a.data<Index>()[1] == 2);

  const NDArray survivor = from_dlpack(to_dlpack(arange(3)));
  CHECK(sum(survivor + full({3}, 10)).item<int>() == 33);

  DLManagedTensor* const elsewhere = to_dlpack_legacy(survivor);
  elsewhere->dl_tensor.device.device_id = 5;
  CHECK_ERROR(ValueError, from_dlpack(elsewhere), "number 5", "cuda");
  elsewhere->deleter(elsewhere);
}

TEST_CASE("threads share the GPU") {
  Index sums[4] = {};
  {
    std::vector<std::jthread> threads;
    for (Index& total : sums) {
      threads.emplace_back([&total] {
        for (int round = 0; round < 50; ++round)
          total += sum(array({1, 2, 3}) * round).item<Index>();
      });
    }
  }
  for (const Index total : sums) CHECK(total == 6 * 49 * 25);
}

TEST_CASE("many small uploads keep their values while they wait for their turn") {
  std::vector<NDArray> arrays;
  std::vector<float> values(50'000);
  for (int k = 0; k < 60; ++k) {
    std::fill(values.begin(), values.end(), static_cast<float>(k));
    arrays.push_back(wrap(values.data(), {50'000}).to(backend()));
  }
  for (int k = 0; k < 60; ++k)
    CHECK(arrays[k].to_vector<float>() == std::vector<float>(50'000, static_cast<float>(k)));
}

}  // namespace
}  // namespace ndx::test
