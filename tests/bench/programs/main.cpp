// usage: bench_programs NAME INPUTS.npz RESULTS.npz SECONDS
// Runs a program once and saves its results, and then repeats it for SECONDS. Prints where the
// first result was made, and the seconds of the best run.
#include <algorithm>
#include <chrono>
#include <iostream>

#include "program.hpp"

int main(int argc, char** argv) {
  using namespace programs;
  if (argc != 5) {
    std::cerr << "usage: bench_programs NAME INPUTS.npz RESULTS.npz SECONDS\n";
    return 2;
  }
  Programs listed;
  for (const auto group : {algebra, grids, learning, sequences, simulations}) listed.merge(group());
  const Program& chosen = listed.at(argv[1]);
  const auto key = [](std::size_t k) { return "arr_" + std::to_string(k); };

  const auto stored = load_npz(argv[2]);
  Arrays inputs;
  for (std::size_t k = 0; k < stored.size(); ++k) inputs.push_back(stored.at(key(k)).to(backend()));
  std::map<std::string, NDArray> results;
  for (const NDArray& result : chosen(inputs)) results.emplace(key(results.size()), result);
  std::cout << results.at(key(0)).device();
  save_npz(argv[3], results);
  results.clear();

  double best = 1e9;
  for (double left = std::stod(argv[4]); left > 0;) {
    const auto start = std::chrono::steady_clock::now();
    chosen(inputs);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
    left -= taken.count();
  }
  std::cout << ' ' << best << '\n';
}
