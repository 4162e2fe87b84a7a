// Runs `ndx conform` on a correct backend that has been given a fault.
#pragma once

#include <nlohmann/json.hpp>

#include "fixtures/sandbox.hpp"

namespace ndx::test {

using Json = nlohmann::json;

class Runner : public Sandbox {
public:
  /// One thread, as a wrapped library's threads are not what these tests are about.
  Runner() { environment["NDX_NUM_THREADS"] = "1"; }

  /// Installs the faulty backend under the fault's name, and returns its manifest.
  std::string add_fault(const std::string& fault) const {
    const std::string correct = build_file("lib/ndx/libndx_reference.so");
    return add_backend(fault, fixture_library("faulty_backend"),
                       R"("options": )" + Json{{"wraps", correct}, {"fault", fault}}.dump());
  }

  Finished conform(Words arguments) const {
    arguments.insert(arguments.begin(), "conform");
    return ndx(std::move(arguments));
  }

  /// The JSON of a run that must end with that status.
  Json document(Words arguments, int status) const {
    arguments.emplace_back("--json");
    const Finished finished = conform(std::move(arguments));
    CHECK_MESSAGE(finished.status == status, finished.output.substr(0, 3000), finished.errors);
    return Json::parse(finished.output);
  }

  /// The report on a backend with that fault.
  Json report(const std::string& fault, Words arguments, int status) const {
    add_fault(fault);
    arguments.insert(arguments.end(), {"--backend", fault});
    return document(std::move(arguments), status).at("backends").at(0);
  }
};

}  // namespace ndx::test

/// A test that needs the reference backend to wrap.
#define RUNNER_TEST(name) \
  TEST_CASE_FIXTURE(Runner, name* doctest::skip(!ndx::test::was_built("reference")))
