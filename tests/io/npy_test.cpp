#include "helpers.hpp"
#include "ndx/testing.hpp"
#include "support/seed.hpp"

using namespace ndx;
using namespace ndx::test;
using namespace std::string_literals;
using Names = std::vector<std::string>;

namespace {

NDArray parsed(const std::string& file) { return from_npy(bytes_in(file)); }

const std::string one_and_two = "\1\0\2\0"s;  // as '<i2'

}  // namespace

TEST_CASE("headers load as NumPy and others write them") {
  const NDArray expected = array<std::int16_t>({1, 2});
  for (const std::string& header : {
           dictionary("'<i2'", "(2,)"),
           dictionary("'<i2'", "(2L,)"),
           dictionary("u'<h'", "( 2 , )"),
           "{'shape': (2,), 'fortran_order': True, 'descr': '<i2'}"s,
           "{\"descr\":\"<i2\",\n\"fortran_order\":False,\"shape\":(2,)}"s,
       }) {
    INFO(header);
    for (const int major : {1, 2, 3}) {
      CHECK(same(parsed(npy_file(header, one_and_two, static_cast<char>(major))), expected));
    }
  }
  CHECK(same(parsed(npy_file(dictionary("'<i2'", "(2,)"), one_and_two + "more")), expected));
  CHECK(same(parsed(npy_file(dictionary("'>f4'", "()"), "\x3F\xC0\0\0"s)),
             scalar(1.5, DType::float32)));
  CHECK(parsed(npy_file(dictionary("'<f8'", "(0, 3)"), "")).shape() == Shape{0, 3});

  const NDArray by_columns =
      parsed(npy_file("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}", "\1\2\3\4\5\6"));
  CHECK(same(by_columns, array<std::uint8_t>({{1, 3, 5}, {2, 4, 6}})));
  CHECK(by_columns.is_contiguous(Order::f));
}

TEST_CASE("any byte but 0 is true") {
  const TemporaryFolder folder;
  const std::string file = npy_file(dictionary("'|b1'", "(4,)"), "\0\1\2\xFF"s);
  for (const NDArray& flags : {parsed(file), wrap_npy(bytes_in(file))}) {
    CHECK(std::memcmp(flags.data<const bool>(), "\0\1\1\1", 4) == 0);
  }
  CHECK_ERROR(IoError, map_npy(folder.write("b.npy", file)), "booleans", "load_npy");
}

TEST_CASE("what ndx cannot hold is refused by name") {
  const auto with = [](const std::string& descr) {
    return parsed(npy_file(dictionary(descr, "(0,)"), ""));
  };
  CHECK_ERROR(IoError, with("'|O'"), "from_npy", "objects", "unpickles");
  CHECK_ERROR(IoError, with("[('x', '<f8')]"), "structured");
  CHECK_ERROR(IoError, with("'<U3'"), "strings");
  CHECK_ERROR(IoError, with("'<M8[s]'"), "datetime64");
  CHECK_ERROR(IoError, with("'<f16'"), "long doubles", "astype");
  CHECK_ERROR(IoError, with("''"), "unknown dtype");
  CHECK_ERROR(IoError, parsed("\x80\x04pickled"), "pickle");
  CHECK_ERROR(IoError, parsed("PK\3\4...."), "load_npz");
  CHECK_ERROR(IoError, parsed("1,2\n3,4\n"), "load_csv");
  CHECK_ERROR(DTypeError, to_npy(zeros({2}, DType::bfloat16)), "bfloat16", "float32");
}

TEST_CASE("a damaged header is an IoError") {
  for (const char* shape : {"(-1,)", "(1.5,)", "(1 2)", "(,)", "[1]", "(99999999999999999999,)"}) {
    CHECK_ERROR(IoError, parsed(npy_file(dictionary("'|u1'", shape), "ab")), "the header has");
  }
  CHECK_ERROR(IoError, parsed(npy_file("{'descr': '<f8', 'shape': ()}", "")), "fortran_order");
  CHECK_ERROR(IoError, parsed(npy_file("{'shape': (), 'shape': ()}", "")), "repeated");
  CHECK_ERROR(IoError, parsed(npy_file(dictionary("'|u1'", "()") + "x", "a")), "its end");
  CHECK_ERROR(IoError, parsed(npy_file(dictionary("'|u1'", "()"), "a", 4)), "version 4.0");
  CHECK_ERROR(IoError, parsed(npy_file(dictionary("'<f8'", "(0, 4294967296, 4294967296)"), "")),
              "limit");

  std::string ones;
  for (int axis = 0; axis < max_rank; ++axis) ones += "1,";
  CHECK(parsed(npy_file(dictionary("'|u1'", '(' + ones + ')'), "a")).rank() == max_rank);
  CHECK_ERROR(IoError, parsed(npy_file(dictionary("'|u1'", '(' + ones + "1)"), "a")), "32 axes");

  const std::string whole = npy_file(dictionary("'<i2'", "(2,)"), one_and_two);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_ERROR(IoError, parsed(whole.substr(0, size)), "truncated");
  }
}

TEST_CASE("every layout and dtype survives a round trip") {
  for (const DType dtype : every_dtype) {
    if (dtype == DType::bfloat16) continue;
    for (const Shape& shape : {Shape{}, Shape{0, 2}, Shape{3, 4, 2}}) {
      for (const auto& layout : testing::layouts(shape, seed(), dtype)) {
        INFO(layout.recipe);
        CHECK(same(from_npy(to_npy(layout.array)), layout.array));
      }
    }
  }
}

TEST_CASE("large views are saved piece by piece") {
  const TemporaryFolder folder;
  const ScopedThreads threads(3);
  const NDArray cube = arange(2 * 3 * 700 * 500).reshape({2, 3, 700, 500});
  for (const NDArray& view :
       {cube, cube.transpose(), cube.permute({1, 0, 3, 2}), cube.ravel()(range(none, none, -3))}) {
    save_npy(folder.path() / "a.npy", view);
    CHECK(same(load_npy(folder.path() / "a.npy"), view));
  }
}

TEST_CASE("wrap_npy copies only where it must") {
  auto bytes = std::make_shared<std::vector<std::byte>>(to_npy(array({1.5, 2.5})));
  const std::weak_ptr<void> watch = bytes;
  NDArray view = wrap_npy(*bytes, bytes);
  CHECK(static_cast<const void*>(view.data<const double>()) == bytes->data() + 128);
  CHECK(!view.is_writable());

  std::vector<std::byte> shifted = *bytes;
  shifted.insert(shifted.begin(), std::byte{0});
  CHECK(same(wrap_npy(std::span(shifted).subspan(1)), array({1.5, 2.5})));
  bytes.reset();
  CHECK(!watch.expired());
  view = NDArray();
  CHECK(watch.expired());
}

TEST_CASE("wrap_npy takes over a temporary") {
  const NDArray expected = arange(100.0);
  const NDArray view = wrap_npy(to_npy(expected));
  const std::vector<std::byte> reuses_memory = to_npy(-expected);
  CHECK(same(view, expected));

  std::vector<std::byte> bytes = to_npy(expected);
  const void* elements = bytes.data() + 128;
  const NDArray moved = wrap_npy(std::move(bytes), nullptr);
  bytes = reuses_memory;
  CHECK(moved.data<const double>() == elements);
  CHECK(same(moved, expected));
}

TEST_CASE("a mapped file is read-only, writable or private") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.npy";
  create_npy(path, {2, 3}, DType::int32, Order::f).at<int>(0, 1) = 7;
  CHECK(same(load_npy(path), array({{0, 7, 0}, {0, 0, 0}})));

  const NDArray watching = map_npy(path);
  CHECK_ERROR(ValueError, watching.assign(1), "read-only");
  map_npy(path, MapMode::read_write)(1) = 5;
  map_npy(path, MapMode::copy_on_write).assign(9);
  const NDArray expected = array({{0, 7, 0}, {5, 5, 5}});
  CHECK(same(watching, expected));
  CHECK(same(load_npy(path), expected));

  save_npy(path, watching(0));  // over the very file that it views
  CHECK(same(load_npy(path), array({0, 7, 0})));
  CHECK(same(watching, expected));

  CHECK(create_npy(path, {0, 3}).shape() == Shape{0, 3});
  CHECK_ERROR(IoError, map_npy(folder.write("b.npy", npy_file(dictionary("'>i2'", "()"), "ab"))),
              "byte order", "load_npy");
  CHECK_ERROR(IoError, map_npy(folder.write("c.npy", npy_file(dictionary("'<i2'", "(9,)"), "ab"))),
              "truncated");
}

TEST_CASE("an archive holds arrays by name") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.npz";
  const std::map<std::string, NDArray> arrays = {
      {"layer/weights", ones({900, 700})(all, range(0, 600))},
      {"gr\xC3\xB6\xC3\x9F"
       "e",
       scalar(3)},
      {"x.npy", zeros({0})}};
  for (const bool compressed : {false, true}) {
    save_npz(path, arrays, {.compressed = compressed});
    CHECK((std::filesystem::file_size(path) < 100000) == compressed);
    const auto loaded = load_npz(path);
    REQUIRE(loaded.size() == arrays.size());
    for (const auto& [name, array] : arrays) {
      CHECK(same(loaded.at(name), array));
      CHECK(same(load_npz(path, name), array));
    }
  }
  CHECK_ERROR(IoError, load_npz(path, "y"), "no array is named \"y\"", "layer/weights");
  CHECK_ERROR(IoError, load_npy(path), "load_npz");
  CHECK_ERROR(DTypeError, save_npz(path, {{"w", zeros({1}, DType::bfloat16)}}), "\"w\"", "float32");
  CHECK_ERROR(ValueError, save_npz(path, {{"a\0b"s, eye(1)}}), "control characters");
  CHECK_ERROR(IoError, save_npz(path, {{"\xFF", eye(1)}}), "UTF-8");
  CHECK(npz_names(path) == Names{"gr\xC3\xB6\xC3\x9F"
                                 "e",
                                 "layer/weights", "x.npy"});
  save_npz(path, {});
  CHECK(load_npz(path).empty());
}

TEST_CASE("damage to an archive is noticed, and spares the other members") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.npz";
  save_npz(path, {{"a", full({4}, 'a', DType::uint8)}, {"b", full({4}, 'b', DType::uint8)}});
  const std::string whole = read_file(path);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_ERROR(IoError, load_npz(folder.write("cut.npz", whole.substr(0, size))), "again");
  }
  std::string changed = whole;
  changed[changed.find("aaaa")] = 'x';
  const auto damaged = folder.write("changed.npz", changed);
  CHECK_ERROR(IoError, load_npz(damaged), "array \"a\"", "CRC");
  CHECK(same(load_npz(damaged, "b"), full({4}, 'b', DType::uint8)));
}
