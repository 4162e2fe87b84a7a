// Files go both ways between ndx and real NumPy, whose half is numpy_side.py.
#include "helpers.hpp"
#include "support/process.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

constexpr bool has_numpy = sizeof IO_NUMPY_PYTHON > 1;

std::map<std::string, NDArray> samples() {
  const NDArray values = arange(24).reshape({2, 3, 4}) * 5.25;
  std::map<std::string, NDArray> arrays;
  for (const DType dtype : every_dtype) {
    if (dtype == DType::bfloat16) continue;
    const NDArray wide = is_complex(dtype) ? values * std::complex<double>(1, -2) : values;
    arrays.emplace(to_string(dtype), wide.astype(dtype));
  }
  return arrays;
}

}  // namespace

TEST_CASE("ndx reads what NumPy writes" * doctest::skip(!has_numpy)) {
  const TemporaryFolder folder;
  const std::filesystem::path& here = folder.path();
  output_of({IO_NUMPY_PYTHON, IO_NUMPY_SCRIPT, "write", here});
  for (const auto& sample : samples()) {
    const auto& [name, expected] = sample;
    INFO(sample.first);
    for (const char* kind : {"-little-C-", "-little-F-", "-big-C-", "-big-F-"}) {
      for (const char* version : {"1.npy", "2.npy", "3.npy"}) {
        CHECK(same(load_npy(here / (name + kind + version)), expected));
      }
    }
    CHECK(same(map_npy(here / (name + "-little-F-2.npy")), expected));
    for (const char* archive : {"stored.npz", "compressed.npz", "zip64.npz"}) {
      CHECK(same(load_npz(here / archive).at(name), expected));
    }
    if (name == "bool") continue;
    CHECK(same(load_csv(here / (name + ".txt"), {.dtype = expected.dtype()}),
               expected.reshape({6, 4})));
  }
  CHECK_ERROR(IoError, load_npy(here / "objects.npy"), "objects");
  CHECK_ERROR(IoError, load_npy(here / "records.npy"), "structured");
  CHECK_ERROR(IoError, load_npz(here / "mixed.npz"), "array \"bad\"", "objects");
  CHECK(same(load_npz(here / "mixed.npz", "good"), eye(2)));
  CHECK_ERROR(IoError, load_npz(here / "labelled.npz"), "array \"labels\"", "strings",
              "such as \"x\"", "load_npz(path, name)", "--member");

  CHECK(npz_names(here / "bare.npz") == std::vector<std::string>{"v", "v.npy", "w"});
  CHECK(same(load_npz(here / "bare.npz").at("v.npy"), eye(2)));
  CHECK(same(load_npz(here / "bare.npz", "v"), eye(3)));

  // A conversion into an archive keeps even the members that ndx cannot read.
  for (const char* archive : {"labelled.npz", "bare.npz"}) {
    output_of({NDX_PROGRAM, "convert", here / "int8-big-F-1.npy", here / archive, "--member", "w"});
  }
  CHECK(output_of({IO_NUMPY_PYTHON, IO_NUMPY_SCRIPT, "check_converted", here}) == "checked\n");
}

TEST_CASE("NumPy reads what ndx writes" * doctest::skip(!has_numpy)) {
  const TemporaryFolder folder;
  const std::filesystem::path& here = folder.path();
  const auto arrays = samples();
  for (const auto& [name, values] : arrays) {
    save_npy(here / (name + "-c.npy"), values);
    save_npy(here / (name + "-f.npy"), values.transpose());
    save_npy(here / (name + "-view.npy"), values(all, range(none, none, -1), 1));
    save_npy(here / (name + "-scalar.npy"), values(1, 1, 1));
    save_csv(here / (name + ".csv"), values.reshape({6, 4}), {.names = {"a", "b", "c", "d"}});
  }
  save_npz(here / "stored.npz", arrays);
  save_npz(here / "compressed.npz", arrays, {.compressed = true});
  save_npz(here / "empty.npz", {});
  create_npy(here / "mapped.npy", {2, 3, 4}, DType::float32).assign(arrays.at("float32"));

  // More than 65535 members need ZIP64.
  std::map<std::string, NDArray> many;
  const NDArray seven = scalar(7);
  for (int i = 0; i < 66000; ++i)
    many.emplace(
        "gr\xC3\xB6\xC3\x9F"
        "e" +
            std::to_string(i),
        seven);
  save_npz(here / "many.npz", many);
  CHECK(output_of({IO_NUMPY_PYTHON, IO_NUMPY_SCRIPT, "check", here}) == "checked\n");
}
