// ndx inside programs that have threads, children and modules of their own.
#include <sched.h>

#include "fixtures/sandbox.hpp"
#include "runtime/cpu_quota.hpp"
#include "runtime/free_cores.hpp"

namespace ndx::test {
namespace {

struct Host : Sandbox {
  /// Adds generic backends on the system's threaded libraries, where they are installed.
  Host() {
    for (const char* library : {"openblas-openmp/libopenblas.so.0", "blis-openmp/libblis.so.4"}) {
      const std::string path = system_library(library);
      if (path.empty() || !was_built("reference")) continue;
      backends.push_back("shared-" + std::string(library, 4));
      add_backend(backends.back(), build_file("lib/ndx/libndx_generic.so"),
                  R"("options": {"library": ")" + path + R"("})");
    }
  }

  /// Checks what the command prints, on either stream, with each of the backends selected.
  void check_prints(const Words& command, const std::string& expected) {
    for (const std::string& name : backends) {
      INFO(name);
      environment["NDX_BACKEND"] = name;
      const Finished finished = run(command, environment);
      CHECK(finished.status == 0);
      CHECK(finished.output + finished.errors == expected);
    }
  }

  /// The scenario "cap" with those steps, under `ulimit -v`.
  Words capped(const std::string& kibibytes, const std::string& steps) const {
    return {"sh", "-c", "ulimit -v " + kibibytes + " && exec timeout 60 \"$0\" cap " + steps,
            scenarios};
  }

  Words backends = stock_backends();
  std::string scenarios = build_file("bin/hosts_scenarios");
};

#define HOST_TEST(name) TEST_CASE_FIXTURE(Host, name* doctest::skip(stock_backends().empty()))

HOST_TEST("eight threads race to the first use") {
  check_prints({scenarios, "first-use"}, "0 wrong\n");
}

HOST_TEST("threads compute while others load and switch backends") {
  backends = stock_backends();  // it goes through them all by itself
  check_prints({scenarios, "switching"}, "0 wrong\n");
}

HOST_TEST("parent and child both compute after a fork") {
  check_prints({scenarios, "fork"}, "0 wrong\n");
}

HOST_TEST("a fork does not deadlock with the host's own handler") {
  backends = stock_backends();  // LLVM's OpenMP has a handler that does, whatever ndx does
  check_prints({scenarios, "own-fork-handler"}, "0 wrong\n");
}

HOST_TEST("a team that has one core to share gives the same bits as one that has them all") {
  environment["NDX_NUM_THREADS"] = "4";
  for (const std::string& name : stock_backends()) {
    INFO(name);
    environment["NDX_BACKEND"] = name;
    const std::string core = std::to_string(sched_getcpu());
    CHECK(output_of({"taskset", "-c", core, scenarios, "fingerprint"}, environment) ==
          output_of({scenarios, "fingerprint"}, environment));
  }
}

HOST_TEST("the host's state at the first call leaves the default number of threads alone") {
  backends = {backends.front()};
  environment["NDX_BACKEND"] = backends.front();
  const Finished plain = run({"env", "-u", "OMP_NUM_THREADS", scenarios, "threads"}, environment);
  check_prints({"env", "-u", "OMP_NUM_THREADS", scenarios, "one-openmp-thread"}, plain.output);
  check_prints({"env", "-u", "OMP_NUM_THREADS", scenarios, "pinned"}, plain.output);
  check_prints({"env", "-u", "OMP_NUM_THREADS", "OMP_PROC_BIND=true", scenarios, "threads"},
               plain.output);
  environment["OMP_NUM_THREADS"] = "3";
  CHECK(run({scenarios, "one-openmp-thread"}, environment).output.starts_with("3 "));
}

// Sanitizers need far more stack and address space, and their malloc may stay locked in a child.
#define PLAIN_HOST_TEST(name) \
  TEST_CASE_FIXTURE(Host,     \
                    name* doctest::skip(stock_backends().empty() || !sanitizer_flags().empty()))

PLAIN_HOST_TEST("a fork beside running calls harms neither them nor the child") {
  check_prints({scenarios, "fork-beside-calls"}, "0 wrong\n");
}

PLAIN_HOST_TEST("a program whose main ends by pthread_exit ends") {
  backends = stock_backends();
  environment["NDX_NUM_THREADS"] = "4";
  check_prints({"timeout", "--signal=KILL", "60", scenarios, "last-thread"}, "0 wrong\n");
}

PLAIN_HOST_TEST("a thread with a stack of 64 KiB computes") {
  check_prints({scenarios, "small-stack"}, "0 wrong\n");
}

PLAIN_HOST_TEST("under a cap on address space, a freed array makes way for a product") {
  backends = stock_backends();
  check_prints(capped("900000", "480 product"), "done done 0 wrong\n");
}

PLAIN_HOST_TEST(
    "under a cap on address space, work goes on with the threads that there is room for") {
  environment["NDX_NUM_THREADS"] = "64";
  backends = {""};
  check_prints(capped("200000", "150"), "done 0 wrong\n");
  backends = stock_backends();
  check_prints(capped("600000", "product"), "done 0 wrong\n");
  if (!was_built("blis")) return;
  backends = {"blis"};
  check_prints(capped("300000", "product 200 product"), "done done done 0 wrong\n");
}

PLAIN_HOST_TEST("when the host has taken the address space, a product throws bad_alloc") {
  std::erase(backends, "reference");  // which needs none
  check_prints(capped("1200000", "1 fill product"), "done done bad_alloc 0 wrong\n");
}

TEST_CASE("a library with threads of its own gets the cores that others leave free") {
  using runtime::free_cores;
  // The fields are the machine's processors, those allowed, running threads, and our own of them.
  CHECK(free_cores({16, 16, 1, 1, false}, 16) == 16);
  CHECK(free_cores({16, 16, 16, 16, false}, 16) == 16);  // its own team, spinning
  CHECK(free_cores({16, 16, 5, 1, false}, 16) == 12);
  CHECK(free_cores({16, 16, 5, 1, false}, 4) == 4);
  CHECK(free_cores({2, 2, 4, 2, false}, 2) == 1);
  CHECK(free_cores({2, 2, 8, 8, false}, 2) == 1);  // the host's own threads
  // Others count as elsewhere until there is a sign that they are not.
  CHECK(free_cores({64, 4, 40, 1, false}, 4) == 4);
  CHECK(free_cores({64, 4, 40, 1, true}, 4) == 1);
  CHECK(free_cores({64, 4, 63, 1, false}, 4) == 2);
}

HOST_TEST("calls from the host's OpenMP region start no threads") {
  check_prints({scenarios, "region"}, "no more threads\n0 wrong\n");
}

HOST_TEST("static constructors and destructors compute") {
  environment["NDX_TEST_STATICS"] = "1";
  check_prints({scenarios, "none"}, "constructor right\n0 wrong\ndestructor right\n");
}

HOST_TEST("ndx is loaded by dlopen, and outlives dlclose") {
  check_prints({build_file("bin/hosts_interpreter"), build_file("lib/libhosts_extension.so")},
               "call right\ncall right\n");
}

HOST_TEST("the default thread count follows the CPU affinity") {
  check_prints({"env", "-u", "OMP_NUM_THREADS", "taskset", "-c", std::to_string(sched_getcpu()),
                scenarios, "threads"},
               "1 1\n0 wrong\n");
}

TEST_CASE_FIXTURE(TemporaryFolder,
                  "the quota is the tightest of the control group and its parents") {
  CHECK(!runtime::cpu_quota(path()));
  write("proc/self/cgroup", "0::/pod/box\n");
  write("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  CHECK(!runtime::cpu_quota(path()));
  write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  CHECK(runtime::cpu_quota(path()) == 3);
  write("sys/fs/cgroup/pod/box/cpu.max", "5000 100000\n");
  CHECK(runtime::cpu_quota(path()) == 1);

  // Version 1, in a container that sees its own group at the top.
  write("proc/self/cgroup", "5:cpuset:/pod/box\n4:cpu,cpuacct:/docker/1f\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  CHECK(!runtime::cpu_quota(path()));
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  CHECK(runtime::cpu_quota(path()) == 4);
}

}  // namespace
}  // namespace ndx::test
