// ndx's half of files.py: loads one file once, and prints the seconds, the growth of the peak
// resident memory, the bytes of the result and its sum.
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>

#include "ndx/creation.hpp"
#include "ndx/csv.hpp"
#include "ndx/npy.hpp"
#include "ndx/reductions.hpp"
#include "ndx/table.hpp"

namespace {

double peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes * 1024;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("Usage: bench_files FILE; tests/bench/files.py runs it against NumPy\n", stderr);
    return 2;
  }
  const std::filesystem::path path = argv[1];
  ndx::zeros({1});  // Loading the backend is left out, as importing NumPy is.
  const double before = peak_resident_bytes();
  const auto start = std::chrono::steady_clock::now();
  const ndx::Table table =
      path.stem() == "mixed"
          ? ndx::load_table(path)
          : ndx::Table{
                {{"", path.extension() == ".npy" ? ndx::load_npy(path) : ndx::load_csv(path)}}};
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  const double growth = peak_resident_bytes() - before;
  double bytes = 0, total = 0;
  for (const ndx::Table::Column& column : table.columns) {
    bytes += static_cast<double>(column.values.size() * itemsize(column.values.dtype()));
    total += nansum(column.values.astype(ndx::DType::float64)).item<double>();
  }
  std::printf("%.6f %.0f %.0f %.17g\n", seconds.count(), growth, bytes, total);
}
