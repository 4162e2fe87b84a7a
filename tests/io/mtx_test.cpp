// Matrix Market files.
#include "helpers.hpp"
#include "ndx/testing.hpp"

using namespace ndx;
using namespace ndx::test;
using sparse::Symmetry;

namespace {

using Complex = std::complex<double>;

/// The dense matrix in a file, from the third word of its banner on.
NDArray mtx(const std::string& rest) {
  return sparse::parse_mtx("%%MatrixMarket matrix " + rest).to_dense();
}

}  // namespace

TEST_CASE("Matrix Market: every format, field and symmetry loads") {
  CHECK(same(mtx("coordinate real general\n2 3 3\n2 3 1.5\n1 1 -2\n2 3 1\n"),
             array({{-2.0, 0.0, 0.0}, {0.0, 0.0, 2.5}})));
  CHECK(same(mtx("coordinate integer symmetric\n2 2 2\n1 1 9007199254740993\n2 1 -4\n"),
             array<Index>({{9007199254740993, -4}, {-4, 0}})));
  CHECK(same(mtx("coordinate real skew-symmetric\n2 2 1\n2 1 3\n"),
             array({{0.0, -3.0}, {3.0, 0.0}})));
  CHECK(same(mtx("coordinate real skew-symmetric\n2 2 1\n1 2 3\n"),
             array({{0.0, 3.0}, {-3.0, 0.0}})));
  CHECK(same(mtx("coordinate complex hermitian\n2 2 2\n1 1 5 0\n2 1 1 2\n"),
             array<Complex>({{Complex(5), Complex(1, -2)}, {Complex(1, 2), Complex(0)}})));
  CHECK(same(mtx("coordinate complex symmetric\n2 2 1\n2 1 1 2\n"),
             array<Complex>({{Complex(0), Complex(1, 2)}, {Complex(1, 2), Complex(0)}})));
  CHECK(same(mtx("coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n"),
             array({{0.0, 1.0}, {1.0, 1.0}})));
  CHECK(same(mtx("coordinate real general\n2 0 0\n"), zeros({2, 0})));

  CHECK(same(mtx("array integer general\n2 3\n1\n2\n3\n4\n5\n6\n"),
             array<Index>({{1, 3, 5}, {2, 4, 6}})));
  CHECK(holds(mtx("array real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n"), {3, 3},
              {1, 2, 3, 2, 4, 5, 3, 5, 6}));
  CHECK(holds(mtx("array real skew-symmetric\n3 3\n1\n2\n3\n"), {3, 3},
              {0, -1, -2, 1, 0, -3, 2, 3, 0}));
  CHECK(holds(mtx("array real skew-symmetric\n1 1\n"), {1, 1}, {0}));
  CHECK(same(mtx("array complex hermitian\n2 2\n1 0\n2 3\n4 0\n"),
             array<Complex>({{Complex(1), Complex(2, -3)}, {Complex(2, 3), Complex(4)}})));
}

TEST_CASE("Matrix Market: a file reads the same however it was typed") {
  const NDArray expected = array({{0.5, 1.5}, {150.0, 0.0}});
  for (const char* text :
       {"%%matrixmarket MATRIX Coordinate Real General\n2 2 3\n1 1 .5\n1 2 +1.5\n2 1 1.5D+02",
        "\xEF\xBB\xBF%%MatrixMarket matrix coordinate real general\r\n%\r\n\r\n2 2 3\r\n1 1 0.5\r\n"
        "\r\n1 2 1.5\r\n2 1 150\r\n\r\n",
        "\n% a title\n %%MatrixMarket\tmatrix  coordinate double general \r 2\t2 3 % sizes\r"
        "2 1 150.\r% more\r 1.0 2.0 15e-1 \r01\t1\t5E-1% last"}) {
    CHECK(same(sparse::parse_mtx(text).to_dense(), expected));
  }
}

TEST_CASE("Matrix Market: a fault is an IoError with its line") {
  CHECK_ERROR(IoError, sparse::parse_mtx(""), "parse_mtx", "no banner");
  CHECK_ERROR(IoError, sparse::parse_mtx("2 2 1\n1 1 1\n"), "line 1", "not a banner");
  CHECK_ERROR(IoError, sparse::parse_mtx("\x1F\x8B\x08"), "gunzip");
  CHECK_ERROR(IoError, sparse::load_mtx("absent.mtx"), "load_mtx", "absent.mtx");
  CHECK_ERROR(IoError, mtx("coordinate real\n"), "five words");
  CHECK_ERROR(IoError, sparse::parse_mtx("%%MatrixMarket\xC2\xA0matrix array real general\n0 0\n"),
              "line 1", "\\xc2\\xa0");
  CHECK_ERROR(IoError, mtx("sparse real general\n"), "\"sparse\"");
  CHECK_ERROR(IoError, mtx("array pattern general\n"), "\"pattern\"");
  CHECK_ERROR(IoError, mtx("array real upper\n"), "\"upper\"");
  CHECK_ERROR(IoError, mtx("array real general\n"), "before the line of sizes");
  CHECK_ERROR(IoError, mtx("array real general\n2 2 4\n"), "line 2", "rows and columns");
  CHECK_ERROR(IoError, mtx("array real general\n-1 2\n"), "rows is -1");
  CHECK_ERROR(IoError, mtx("array real symmetric\n2 3\n"), "(2, 3) is not square");
  CHECK_ERROR(IoError, mtx("array real general\n2 2\n1 2\n3 4\n"), "line 3", "1 number");

  const std::string real = "coordinate real general\n2 2 2\n";
  CHECK_ERROR(IoError, mtx(real + "1 1 1\n"), "more entries than", "truncated");
  CHECK_ERROR(IoError, mtx(real + "1 1 1.23456789\n"), "after 1 of the 2 entries");
  CHECK_ERROR(IoError, mtx(real + "1 1 1\n1 2 1\n2 2 1\n"), "line 5", "follows the 2 entries");
  CHECK_ERROR(IoError, mtx(real + "1 1 1\n0 1 1\n"), "line 4", "the row is 0", "from 1 to 2");
  CHECK_ERROR(IoError, mtx(real + "1 1 1\n1 3 1\n"), "line 4", "the column is 3");
  CHECK_ERROR(IoError, mtx(real + "1 1 1\n1 1.5 1\n"), "line 4", "whole number");
  CHECK_ERROR(IoError, mtx(real + "1 1 1\n1 2-3.0\n"), "line 4", "3 numbers");
  CHECK_ERROR(IoError, mtx(real + "1 1 1\n1 2 3 4\n"), "line 4", "3 numbers");
  CHECK_ERROR(IoError, mtx(real + "1 1 1\n1 2 1,5\n"), "line 4", "\"1,5\"", "decimal mark");
  CHECK_ERROR(IoError, mtx(real + "1 1 1\n1 2 1e999\n"), "line 4", "does not fit float64");
  CHECK_ERROR(IoError, mtx("coordinate integer general\n1 1 1\n1 1 0.5\n"), "does not fit int64");

  CHECK_ERROR(IoError, mtx("coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n"), "row 1, column 2",
              "both sides");
  CHECK_ERROR(IoError, mtx("coordinate real skew-symmetric\n1 1 1\n1 1 2\n"), "diagonal");
  CHECK_ERROR(IoError, mtx("array complex hermitian\n1 1\n1 2\n"), "diagonal");
  CHECK_ERROR(IoError, mtx("array integer skew-symmetric\n2 2\n-9223372036854775808\n"),
              "negative of every value");
}

TEST_CASE("Matrix Market: threads change neither the values nor the first error") {
  const ScopedThreads threads(3);
  std::string entries;
  std::string values;
  for (int i = 1; i <= 60000; ++i) {
    const std::string rest = std::to_string(i) + (i % 1000 == 0 ? "\r\n% more\r\n" : "\r\n");
    entries += std::to_string(i) + " 1 " + rest;
    values += "   " + rest;
  }
  const auto listed = [](const char* count, const std::string& lines) {
    return mtx(std::string("coordinate integer general\n60000 1 ") + count + '\n' + lines);
  };
  const NDArray expected = arange(1, 60001);
  CHECK(same(listed("60000", entries), expected.reshape({-1, 1})));
  CHECK(same(mtx("array integer general\n300 200\n" + values),
             expected.reshape({300, 200}, Order::f)));
  CHECK_ERROR(IoError, listed("60001", entries), "after 60000 of the 60001");
  CHECK_ERROR(IoError, listed("30000", entries), "line 30033:", "\"30001 1 30001\" follows");
  CHECK_ERROR(IoError, listed("60001", entries + "1 1 x"), "line 60063:");
  CHECK_ERROR(IoError, listed("60002", "1 1 y\n" + entries + "1 1 x"), "line 3:");
}

TEST_CASE("Matrix Market: what is written is the format's own text") {
  const TemporaryFolder folder;
  const auto saved = [&](const auto& matrix, const sparse::SaveMtxOptions& options) {
    sparse::save_mtx(folder.path() / "a.mtx", matrix, options);
    const std::string file = read_file(folder.path() / "a.mtx");
    CHECK(file.starts_with("%%MatrixMarket matrix "));
    return file.substr(22);
  };
  const NDArray even = array({{0.1, 2.0}, {2.0, 0.0}});
  const NDArray odd = array({{0, -7}, {7, 0}});
  const NDArray mirror =
      array<Complex>({{Complex(1), Complex(2, -3)}, {Complex(2, 3), Complex(0)}});
  CHECK(saved(sparse::Csr(even), {.comment = "one\r\n2 2 1\n"}) ==
        "coordinate real general\n% one\n% 2 2 1\n2 2 3\n1 1 0.1\n1 2 2\n2 1 2\n");
  CHECK(saved(even, {.symmetry = Symmetry::symmetric}) == "array real symmetric\n2 2\n0.1\n2\n0\n");
  CHECK(saved(odd, {}) == "array integer general\n2 2\n0\n7\n-7\n0\n");
  CHECK(saved(sparse::Coo(odd), {.symmetry = Symmetry::skew_symmetric}) ==
        "coordinate integer skew-symmetric\n2 2 1\n2 1 7\n");
  CHECK(saved(odd, {.symmetry = Symmetry::symmetric, .pattern = true}) ==
        "coordinate pattern symmetric\n2 2 1\n2 1\n");
  CHECK(saved(sparse::Coo(mirror), {.symmetry = Symmetry::hermitian}) ==
        "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 3\n");
  CHECK(saved(array({UINT64_MAX}), {}) ==
        "array unsigned-integer general\n1 1\n18446744073709551615\n");

  CHECK_ERROR(ValueError, saved(odd, {.symmetry = Symmetry::symmetric}), "not exactly symmetric");
  CHECK_ERROR(ValueError, saved(even, {.symmetry = Symmetry::skew_symmetric}), "as general");
  CHECK_ERROR(ValueError, saved(mirror, {.symmetry = Symmetry::symmetric}), "as general");
  CHECK_ERROR(ValueError, saved(zeros({2, 3}), {.symmetry = Symmetry::symmetric}), "(2, 3)");
  CHECK_ERROR(ShapeError, saved(zeros({1, 2, 3}), {}), "save_mtx", "(1, 2, 3)");
}

TEST_CASE("Matrix Market: every dtype survives a round trip") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.mtx";
  for (const DType dtype : every_dtype) {
    INFO(dtype);
    const NDArray values = testing::seeded_values({5, 7}, 1, dtype)(range(none, none, -1));
    sparse::save_mtx(path, values);
    CHECK(plain_values(sparse::load_mtx_dense(path)) == plain_values(values));
    sparse::save_mtx(path, sparse::Coo(values));
    CHECK(plain_values(sparse::load_mtx(path).to_dense()) == plain_values(values));
  }
  const NDArray edges = array({{inf, -inf}, {test::nan, 5e-324}});
  sparse::save_mtx(path, edges);
  CHECK(same(sparse::load_mtx_dense(path), edges));
}

// The expected values of the public matrices are SciPy's.
TEST_CASE("bcsstk13" * doctest::skip(!has_data("bcsstk13.mtx"))) {
  const sparse::Csr a = sparse::load_mtx(data_file("bcsstk13.mtx")).to_csr();
  CHECK(a.shape() == Shape{2003, 2003});
  CHECK(a.nnz() == 83883);
  CHECK(sum(diagonal(a)).item<double>() == doctest::Approx(6.651019807901e13).epsilon(1e-12));
  CHECK((a - a.transpose()).nnz() == 0);
}

TEST_CASE("west0067" * doctest::skip(!has_data("west0067.mtx"))) {
  const sparse::Coo a = sparse::load_mtx(data_file("west0067.mtx"));
  CHECK(a.nnz() == 294);
  const linalg::Slogdet determinant = linalg::slogdet(a.to_dense());
  CHECK(determinant.sign.item<double>() == -1);
  CHECK(std::abs(determinant.logabsdet.item<double>() + 10.1081695801) < 1e-10);
}

TEST_CASE("karate" * doctest::skip(!has_data("karate.mtx"))) {
  const sparse::Coo a = sparse::load_mtx(data_file("karate.mtx"));
  CHECK(a.nnz() == 156);
  const NDArray laplacian = diag(sum(a, 1)) - a;
  CHECK(std::abs(linalg::eigh(laplacian).values.at<double>(1) - 0.4685252267) < 1e-10);
}

TEST_CASE("Matrix Market: a vector loads as one") {
  const TemporaryFolder folder;
  const std::string banner = "%%MatrixMarket vector ";
  for (const char* rest :
       {"array real general\n3\n1.5\n0\n-2\n", "array real general\n3 1\n1.5\n0\n-2\n",
        "coordinate real general\n3 2\n3 -2\n1 +1.5\n",
        "coordinate real general\n1 3 2\n1 3 -2\n1 1 1.5\n"}) {
    INFO(rest);
    CHECK(same(sparse::parse_mtx(banner + rest).to_dense(), array({1.5, 0.0, -2.0})));
    CHECK(same(sparse::load_mtx_dense(folder.write("v.mtx", banner + rest)),
               array({1.5, 0.0, -2.0})));
  }
  const auto vector = [&](const char* rest) { return sparse::parse_mtx(banner + rest); };
  CHECK(same(vector("coordinate pattern general\n2 1\n2\n").to_dense(), array({0.0, 1.0})));
  CHECK_ERROR(IoError, vector("array real general\n2 2\n1\n2\n3\n4\n"), "not that of a vector");
  CHECK_ERROR(IoError, vector("array real symmetric\n1\n1\n"), "call it general");
  CHECK_ERROR(IoError, vector("coordinate real general\n2 1\n3 1\n"), "line 3", "the row is 3");
  CHECK_ERROR(IoError, sparse::parse_mtx("%%MatrixMarket tensor array real general\n"), "tensor");
}
