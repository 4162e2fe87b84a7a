// What a C++ programmer tries first.
#include <ndx/fmt.hpp>
#include <ndx/ndx.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/plain.hpp"
#include "support/process.hpp"

namespace ndx::test {
namespace {

const std::filesystem::path api = NDX_API_FOLDER;

static_assert(!std::is_convertible_v<NDArray, double>, "only a cast gives a number");

TEST_CASE("an array of one element casts to a number, and one of rank 0 is an index") {
  const NDArray a = array({1.5, 7.0, 2.0});
  CHECK(static_cast<double>(sum(a)) == 10.5);
  CHECK(static_cast<int>(a(range(1, 2))) == 7);
  CHECK_ERROR(Error, static_cast<double>(a), "(3,)");
  a(argmax(a)) = 0;
  CHECK(holds(a, {3}, {1.5, 0, 2}));
  CHECK_ERROR(Error, a(a(0)), "float64");
  CHECK_ERROR(Error, a(arange(2)), "(2,)");
}

TEST_CASE("range-for gives each row as a view") {
  const NDArray a = arange(6.0).reshape({2, 3});
  for (NDArray row : a) row -= mean(row);
  CHECK(holds(a, {2, 3}, {-1, 0, 1, -1, 0, 1}));
  double total = 0;
  for (const NDArray& element : arange(5)) total += static_cast<double>(element);
  CHECK(total == 10);
  CHECK_THROWS_AS(scalar(1).end(), Error);
}

TEST_CASE("fmt prints arrays, selections, shapes and dtypes") {
  const NDArray a = array({1.0, 2.0}) / 3;
  CHECK(fmt::format("{:.2} {} {:>8} {:.1}", a, a.shape(), a.dtype(), a[a > 0.5]) ==
        "[0.33 0.67] (2,)  float64 [0.7]");
  CHECK_THROWS_AS((void)fmt::format(fmt::runtime("{:x}"), a), fmt::format_error);
}

TEST_CASE("the commonest slips are compile errors that give the remedy") {
  const TemporaryFolder folder;
  const auto source = folder.write("slips.cpp", R"(#include <ndx/creation.hpp>
      void slips(ndx::NDArray a) { a(0, 1.5); a[0]; ndx::zeros(2, 3); a.reshape(3, 2); a.item(); })");
  const Finished compiled =
      run({NDX_COMPILER, "-std=c++20", "-fsyntax-only", "-I", api / "include", source});
  CHECK(compiled.status == 1);
  for (const char* advice :
       {"an index is an integer, not a float", "for a number write a(i)",
        "write zeros({rows, columns})", "write reshape({rows, columns})", "write item<double>()"})
    CHECK_HOLDS(compiled.errors, advice);
}

TEST_CASE("gdb prints arrays from their memory") {
  const Finished session = run({"gdb", "-nx", "-batch", "-x", api / "gdb/printers.py", "-ex", "run",
                                "-ex", "frame apply all -q -s info locals", NDX_DEBUGGED});
  for (const char* line :
       {"turned = float64 (2, 2) [[0.5, 2], [1, 2.5]]", "halves = bfloat16 (2,) [1, -2.5]",
        "many = int64 (1000,) [0, 1, 2, ..., 997, 998, 999]",
        "pending = float64 (100000,) <on a device, or not computed yet>"})
    CHECK_HOLDS(session.output + session.errors, line);
}

}  // namespace
}  // namespace ndx::test
