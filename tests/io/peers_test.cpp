// Files go both ways between ndx and pandas or the safetensors library, in peers_side.py.
#include "helpers.hpp"
#include "support/process.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("pandas, the safetensors library and ndx read each other's files" *
          doctest::skip(sizeof IO_NUMPY_PYTHON == 1)) {
  const TemporaryFolder folder;
  const std::filesystem::path& here = folder.path();
  output_of({IO_NUMPY_PYTHON, "-B", IO_PEERS_SCRIPT, "write", here});

  const NDArray values = arange(24).reshape({2, 3, 4}) * 5.25;
  std::map<std::string, NDArray> arrays{{"größe \"0\"", scalar(2.5)},
                                        {"none", zeros({0, 3}, DType::int8)}};
  for (const DType dtype : every_dtype) {
    if (dtype == DType::bfloat16 || dtype == DType::complex128) continue;
    const NDArray wide = is_complex(dtype) ? values * std::complex<double>(1, -2) : values;
    arrays.emplace(to_string(dtype), wide.astype(dtype).copy(Order::f));
  }
  const std::map<std::string, std::string> metadata{{"format", "pt"},
                                                    {"note", "a \"line\"\nand ü"}};
  for (const auto& theirs : {load_safetensors(here / "theirs.safetensors"),
                             map_safetensors(here / "theirs.safetensors")}) {
    CHECK(theirs.size() == arrays.size());
    for (const auto& each : arrays)
      CHECK_MESSAGE(same(theirs.at(each.first), each.second), each.first);
  }
  CHECK(safetensors_metadata(here / "theirs.safetensors") == metadata);
  save_safetensors(here / "ours.safetensors", arrays, metadata);
  save_safetensors(here / "bfloat16.safetensors",
                   {{"w", array({1.0, -2.5}).astype(DType::bfloat16)}});

  for (const char* name : {"plain.csv", "indexed.csv", "german.csv", "tabs.csv"}) {
    INFO(std::string(name));
    const Table table = load_table(here / name);
    CHECK(table.labels("name") ==
          std::vector<std::string>{"elm, wych", "the \"ash\"", "two\nlines"});
    CHECK(same(table["name"], array<Index>({0, 1, -1, 2})));
    CHECK(same(table["id"], array<Index>({INT64_MAX, INT64_MIN, (Index{1} << 53) + 1, 0})));
    CHECK(same(table["ok"], array({true, false, true, true})));
    CHECK(same(table["x"], array({0.1, test::nan, -inf, 1e-300})));
    CHECK(same(table["day"], array({-1.0, 19782.0, test::nan, 10957.0})));
    CHECK(same(table["at"], full({4}, 1'709'296'200'250, DType::int64)));
  }
  save_table(here / "ours.csv", load_table(here / "plain.csv"));
  CHECK(output_of({IO_NUMPY_PYTHON, "-B", IO_PEERS_SCRIPT, "check", here}) == "checked\n");
}
