// The data files that release 1.0 wrote.
#include "fixtures/sandbox.hpp"
#include "io/helpers.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

using Complex = std::complex<double>;

std::string stored(const std::string& name) {
  return source_file("tests/compatibility/1.0/data/" + name);
}

NDArray small_table(DType dtype) { return array({{0, 1, 2}, {3, 40, 127}}).astype(dtype); }
NDArray wide_integers() { return array<std::int64_t>({INT64_MIN, 9007199254740993}); }
NDArray waves() {
  return array<Complex>({{Complex(1), Complex(2, -0.5)}, {Complex(2, 0.5), Complex(-3)}});
}

bool holds_edges(const NDArray& found) {
  return same(found, array({{0.1, -0.0, test::nan}, {-inf, 5e-324, 1e300}})) &&
         std::signbit(found.at<const double>(0, 1));
}

}  // namespace

TEST_CASE("the .npy files of 1.0 load and map") {
  for (const bool maps : {false, true}) {
    const auto open = [&](const char* name) {
      return maps ? map_npy(stored(name)) : load_npy(stored(name));
    };
    CHECK(holds_edges(open("edges.npy")));
    CHECK(same(open("columns.npy"), array({{0, 3}, {1, 40}, {2, 127}})));
    CHECK(open("columns.npy").is_contiguous(Order::f));
    CHECK(same(open("scalar.npy"), scalar(Complex(1.5, -2), DType::complex64)));
    CHECK(same(open("empty.npy"), zeros({0, 3}, DType::uint16)));
    CHECK(same(open("mapped.npy"), array({{0.0F, 2.5F}, {0.0F, 0.0F}})));
  }
}

TEST_CASE("the .npz files of 1.0 load") {
  const auto every = load_npz(stored("stored.npz"));
  CHECK(every.size() == 14);
  for (const DType dtype : every_dtype) {
    if (dtype == DType::bfloat16) continue;
    CHECK(same(every.at(std::string(to_string(dtype))), small_table(dtype)));
  }
  const auto deflated = load_npz(stored("deflated.npz"));
  CHECK(deflated.size() == 2);
  CHECK(holds_edges(deflated.at("layer/gr\u00F6\u00DFe")));
  CHECK(same(deflated.at("x.npy"), wide_integers()));
  CHECK(load_npz(stored("empty.npz")).empty());
}

TEST_CASE("the tables of 1.0 load, with their names") {
  const auto load = [](const char* name, const Words& names, const CsvOptions& options = {}) {
    const CsvTable table = load_csv_table(stored(name), options);
    CHECK(table.names == names);
    return table.values;
  };
  CHECK(holds_edges(load("edges.csv", {"=1+1", "say \"hi\",\nagain", "2019"})));
  CHECK(holds_edges(load("commas.csv", {}, {.decimal = ','})));
  CHECK(same(load("marks.txt", {"***", "##", "z"}), small_table(DType::float64)));
  CHECK(same(load("stars.csv", {"***", ".", "####"}), small_table(DType::float64)));
  CHECK(same(load("marks.txt", {"##"}, {.columns = {1}}), array({{1.0}, {40.0}})));
  CHECK(same(load("quotes.csv", {"'***", "'.", "'\uFF11"}), small_table(DType::float64)));
  CHECK(same(load("waves.tsv", {"TRUE", ""}, {.dtype = DType::complex128}), waves()));
  CHECK(same(load("wide.csv", {"#"}, {.dtype = DType::int64}), wide_integers().reshape({2, 1})));
  CHECK(same(load("gaps.csv", {}), array({test::nan, 1.0, test::nan}).reshape({3, 1})));
  CHECK(same(load("header.csv", {"x", "y"}), zeros({0, 2})));
}

TEST_CASE("the Matrix Market files of 1.0 load") {
  const auto load = [](const char* name) {
    NDArray dense = sparse::load_mtx_dense(stored(name));
    CHECK(same(sparse::load_mtx(stored(name)).to_dense(), dense));
    return dense;
  };
  CHECK(holds_edges(load("edges.mtx")));
  CHECK(same(load("small.mtx"), small_table(DType::int64)));
  CHECK(same(load("waves.mtx"), waves()));
  CHECK(same(load("skew.mtx"), array<Index>({{0, -7}, {7, 0}})));
  CHECK(same(load("pattern.mtx"), array({{1.0, 1.0}, {1.0, 1.0}})));
  CHECK(same(load("vector.mtx"), array<std::uint64_t>({UINT64_MAX, 1}).reshape({2, 1})));
}
