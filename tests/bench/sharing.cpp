// One job of sharing.py: `bench_sharing JOB REPEATS`. It prints "ready", waits for a line, and then
// prints the seconds that the repeats took.
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <ndx/ndx.hpp>
#include <string>

int main(int, char** argv) {
  using namespace ndx;
  const NDArray small = Random(1).normal({200, 200}), large = Random(2).normal({1000, 1000});
  const std::map<std::string, std::function<void()>> jobs = {
      {"add", [&] { add(small, small); }},
      {"exp", [&] { exp(large); }},
      {"inv", [&] { linalg::inv(small); }},
      {"eigh", [&] { linalg::eigh(small); }},
      {"small-matmul", [&] { matmul(small, small); }},
      {"matmul", [&] { matmul(large, large); }},
  };
  const std::function<void()>& job = jobs.at(argv[1]);
  backend();
  std::cout << "ready" << std::endl;
  std::cin.get();
  const auto start = std::chrono::steady_clock::now();
  for (int left = std::stoi(argv[2]); left > 0; --left) job();
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << '\n';
}
