// Installs ndx, moves it, and builds a user's program against it.
#include <sstream>

#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

namespace fs = std::filesystem;

struct Installed : Sandbox {
  std::string prefix = install();
  std::string modules = library_folder(prefix) + "/ndx";

  /// Checks that the named backend computed the product, and returns the program's other output.
  std::string check_served_by(const std::string& program, const std::string& name) const {
    const std::string output = output_of({program}, environment);
    const std::size_t line_end = output.find('\n') + 1;
    CHECK(output.substr(0, line_end) == name + " 1536 " + modules + "/libndx_" + name + ".so\n");
    return output.substr(line_end);
  }

  /// Returns what the program printed after its first line.
  std::string check_switching(const std::string& program) {
    const Words names = stock_backends();
    for (const std::string& name : names) {
      configure(R"({"backend": ")" + name + "\"}");
      check_served_by(program, name);
    }
    for (const std::string& name : names) {
      environment["NDX_BACKEND"] = name;
      check_served_by(program, name);
    }
    environment.erase("NDX_BACKEND");
    environment.erase("NDX_CONFIG");
    return check_served_by(program, names.front());
  }

  /// Builds the program with pkg-config's flags, and with a BLAS of its own.
  std::string build_with_own_blas(const std::string& blas) const {
    Words command = {compiler(), "-std=c++20", "-DOWN_BLAS", file("project/outside.cpp"), "-o"};
    command.insert(command.end(), {file("with-blas"), blas});
    command.push_back("-Wl,-rpath," + fs::path(blas).parent_path().string());
    std::istringstream flags(
        output_of({"pkg-config", "--cflags", "--libs", "ndx"},
                  {{"PKG_CONFIG_PATH", library_folder(prefix) + "/pkgconfig"}}));
    for (std::string flag; flags >> flag;) command.push_back(flag);
    for (const std::string& flag : sanitizer_flags()) command.push_back(flag);
    output_of(command);
    return file("with-blas");
  }
};

TEST_CASE_FIXTURE(Installed, "one binary, built on a moved installation, changes backend" *
                                 doctest::skip(stock_backends().empty())) {
  const std::string program = build_project("tests/fixtures/outside", prefix) + "/outside";
  check_switching(program);
  CHECK_HOLDS(output_of({prefix + "/bin/ndx", "backends"}, environment), modules + "/libndx_");

  for (const char* library : {"openblas-openmp/libopenblas.so.0", "blas/libblas.so.3"}) {
    const std::string blas = system_library(library);
    if (blas.empty()) continue;
    CHECK(check_switching(build_with_own_blas(blas)) == "own 1024 " + blas + '\n');
    break;
  }

  // The installed configuration ranks above priority and below the user's.
  write(modules + "/ndx.json", R"({"backend": ")" + stock_backends().back() + "\"}");
  check_served_by(program, stock_backends().back());
  write("user/ndx/ndx.json", R"({"backend": ")" + stock_backends().front() + "\"}");
  check_served_by(program, stock_backends().front());
}

TEST_CASE_FIXTURE(Installed, "with no backend installed, arrays work and linear algebra says why") {
  fs::remove_all(modules);
  environment["LD_LIBRARY_PATH"] = library_folder(prefix);
  CHECK(host({"array"}) == "1\n");
  check_refused({"dot"}, {"no backend is installed", modules, "NDX_BACKEND_PATH"});
  CHECK(run({prefix + "/bin/ndx", "backends"}, environment).status == 1);
}

}  // namespace
}  // namespace ndx::test
