// The vendors' kernels, on this processor and on emulated ones of a model that no vendor knows.
#include <cstdlib>
#include <regex>

#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

struct Processor {
  std::string emulated;  ///< for qemu's -cpu
  std::string openblas, blis;
  std::string shared_openblas = openblas;  ///< which keeps its own choice unless that is weaker
};

const Processor unknown_models[] = {
    {"Haswell,model=207,check=off", "Haswell", "haswell"},
    {"SandyBridge,model=207,check=off", "Sandybridge", "sandybridge"},
    {"Nehalem,model=207,check=off", "Nehalem", "penryn"},
    {"EPYC,family=31,check=off", "Zen", "haswell", "Haswell"},
};

bool has_flag(const std::string& flag) {
  return read_file("/proc/cpuinfo").find(' ' + flag + ' ') != std::string::npos;
}

bool lacks_vendors() {
  return !was_built("openblas") || !was_built("blis") || !was_built("reference") ||
         !has_flag("avx2");
}

bool cannot_emulate() {
  return lacks_vendors() || !sanitizer_flags().empty() ||
         std::system("qemu-x86_64 --version >/dev/null 2>&1") != 0;
}

struct Vendors : Sandbox {
  Vendors() {
    add_shared("shared-openblas", "openblas-openmp/libopenblas.so.0");
    add_shared("shared-blis", "blis-openmp/libblis.so.4");
  }
  void add_shared(const std::string& name, const std::string& library) const {
    add_backend(name, build_file("lib/ndx/libndx_generic.so"),
                R"("options": {"library": ")" + system_library(library) + R"("})");
  }

  /// Runs a program with neither vendor's variable set, and on the emulated processor if one is
  /// given.
  Finished run_on(const std::string& processor, const Words& command) const {
    Words words = {"env", "-u", "OPENBLAS_CORETYPE", "-u", "BLIS_ARCH_TYPE"};
    if (!processor.empty()) words.insert(words.end(), {"qemu-x86_64", "-cpu", processor});
    words.insert(words.end(), command.begin(), command.end());
    return run(words, environment);
  }

  void check_kernels(const Processor& processor) const {
    INFO(processor.emulated);
    const Finished finished =
        run_on(processor.emulated,
               {build_file("tests/fixtures/fixture_host"), "use:openblas", "kernel", "use:blis",
                "kernel", "use:shared-openblas", "kernel", "gemm:40", "use:shared-blis", "kernel",
                "gemm:40", "getenv:OPENBLAS_CORETYPE", "getenv:BLIS_ARCH_TYPE"});
    const std::string both = processor.openblas + '\n' + processor.blis + '\n';
    CHECK(finished.output ==
          both + processor.shared_openblas + "\n40\n" + processor.blis + "\n40\nunset\nunset\n");
  }
};

TEST_CASE_FIXTURE(Vendors, "no backend has weaker kernels than this processor allows" *
                               doctest::skip(lacks_vendors())) {
  const std::string listed = run_on("", {build_file("bin/ndx"), "backends"}).output;
  CHECK_MESSAGE(listed.find("weaker") == std::string::npos, listed);
  for (const char* name : {"openblas", "blis", "reference", "onednn"})
    CHECK_MESSAGE(!std::regex_search(listed, std::regex(name + std::string(" +unavailable"))),
                  listed);
  if (!has_flag("avx512vl")) return;
  CHECK_HOLDS(listed, "kernel SkylakeX");
  CHECK_HOLDS(listed, "kernel skx");
}

TEST_CASE_FIXTURE(Vendors, "an unknown model gets the kernels that its features allow" *
                               doctest::skip(cannot_emulate())) {
  for (const Processor& processor : unknown_models) check_kernels(processor);
}

TEST_CASE_FIXTURE(Vendors, "the user's variable wins, and a weak kernel is pointed out" *
                               doctest::skip(lacks_vendors())) {
  environment["OPENBLAS_CORETYPE"] = "Nehalem";
  CHECK(host({"use:openblas", "kernel", "use:shared-openblas", "kernel"}) == "Nehalem\nNehalem\n");
  CHECK_HOLDS(ndx({"backends"}).output,
              "kernel Nehalem (weaker than this processor allows: it can run ");
}

TEST_CASE_FIXTURE(Vendors, "OpenBLAS's SSE kernels leave complex64 axpy to the fallback" *
                               doctest::skip(lacks_vendors())) {
  for (const char* kernel : {"Prescott", "Nehalem"}) {
    environment["OPENBLAS_CORETYPE"] = kernel;
    const Finished cured =
        ndx({"conform", "openblas", "shared-openblas", "--dtype", "complex64", "--kind", "small"});
    CHECK_MESSAGE(cured.status == 0, cured.output);
  }
  configure(R"({"backends": {"openblas": {"options": {"workarounds": false}}}})");
  CHECK_HOLDS(ndx({"conform", "openblas", "--routine", "axpy", "--dtype", "complex64"}).output,
              "wrote to y[");
}

}  // namespace
}  // namespace ndx::test
