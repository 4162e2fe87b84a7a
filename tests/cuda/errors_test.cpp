#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "cuda/gpu.hpp"

namespace ndx::test {
namespace {

/// The simulated GPU, behind what the folder holds.
Environment with_libraries(const TemporaryFolder& first, Environment more = {}) {
  more["LD_LIBRARY_PATH"] = first.path().string() + ":" NDX_SIMULATED_GPU;
  return more;
}

void check_unavailable(Environment environment, const std::string& cause) {
  CHECK_HOLDS(run({tool(), "backends"}, environment).output, cause);
  const Finished attempt = conform("iota", environment);
  CHECK(attempt.status == 1);
  CHECK_HOLDS(attempt.output + attempt.errors, cause);
}

template <class Action>
std::string lack_of_memory(Action action) {
  try {
    action();
  } catch (const std::bad_alloc& error) {
    return error.what();
  }
  return "there was enough";
}

TEST_SUITE("simulated") {
  TEST_CASE("a backend that cannot start says why") {
    const TemporaryFolder folder;
    SUBCASE("no driver") {
      folder.write("libcuda.so.1", "");
      check_unavailable(with_libraries(folder), "NVIDIA's driver could not be loaded");
    }
    SUBCASE("the toolkit's stub") {
      std::filesystem::create_symlink(NDX_CUDA_STUB, folder.path() / "libcuda.so.1");
      check_unavailable(with_libraries(folder), "only the toolkit's stub");
    }
    SUBCASE("no GPU") {
      check_unavailable(with_libraries(folder, {{"NDX_SIMULATED_GPUS", "0"}}), "finds no GPU");
    }
    SUBCASE("an old driver") {
      check_unavailable(with_libraries(folder, {{"NDX_SIMULATED_DRIVER", "12040"}}),
                        "driver is for CUDA 12");
    }
    SUBCASE("no NVRTC") {
      folder.write("libnvrtc.so.13", "");
      check_unavailable(with_libraries(folder), "NVRTC could not be loaded");
    }
  }

  TEST_CASE(
      "a library that is loaded late is named when it is missing, and other work needs none") {
    const TemporaryFolder folder;
    folder.write("libcublas.so.13", "");
    folder.write("libcusolver.so.12", "");
    CHECK(conform("iota", with_libraries(folder)).status == 0);
    CHECK_HOLDS(conform("matmul", with_libraries(folder)).output, "cuBLAS could not be loaded");
    CHECK_HOLDS(conform("qr", with_libraries(folder)).output, "cuSOLVER could not be loaded");
  }

  TEST_CASE("a library that fails on a full card says that it is full") {
    const TemporaryFolder folder;
    CHECK_HOLDS(conform("qr", with_libraries(folder, {{"NDX_SIMULATED_MEBIBYTES", "2"}})).output,
                "lack of memory");
  }

  TEST_CASE("the options choose a GPU, and bad ones are named") {
    const TemporaryFolder folder;
    const auto with = [&](const std::string& options) {
      const auto file =
          folder.write("ndx.json", R"({"backends": {"cuda": {"options": {)" + options + "}}}}");
      return with_libraries(folder, {{"NDX_CONFIG", file}, {"NDX_SIMULATED_GPUS", "2"}});
    };
    CHECK_HOLDS(output_of({tool(), "backends"}, with(R"("gpu": 1)")), "simulated GPU 1");
    check_unavailable(with(R"("gpu": 2)"), "no GPU 2 among the 2");
    check_unavailable(with(R"("gpu": -1)"), R"("gpu" is -1; give a whole number)");
    check_unavailable(with(R"("pool_mebibytes": "2 GiB")"), R"("pool_mebibytes" is 2 GiB)");
    check_unavailable(with(R"("tf32": "yes")"), "give true or false");
    check_unavailable(with(R"("device": 1)"),
                      "use one of: gpu, pool_mebibytes, tf32, kernel_cache");
  }

  TEST_CASE("the GPU is not chosen unless it is named") {
    const TemporaryFolder folder;
    const std::string listing =
        output_of({tool(), "backends"},
                  with_libraries(folder, {{"NDX_CONFIG", folder.write("ndx.json", "{}")}}));
    CHECK_HOLDS(listing, "simulated GPU 0");
    CHECK(listing.find("Selected: cuda") == std::string::npos);
    const std::vector<std::string> names = backend_names();
    CHECK(std::find(names.begin(), names.end(), "cuda") == names.end());
  }

  TEST_CASE("the backend asks only for functions that NVIDIA's own libraries have") {
    const auto symbols_of = [](const std::string& library) {
      return output_of({"nm", "-D", "--defined-only", "--without-symbol-versions", "-j", library});
    };
    std::string real = '\n' + symbols_of(NDX_CUDA_STUB);
    for (const char* name : {"/libcublas.so", "/libcusolver.so", "/libcufft.so"})
      real += symbols_of(NDX_CUDA_LIBRARY_DIR + std::string(name));
    // The simulated libraries have all that the backend calls.
    std::istringstream names(symbols_of(NDX_SIMULATED_GPU "/libcuda.so.1"));
    int count = 0;
    for (std::string name; names >> name;) {
      if (!name.starts_with("cu")) continue;
      ++count;
      CHECK_MESSAGE(real.find('\n' + name + '\n') != std::string::npos, name);
    }
    CHECK(count > 100);
  }
}

TEST_CASE("after a full card the program goes on") {
  const NDArray kept = arange(1000);
  const std::string message = lack_of_memory([] { (void)empty({Index{1} << 37}, DType::float64); });
  CHECK_HOLDS(message, "1048576 MiB are wanted");
  CHECK_HOLDS(message, "MiB free");
  CHECK(sum(kept).item<Index>() == 499500);
}

TEST_CASE("the pool keeps to its limit, and a primitive that runs out frees what it took") {
  const BackendScope scope("limited");
  const NDArray a = ones({3 << 20}, DType::uint8);
  CHECK_HOLDS(lack_of_memory([&] { (void)a.astype(DType::int16); }), "limited to 8 MiB");
  for (int round = 0; round < 3; ++round)
    CHECK_HOLDS(lack_of_memory([&] { (void)sort(a(range(0, 1 << 20))); }), "pool_mebibytes");
  CHECK(max(ones({4 << 20}, DType::uint8)).item<int>() == 1);
  // Each takes up a whole MiB.
  std::vector<NDArray> blocks;
  lack_of_memory([&] {
    while (true) blocks.push_back(zeros({(1 << 19) + 1}, DType::uint8));
  });
  CHECK(blocks.size() == 5);
}

TEST_CASE("a batch of eigenproblems is cut to the workspace that there is room for") {
  const BackendScope scope("limited");
  const NDArray scales = arange(1.0, 301.0).reshape({300, 1});
  CHECK(allclose(linalg::eigvalsh(array({{2.0, 1.0}, {1.0, 2.0}}) * scales(ellipsis, new_axis)),
                 array({1, 3}) * scales));
}

TEST_CASE("a forked child is told that it cannot use the GPU") {
  const NDArray a = arange(4);
  const pid_t child = fork();
  if (child == 0) {
    int told = 0;
    for (const bool is_raw : {false, true}) {
      try {
        is_raw ? (void)backend().lapack().getrf(wrap(std::vector{1.0}.data(), {1, 1}))
               : (void)sum(a);
      } catch (const BackendError& error) {
        told +=
            std::string_view(error.what()).find("forked child") != std::string_view::npos ? 1 : 0;
      }
    }
    _exit(told);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(WEXITSTATUS(status) == 2);
  CHECK(sum(a).item<int>() == 6);
}

}  // namespace
}  // namespace ndx::test
