// ndx inside programs that have threads, children and modules of their own.
#include <sched.h>

#include "fixtures/sandbox.hpp"
#include "runtime/cpu_quota.hpp"

namespace ndx::test {
namespace {

struct Host : Sandbox {
  /// Checks what the command prints, on either stream, with each backend selected.
  void check_prints(const Words& command, const std::string& expected) {
    for (const std::string& name : stock_backends()) {
      INFO(name);
      environment["NDX_BACKEND"] = name;
      const Finished finished = run(command, environment);
      CHECK(finished.status == 0);
      CHECK(finished.output + finished.errors == expected);
    }
  }

  std::string scenarios = build_file("bin/hosts_scenarios");
};

#define HOST_TEST(name) TEST_CASE_FIXTURE(Host, name* doctest::skip(stock_backends().empty()))

HOST_TEST("eight threads race to the first use") {
  check_prints({scenarios, "first-use"}, "0 wrong\n");
}

HOST_TEST("threads compute while others load and switch backends") {
  check_prints({scenarios, "switching"}, "0 wrong\n");
}

HOST_TEST("parent and child both compute after a fork") {
  check_prints({scenarios, "fork"}, "0 wrong\n");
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
