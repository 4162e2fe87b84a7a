// ndx show, convert and diff.
#include <nlohmann/json.hpp>

#include "helpers.hpp"
#include "support/process.hpp"

using namespace ndx;
using namespace ndx::test;
using Json = nlohmann::json;

namespace {

/// A folder in which the program runs.
struct Desk : TemporaryFolder {
  Finished ndx(std::vector<std::string> words) const {
    words.insert(words.begin(), NDX_PROGRAM);
    return run(words, {{"NDX_NUM_THREADS", "1"}}, path());
  }
  /// Runs a line in which $0 is the program.
  Finished shell(const char* line) const {
    return run({"bash", "-c", line, NDX_PROGRAM}, {}, path());
  }
  void save(const char* name, const NDArray& values) const { save_npy(path() / name, values); }
};

}  // namespace

TEST_CASE("show gives the shape, dtype, statistics and a preview") {
  const Desk desk;
  desk.write("T.CSV", "x;y\n1;\n3;8\n");
  const Finished shown = desk.ndx({"show", "T.CSV"});
  CHECK(shown.status == 0);
  for (const char* part :
       {"shape    (2, 2)\ndtype    float64\ncolumns  \"x\", \"y\"\nnans     1\n",
        "min      1.0\nmax      8.0\nmean     4.0\nstddev   2.94392", "[[ 1. nan]"}) {
    CHECK_HOLDS(shown.output, part);
  }

  save_npz(desk.path() / "a.npz", {{"big", array<std::uint64_t>({UINT64_MAX})},
                                   {"far", array({1.0, inf})},
                                   {"none", zeros({0, 2})},
                                   {"z", full({2}, std::complex<double>(1, 2), DType::complex64)}});
  const Json arrays = Json::parse(desk.ndx({"show", "a.npz", "--json"}).output).at("arrays");
  CHECK(arrays.at(0).at("max").get<std::uint64_t>() == UINT64_MAX);
  CHECK(arrays.at(1).at("max") == "inf");
  CHECK(arrays.at(2).at("shape") == Json{0, 2});
  CHECK(arrays.at(3).at("mean") == "1+2j");

  desk.write("eu.dat", "Title\nx;y;z\n1.000,5;NA;a\n");
  CHECK_HOLDS(desk.ndx({"show", "eu.dat", "--skip-rows", "1", "--decimal", ",", "--thousands", ".",
                        "--missing-values", "NA", "--columns", "0,1"})
                  .output,
              "[[1000.5    nan]]");
  CHECK_HOLDS(desk.ndx({"show", "eu.dat"}).output, "[1000.5]");
  desk.write("slip.dat", "1;2\n3;4x\n5;6\n");
  const Finished refused = desk.ndx({"show", "slip.dat"});
  CHECK(refused.status == 1);
  CHECK_HOLDS(refused.errors, "line 2");
  CHECK(desk.ndx({"show"}).status == 2);
  CHECK(desk.ndx({"show", "T.CSV", "--dtype", "real"}).status == 2);
  CHECK(desk.ndx({"show", "T.CSV", "--delimiter", "1"}).status == 2);
}

TEST_CASE("convert keeps values and names, or refuses") {
  const Desk desk;
  desk.write("a.csv", "n;\"the id\"\n1;9007199254740993\n");
  CHECK(desk.ndx({"convert", "a.csv", "a.tsv", "--dtype", "int64"}).status == 0);
  CHECK(read_file(desk.path() / "a.tsv") == "n\t\"the id\"\n1\t9007199254740993\n");
  CHECK(desk.ndx({"convert", "a.tsv", "a.npz", "--dtype", "int64", "--member", "ids", "--compress"})
            .status == 0);
  CHECK(desk.ndx({"convert", "a.npz", "a.npy"}).status == 0);
  CHECK(same(load_npz(desk.path() / "a.npz", "ids"), array<std::int64_t>({{1, 9007199254740993}})));
  CHECK(same(load_npy(desk.path() / "a.npy"), array<std::int64_t>({{1, 9007199254740993}})));

  CHECK_HOLDS(desk.ndx({"convert", "a.npy", "b.npy", "--dtype", "int32"}).errors,
              "9007199254740993 does not fit int32");
  CHECK_HOLDS(desk.ndx({"convert", "a.npy", "b.npy", "--dtype", "float16"}).errors, "does not fit");
  desk.save("c.npy", array({0x1p63, 0x1p64}));
  CHECK_HOLDS(desk.ndx({"convert", "c.npy", "b.npy", "--dtype", "int64"}).errors, "9.22337");
  CHECK_HOLDS(desk.ndx({"convert", "c.npy", "b.npy", "--dtype", "uint64"}).errors, "1.84467");
  CHECK_HOLDS(desk.ndx({"convert", "a.npy", "b.xlsx"}).errors,
              ".npy, .npz, .safetensors, .mtx, .csv");
  save_npz(desk.path() / "two.npz", {{"x", eye(1)}, {"y", eye(2)}});
  CHECK_HOLDS(desk.ndx({"convert", "two.npz", "b.npy"}).errors, "--member");
  CHECK(!std::filesystem::exists(desk.path() / "b.npy"));
  CHECK(desk.ndx({"convert", "two.npz", "b.npy", "--member", "y", "--dtype", "float32"}).status ==
        0);
  CHECK(same(load_npy(desk.path() / "b.npy"), eye(2, DType::float32)));
}

TEST_CASE("diff names the worst element and sets the exit status") {
  const Desk desk;
  desk.save("a.npy", array({{1000.0, test::nan, 1.0}, {inf, 0.0, 2.0}}));
  desk.save("b.npy", array({{1004.0, test::nan, 1.0}, {inf, -0.0, 2.5}}).copy(Order::f));
  CHECK(desk.ndx({"diff", "a.npy", "a.npy"}).status == 0);
  const Finished exact = desk.ndx({"diff", "a.npy", "b.npy"});
  CHECK(exact.status == 1);
  CHECK(exact.output ==
        "2 of 6 elements differ; the worst is at (0, 0): 1000.0 against 1004.0, "
        "a difference of 4.0\n");
  const Json relative =
      Json::parse(desk.ndx({"diff", "a.npy", "b.npy", "--rtol", "0.01", "--json"}).output);
  CHECK(relative.at("same") == false);
  CHECK(relative.at("arrays").at(0).at("differing") == 1);
  CHECK(relative.at("arrays").at(0).at("worst").at("index") == Json{1, 2});
  CHECK(desk.ndx({"diff", "a.npy", "b.npy", "--rtol", "0.01", "--atol", "0.5"}).status == 0);
  CHECK(desk.ndx({"diff", "a.npy", "absent.npy"}).status == 2);
  CHECK(desk.ndx({"diff", "a.npy", "b.npy", "--atol", "nan"}).status == 2);

  desk.save("c.npy", array({{1000.0, 5.0, 1.0}, {-inf, 0.0, 2.0}}));
  CHECK_HOLDS(desk.ndx({"diff", "a.npy", "c.npy", "--rtol", "1e9"}).output,
              "2 of 6 elements differ");
  desk.save("c.npy", zeros({3, 2}));
  CHECK(desk.ndx({"diff", "a.npy", "c.npy"}).output == "shapes (2, 3) and (3, 2) differ\n");
  desk.save("a.npy", array<std::int64_t>({INT64_MAX}));
  desk.save("b.npy", array<std::uint64_t>({std::uint64_t{INT64_MAX} + 1}));
  CHECK_HOLDS(desk.ndx({"diff", "a.npy", "b.npy"}).output, "a difference of 1.0");
}

TEST_CASE("diff compares across formats") {
  const Desk desk;
  desk.save("a.npy", array({0.1F, 0.2F}));
  desk.write("a.csv", "0.1\n0.2\n");
  CHECK(desk.ndx({"diff", "a.csv", "a.npy"}).status == 0);
  desk.save("a.npy", array({0, 0}));
  CHECK_HOLDS(desk.ndx({"diff", "a.npy", "a.csv"}).output, "(1, 0): 0 against 0.2");

  save_npz(desk.path() / "a.npz", {{"x", eye(2)}, {"y", eye(2)}});
  save_npz(desk.path() / "b.npz", {{"x", eye(2)}});
  const Finished archives = desk.ndx({"diff", "a.npz", "b.npz"});
  CHECK(archives.status == 1);
  CHECK(archives.output == "\"x\": all 4 elements are equal\n\"y\": only in a.npz\n");
  CHECK(desk.ndx({"diff", "a.npz", "b.npz", "--member", "x"}).status == 0);
  CHECK(desk.ndx({"diff", "a.npz", "a.npy"}).status == 2);
}

TEST_CASE("the commands treat a Matrix Market file as its dense matrix") {
  const Desk desk;
  const NDArray dense = zeros({30, 20});
  dense(0, 1) = 4;
  dense(15, 9) = test::nan;
  dense(-1, -2) = 2.5;
  desk.save("a.npy", dense);
  CHECK(desk.ndx({"convert", "a.npy", "a.mtx"}).status == 0);
  CHECK_HOLDS(read_file(desk.path() / "a.mtx"), "30 20 3\n1 2 4\n16 10 nan\n30 19 2.5\n");
  const Json expected = Json::parse(desk.ndx({"show", "a.npy", "--json"}).output).at("arrays")[0];
  const Json shown = Json::parse(desk.ndx({"show", "a.mtx", "--json"}).output).at("arrays")[0];
  CHECK(shown.at("entries") == 3);
  for (const char* key : {"shape", "nans", "min", "max", "preview"}) {
    CHECK(shown.at(key) == expected.at(key));
  }
  CHECK(shown.at("mean").get<double>() == doctest::Approx(6.5 / 599));
  CHECK(shown.at("stddev").get<double>() == doctest::Approx(expected.at("stddev").get<double>()));

  CHECK(desk.ndx({"diff", "a.mtx", "a.npy"}).output == "all 600 elements are equal\n");
  CHECK(desk.ndx({"convert", "a.mtx", "b.npy", "--dtype", "float32"}).status == 0);
  CHECK(same(load_npy(desk.path() / "b.npy"), dense.astype(DType::float32)));
  desk.save("v.npy", array({1, 2, 3}));
  CHECK(desk.ndx({"convert", "v.npy", "v.mtx"}).status == 0);
  CHECK(desk.ndx({"diff", "v.npy", "v.mtx"}).status == 0);
}

TEST_CASE("the commands keep a large sparse matrix sparse") {
  const Desk desk;
  const std::string head =
      "%%MatrixMarket matrix coordinate real general\n5000000000 4000000000 2\n";
  desk.write("a.mtx", head + "1 1 -3\n70000 9 8\n");
  desk.write("b.mtx", head + "1 1 -4\n4999999999 2 0.5\n");
  const std::string shown = desk.ndx({"show", "a.mtx"}).output;
  for (const char* part : {"(5000000000, 4000000000)", "entries  2", "mean     2.5e-19",
                           "[[-3.  0.  0. ...  0.  0.  0.]"}) {
    CHECK_HOLDS(shown, part);
  }
  CHECK(desk.ndx({"diff", "a.mtx", "b.mtx"}).output ==
        "3 of 3 stored elements differ; the worst is at (69999, 8): 8.0 against 0.0, "
        "a difference of 8.0\n");
  CHECK(desk.ndx({"convert", "a.mtx", "c.mtx", "--dtype", "int8"}).status == 0);
  CHECK_HOLDS(read_file(desk.path() / "c.mtx"),
              "integer general\n5000000000 4000000000 2\n1 1 -3\n");
  CHECK_HOLDS(desk.ndx({"convert", "a.mtx", "a.npy"}).errors, "may be made dense");
}

TEST_CASE("the commands keep long integers, and the zeros of a dense matrix") {
  const Desk desk;
  desk.write("a.csv", "9007199254740993\n");
  desk.write("b.csv", "9007199254740992\n");
  CHECK(desk.ndx({"diff", "a.csv", "b.csv"}).status == 1);
  CHECK(desk.ndx({"convert", "a.csv", "a.tsv"}).status == 0);
  CHECK(read_file(desk.path() / "a.tsv") == "9007199254740993\n");

  desk.write("a.mtx", "%%MatrixMarket matrix ARRAY real general\n2 1\n-0\n3\n");
  CHECK(desk.ndx({"convert", "a.mtx", "b.mtx"}).status == 0);
  CHECK_HOLDS(read_file(desk.path() / "b.mtx"), "array real general\n2 1\n-0\n3\n");
  CHECK(desk.ndx({"convert", "a.mtx", "c.csv", "--decimal", ","}).status == 2);
}

TEST_CASE("a save to standard output continues a log") {
  const Desk desk;
  desk.write("a.csv", "1,2\n");
  std::filesystem::create_symlink("/dev/stdout", desk.path() / "out.tsv");
  desk.shell(R"({ echo before; "$0" convert a.csv out.tsv; echo after; } >log)");
  CHECK(read_file(desk.path() / "log") == "before\n1\t2\nafter\n");
}

TEST_CASE("an archive on standard output is whole, or refused before its first byte") {
  const Desk desk;
  desk.save("a.npy", eye(2));
  std::filesystem::create_symlink("/dev/stdout", desk.path() / "out.npz");
  CHECK(desk.shell(R"("$0" convert a.npy out.npz >a.npz && "$0" convert a.npy out.npz >>b.npz)")
            .status == 0);
  CHECK(same(load_npz(desk.path() / "a.npz", "arr_0"), eye(2)));
  CHECK(same(load_npz(desk.path() / "b.npz", "arr_0"), eye(2)));
  for (const char* line : {R"(echo before >log; "$0" convert a.npy out.npz >>log)",
                           R"({ echo before; "$0" convert a.npy out.npz; } >log)",
                           R"({ echo before; "$0" convert a.npy out.npz; } | cat >log)"}) {
    CHECK_HOLDS(desk.shell(line).errors, "this format cannot");
    CHECK(read_file(desk.path() / "log") == "before\n");
  }
}

TEST_CASE("convert keeps the other members of an archive") {
  const Desk desk;
  const auto model = desk.path() / "model.npz";
  save_npz(model, {{"b", eye(1)}, {"w", eye(2)}}, {.compressed = true});
  desk.save("x.npy", eye(3));
  CHECK(desk.ndx({"convert", "x.npy", "model.npz", "--member", "w"}).status == 0);
  CHECK(
      desk.ndx({"convert", "model.npz", "model.npz", "--member", "b", "--dtype", "int8"}).status ==
      0);
  save_npz(desk.path() / "none.npz", {});
  CHECK(desk.ndx({"convert", "none.npz", "model.npz"}).status == 0);
  CHECK(same(load_npz(model, "w"), eye(3)));
  CHECK(same(load_npz(model, "b"), eye(1, DType::int8)));

  desk.shell(R"(for i in {1..8}; do "$0" convert x.npy none.npz --member $i & done; wait)");
  CHECK(npz_names(desk.path() / "none.npz").size() == 8);

  const std::string damaged = read_file(model).substr(0, 200);
  desk.write("model.npz", damaged);
  CHECK_HOLDS(desk.ndx({"convert", "x.npy", "model.npz"}).errors, "remove it first");
  CHECK(read_file(model) == damaged);
  desk.write("model.npz", "");
  CHECK(desk.ndx({"convert", "x.npy", "model.npz"}).status == 0);
}

TEST_CASE("long integers stay apart beside a column of floats") {
  const Desk desk;
  const std::pair<std::string, std::string> neighbours[] = {
      {"9007199254740993", "9007199254740992"},
      {"-1712345678123456789", "-1712345678123456790"},
      {"18446744073709551615", "18446744073709551614"},
      {"894450010219830482600000001", "894450010219830482600000002"}};
  for (const auto& pair : neighbours) {
    desk.write("a.csv", "x,id\n0.5,1\n," + pair.first + '\n');
    desk.write("b.csv", "x,id\n0.5,1\n," + pair.second + '\n');
    desk.write("same.csv", "x;id\n.5;1\nnan;" + pair.first + ".00\n");
    CHECK(desk.ndx({"diff", "a.csv", "b.csv"}).output ==
          "1 of 4 elements differ; the worst is at (1, 1): " + pair.first + " against " +
              pair.second + ", a difference of 1.0\n");
    CHECK(desk.ndx({"diff", "a.csv", "b.csv", "--atol", "1"}).status == 0);
    CHECK(desk.ndx({"diff", "a.csv", "same.csv"}).status == 0);
    CHECK(desk.shell(R"("$0" diff <(cat a.csv) <(cat b.csv))").status == 1);

    CHECK_HOLDS(desk.ndx({"convert", "a.csv", "a.tsv"}).errors, "round the integer " + pair.first);
    CHECK(desk.ndx({"convert", "a.csv", "a.npy", "--dtype", "float64"}).status == 0);
    CHECK(desk.ndx({"diff", "a.npy", "a.csv"}).status == 1);
  }
  desk.write("a.csv", "18446744073709551615\n");
  CHECK(desk.ndx({"convert", "a.csv", "a.npy"}).status == 0);
  CHECK(same(load_npy(desk.path() / "a.npy"), array<std::uint64_t>({UINT64_MAX}).reshape({1, 1})));
  desk.write("a.csv", "0.5,1.2345678901234568e18,9007199254740994\n");
  CHECK(desk.ndx({"convert", "a.csv", "a.npy"}).status == 0);
  CHECK(desk.ndx({"diff", "a.npy", "a.csv"}).status == 0);
}

TEST_CASE("the commands take a sparse vector") {
  const Desk desk;
  desk.write("v.mtx", "%%MatrixMarket vector coordinate real general\n500 1\n500 4\n");
  CHECK_HOLDS(desk.ndx({"show", "v.mtx"}).output, "[0. 0. 0. ... 0. 0. 4.]");
  CHECK(desk.ndx({"convert", "v.mtx", "v.npy"}).status == 0);
  CHECK(load_npy(desk.path() / "v.npy").shape() == Shape{500});
  CHECK(desk.ndx({"convert", "v.mtx", "w.mtx"}).status == 0);
  CHECK(desk.ndx({"diff", "v.mtx", "v.npy"}).status == 0);
  CHECK(desk.ndx({"diff", "v.mtx", "w.mtx"}).status == 0);
}

TEST_CASE("the commands take tables with text and dates, and safetensors files") {
  const Desk desk;
  desk.write("a.csv", "name,day,n\nash,2024-01-31,1\nelm,2024-02-29,NA\n");
  desk.write("b.csv", "name,day,n\nash,2024-01-31,1\noak,2024-02-29,NA\n");
  for (const char* part : {"name", "ash", "days since 1970", "[19753 19782]"})
    CHECK_HOLDS(desk.ndx({"show", "a.csv"}).output, part);
  CHECK(desk.ndx({"convert", "a.csv", "a.tsv"}).status == 0);
  CHECK(read_file(desk.path() / "a.tsv") ==
        "name\tday\tn\nash\t2024-01-31\t1.0\nelm\t2024-02-29\tNA\n");
  CHECK(desk.ndx({"diff", "a.csv", "a.tsv"}).status == 0);
  CHECK(desk.ndx({"diff", "a.csv", "b.csv"}).status == 1);

  CHECK(desk.ndx({"convert", "a.csv", "n.npy", "--member", "n", "--dtype", "float32"}).status == 0);
  CHECK(same(load_npy(desk.path() / "n.npy"), array({1.0F, NAN})));
  CHECK_HOLDS(desk.ndx({"show", "a.csv", "--member", "m"}).errors, "\"m\"");
  desk.write("word.csv", "x;y\n1,5;N/A\n3;4\n");
  desk.write("empty.csv", "x,y\n1.5,\n3,4\n");
  CHECK(desk.ndx({"diff", "word.csv", "empty.csv"}).status == 0);

  save_npz(desk.path() / "w.npz", {{"w", eye(2)}, {"b", arange(3)}});
  CHECK(desk.ndx({"convert", "w.npz", "w.safetensors"}).status == 0);
  CHECK(same(load_safetensors(desk.path() / "w.safetensors", "b"), array<Index>({0, 1, 2})));
  CHECK(desk.ndx({"diff", "w.npz", "w.safetensors"}).status == 0);
}
