#include "helpers.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

std::string safetensors_file(const std::string& header, const std::string& elements,
                             std::uint64_t claimed = 0) {
  const std::uint64_t length = claimed > 0 ? claimed : header.size();
  return std::string(reinterpret_cast<const char*>(&length), 8) + header + elements;
}

std::string entry(const char* name, const char* dtype, const char* shape, const char* offsets) {
  return std::string("\"") + name + R"(":{"dtype":")" + dtype + R"(","shape":)" + shape +
         R"(,"data_offsets":)" + offsets + "}";
}

}  // namespace

TEST_CASE("a mapped safetensors file is shared, and unaligned arrays are read too") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "w.safetensors";
  save_safetensors(path,
                   {{"a", ones({3}, DType::uint8)}, {"b", arange(4.0)(range(none, none, -2))}});
  map_safetensors(path, MapMode::read_write).at("b")(1) = 7;
  CHECK(same(load_safetensors(path, "b"), array({3.0, 7.0})));
  CHECK_THROWS_AS(map_safetensors(path).at("b").assign(0), Error);
  CHECK_ERROR(IoError, load_safetensors(path, "c"), "\"c\"");

  const std::string odd = safetensors_file(
      "{" + entry("a", "U8", "[1]", "[0,1]") + "," + entry("b", "BF16", "[2]", "[1,5]") + "}",
      "\x09\x80\x3f\x20\xc0");
  CHECK(holds(from_safetensors(bytes_in(odd)).at("b"), {2}, {1, -2.5}));
  CHECK(holds(load_safetensors(folder.write("odd.safetensors", odd), "b"), {2}, {1, -2.5}));
}

TEST_CASE("a damaged safetensors file is refused with its fault") {
  const auto read = [](const std::string& entries, std::size_t bytes = 4,
                       std::uint64_t claimed = 0) {
    return from_safetensors(
        bytes_in(safetensors_file("{" + entries + "}", std::string(bytes, '\0'), claimed)));
  };
  const std::string good = entry("a", "F32", "[1]", "[0,4]");
  CHECK(read(good).size() == 1);
  CHECK_ERROR(IoError, read(good, 3), "cut short");
  CHECK_ERROR(IoError, read(good, 5), "gap");
  CHECK_ERROR(IoError, read(good, 4, UINT64_MAX), "claims 18446744073709551615 bytes");
  CHECK_ERROR(IoError, read(good + "," + good), "twice");
  CHECK_ERROR(IoError, read(good + "," + entry("b", "I16", "[1]", "[2,4]")), "overlap");
  CHECK_ERROR(IoError, read(good + ","), "not JSON");
  CHECK_ERROR(IoError, read(entry("a", "F32", "[2]", "[0,4]")), "\"a\"", "4 bytes");
  CHECK_ERROR(IoError, read(entry("a", "F32", "[-1]", "[0,4]")), "negative");
  CHECK_ERROR(IoError, read(entry("a", "F32", "[4294967296,4294967296]", "[0,4]")), "too large");
  CHECK_ERROR(IoError, read(entry("a", "F8_E4M3", "[4]", "[0,4]")), "F8_E4M3", "lacks");
  CHECK_ERROR(IoError, read(R"("a":{"more":)" + std::string(100'000, '[')), "nested");
  CHECK_ERROR(IoError, read(R"("__metadata__":{"n":1})"), "a number");
  CHECK_ERROR(IoError, from_safetensors(bytes_in("version https://git-lfs.github.com/spec/v1")),
              "git lfs pull");
}

TEST_CASE("what the format cannot hold leaves the file as it was") {
  const TemporaryFolder folder;
  const auto path = folder.write("w.safetensors", "before");
  CHECK_ERROR(Error, save_safetensors(path, {{"z", zeros({1}, DType::complex128)}}), "complex128");
  CHECK_ERROR(Error, save_safetensors(path, {{"\xff", zeros({1})}}), "UTF-8");
  CHECK_ERROR(Error, save_safetensors(path, {{"__metadata__", zeros({1})}}), "__metadata__");
  CHECK(read_file(path) == "before");
}
