// Principal components and nearest-neighbour classification, on every backend.
// usage: example_classify [FILE.csv]    a table whose last column is the label
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ndx/ndx.hpp>

using namespace ndx;

namespace {

constexpr Index most_components = 20;

/// Ten noisy clusters in 64 dimensions.
NDArray generated_table() {
  Random random(1);
  const NDArray labels = arange(1000) % 10;
  const NDArray points = take(random.normal({10, 64}), labels, 0) + random.normal({1000, 64}, 0, 2);
  return concat({points, labels(all, new_axis)}, 1);
}

/// The share of the variance that each principal component explains.
NDArray explained_variance(const NDArray& points) {
  const NDArray variances = square(linalg::svd(points - mean(points, 0)).s);
  return variances / sum(variances);
}

/// The label of the nearest training point for each query, in the training points' leading
/// components.
NDArray classify(const NDArray& training, const NDArray& labels, const NDArray& queries) {
  const NDArray centre = mean(training, 0);
  const NDArray axes = linalg::svd(training - centre).vt(range(0, most_components)).transpose();
  const NDArray known = matmul(training - centre, axes);
  const NDArray lengths = sum(square(known), 1);
  const NDArray nearest = empty({queries.size(0)}, DType::int64);
  for (Index first = 0; first < queries.size(0); first += 1024) {
    // |q - k|^2 less |q|^2, which is the same for every k.
    const Range batch = range(first, first + 1024);
    const NDArray projected = matmul(queries(batch) - centre, axes);
    nearest(batch) = argmin(lengths - 2 * matmul(projected, known.transpose()), 1);
  }
  return take(labels, nearest, 0);
}

/// Text counts by its codes, and rows with a gap are left out.
NDArray table_in(const char* path) {
  const NDArray whole = load_table(path).to_matrix();
  NDArray complete = whole[all_of(isfinite(whole), 1)];
  if (const Index gaps = whole.size(0) - complete.size(0); gaps > 0)
    std::printf("%ld rows with a missing or infinite value are left out.\n", gaps);
  return complete;
}

void check_table(const NDArray& table) {
  if (table.size(0) < 4 || table.size(1) < 2) {
    throw ValueError("the table has shape " + to_string(table.shape()) +
                     "; it needs at least 4 rows, and a column besides the label");
  }
}

void report(const NDArray& table) {
  check_table(table);
  const NDArray points = table(all, range(0, -1));
  const NDArray labels = table(all, -1);
  const Index rows = table.size(0);
  const Index fitted = std::min<Index>(1000, rows * 3 / 5);
  const Range training = range(0, fitted);
  const Range rest = range(fitted, none);
  std::printf(
      "%ld rows of %ld features, which sum to %.10g; up to %ld components fitted on the first %ld "
      "rows\n",
      rows, points.size(1), sum(points).item<double>(), most_components, fitted);

  std::printf("%-12s%-33s  %-21s %s\n", "backend", "variance of the first components",
              "nearest neighbour", "time");
  for (const std::string& name : backend_names()) {
    std::optional<BackendScope> scope;
    try {
      scope.emplace(name);
    } catch (const BackendError&) {
      continue;  // `ndx backends` says why; `generic`, for one, needs a library to be configured
    }
    const auto start = std::chrono::steady_clock::now();
    const NDArray shares = explained_variance(points)(range(0, 3));
    const NDArray guesses = classify(points(training), labels(training), points(rest));
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

    std::printf("%-12s", name.c_str());
    for (const double share : shares.to_vector<double>()) std::printf("%.8f ", share);
    std::printf(" %4ld of %ld right %9.1f ms\n", sum(guesses == labels(rest)).item<Index>(),
                rows - fitted, time.count());
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    backend();  // fails, with the reason, if there is none to run on
    if (argc < 2) std::puts("No file was given, so this is generated data, from seed 1.");
    report(argc < 2 ? generated_table() : table_in(argv[1]));
    return 0;
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
