// usage: bench_programs eager|fused NAME INPUTS.npz RESULTS.npz SECONDS
// Runs a program once and saves its results, and then repeats it for SECONDS. Prints where the
// first result was made, and the seconds of the first run and of the best.
#include <algorithm>
#include <chrono>
#include <iostream>

#include "program.hpp"

namespace {

template <class Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  using namespace programs;
  if (argc != 6) {
    std::cerr << "usage: bench_programs eager|fused NAME INPUTS.npz RESULTS.npz SECONDS\n";
    return 2;
  }
  Programs listed;
  for (const auto group : {algebra, grids, learning, sequences, simulations}) listed.merge(group());
  Program chosen = listed.at(argv[2]);
  if (std::string_view(argv[1]) == "fused") chosen = fuse(chosen);
  const auto key = [](std::size_t k) { return "arr_" + std::to_string(k); };

  const auto stored = load_npz(argv[3]);
  Arrays inputs, found;
  for (std::size_t k = 0; k < stored.size(); ++k) inputs.push_back(stored.at(key(k)).to(backend()));
  const double first = seconds_for([&] { found = chosen(inputs); });
  std::cout << found.at(0).device();
  std::map<std::string, NDArray> results;
  for (NDArray& result : found) results.emplace(key(results.size()), std::move(result));
  save_npz(argv[4], results);
  results.clear();

  double best = 1e9;
  for (double left = std::stod(argv[5]); left > 0;) {
    const double taken = seconds_for([&] { chosen(inputs); });
    best = std::min(best, taken);
    left -= taken;
  }
  std::cout << ' ' << first << ' ' << best << '\n';
}
