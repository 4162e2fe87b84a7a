// Mappings of one file overlap, and no save cuts one off from its file.
#include <functional>

#include "helpers.hpp"
#include "ndx/dlpack.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("a write through one mapping reads another of the same file first") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.npy";
  const auto link = folder.path() / "link.npy";
  const NDArray start = arange(200.0 * 200).reshape({200, 200});
  save_npy(path, start);
  std::filesystem::create_hard_link(path, link);
  const NDArray backwards = flip(arange(200)).copy();
  const std::function<void(const NDArray&, const NDArray&)> writes[] = {
      [](const NDArray& in, const NDArray& out) { out.assign(flip(in)); },
      [](const NDArray& in, const NDArray& out) { add(in, in.transpose(), out); },
      [](const NDArray& in, const NDArray& out) { out(range(1, none)) += in(range(0, -1)); },
      [](const NDArray& in, const NDArray& out) { matmul(in, in, out); },
      [](const NDArray& in, const NDArray& out) { cumsum(flip(in), 0, out); },
      [&](const NDArray& in, const NDArray& out) { out[backwards] = in; },
      [](const NDArray& in, const NDArray& out) { out.assign(from_dlpack(to_dlpack(flip(in)))); }};
  for (const auto& write : writes) {
    const NDArray expected = start.copy();
    write(start, expected);
    for (const MapMode mode : {MapMode::read_only, MapMode::read_write, MapMode::copy_on_write}) {
      const NDArray out = map_npy(path, MapMode::read_write);
      out.assign(start);
      write(map_npy(link, mode), out);
      CHECK(same(load_npy(path), expected));
    }
  }
}

TEST_CASE("mappings share memory where they hold the same elements of one file") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.npy";
  const NDArray made = create_npy(path, {4, 4});
  const NDArray mapped = map_npy(path);
  CHECK(shares_memory(made(1), mapped(all, 2)));
  CHECK(!shares_memory(made(all, 1), mapped(all, 2)));
  CHECK(!shares_memory(made, create_npy(folder.path() / "b.npy", {4, 4})));
  CHECK(!shares_memory(mapped, map_npy(path, MapMode::copy_on_write)));
}

TEST_CASE("a save over a file that is mapped for writing loses no later write") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.npy";
  NDArray mapped = create_npy(path, {2, 2});
  save_npy(path, mapped);
  mapped(1) = 2;
  CHECK(same(load_npy(path), array({{0.0, 0.0}, {2.0, 2.0}})));

  for (const NDArray& other : {mapped.transpose(), mapped(0), mapped + 1}) {
    CHECK_ERROR(IoError, save_npy(path, other), "save_npy", "mapped from it for writing");
  }
  CHECK_ERROR(IoError, create_npy(path, {3}), "mapped");
  CHECK_ERROR(IoError, save_csv(path, eye(2)), "mapped");
  CHECK_ERROR(IoError, save_npz(path, {}), "mapped");
  CHECK_ERROR(IoError, sparse::save_mtx(path, eye(2)), "mapped");
  mapped(0) = 1;
  CHECK(same(load_npy(path), array({{1.0, 1.0}, {2.0, 2.0}})));

  mapped = map_npy(path, MapMode::copy_on_write);
  mapped(0) = 3;
  save_npy(path, mapped);
  CHECK(same(load_npy(path), array({{3.0, 3.0}, {2.0, 2.0}})));
}
