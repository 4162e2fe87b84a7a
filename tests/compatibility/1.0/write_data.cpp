// Wrote the files in data/, when built against release 1.0.
#include <limits>
#include <ndx/ndx.hpp>

int main() {
  using namespace ndx;
  using Complex = std::complex<double>;
  using sparse::Symmetry;
  const double inf = std::numeric_limits<double>::infinity();
  const double nan = std::numeric_limits<double>::quiet_NaN();

  const NDArray small = array({{0, 1, 2}, {3, 40, 127}});
  std::map<std::string, NDArray> every;
  for (int i = 0; i < 15; ++i) {
    const auto dtype = static_cast<DType>(i);
    if (dtype != DType::bfloat16) every.emplace(to_string(dtype), small.astype(dtype));
  }
  const NDArray edges = array({{0.1, -0.0, nan}, {-inf, 5e-324, 1e300}});
  const NDArray waves =
      array<Complex>({{Complex(1), Complex(2, -0.5)}, {Complex(2, 0.5), Complex(-3)}});
  const NDArray wide = array<std::int64_t>({INT64_MIN, 9007199254740993});

  save_npy("edges.npy", edges);
  save_npy("columns.npy", small.transpose());
  save_npy("scalar.npy", scalar(Complex(1.5, -2), DType::complex64));
  save_npy("empty.npy", zeros({0, 3}, DType::uint16));
  create_npy("mapped.npy", {2, 2}, DType::float32, Order::f)(0, 1) = 2.5;

  save_npz("stored.npz", every);
  save_npz("deflated.npz", {{"layer/größe", edges}, {"x.npy", wide}}, {.compressed = true});
  save_npz("empty.npz", {});

  save_csv("edges.csv", edges, {.names = {"=1+1", "say \"hi\",\nagain", "2019"}});
  save_csv("commas.csv", edges, {.delimiter = ';', .decimal = ','});
  save_csv("marks.txt", small, {.delimiter = ' ', .names = {"***", "##", "z"}});
  save_csv("stars.csv", small, {.names = {"***", ".", "####"}});
  save_csv("quotes.csv", small, {.names = {"'***", "'.", "'\uFF11"}});
  save_csv("waves.tsv", waves, {.delimiter = '\t', .names = {"TRUE", ""}});
  save_csv("wide.csv", wide, {.names = {"#"}});
  save_csv("gaps.csv", array({nan, 1.0, nan}));
  save_csv("header.csv", zeros({0, 2}), {.names = {"x", "y"}});

  sparse::save_mtx("edges.mtx", edges, {.comment = "two\nlines"});
  sparse::save_mtx("small.mtx", sparse::Coo(small));
  sparse::save_mtx("waves.mtx", sparse::Coo(waves), {.symmetry = Symmetry::hermitian});
  sparse::save_mtx("skew.mtx", array({{0, -7}, {7, 0}}), {.symmetry = Symmetry::skew_symmetric});
  sparse::save_mtx("pattern.mtx", waves, {.symmetry = Symmetry::symmetric, .pattern = true});
  sparse::save_mtx("vector.mtx", array<std::uint64_t>({UINT64_MAX, 1}));
}
