#include "sealed/team.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <utility>

#include "fortran/mappings.hpp"
#include "fortran/stacks.hpp"
#include "fortran/vendor.hpp"

namespace ndx::fortran::team {
namespace {

using boost::context::fiber;

struct alignas(64) Member {
  void* stack = nullptr;
  fiber* thread = nullptr;  ///< what resumed it, while it runs
  fiber self;               ///< while it waits
};

struct Team {
  Member members[1024];
  int prepared = 0;
  int size = 0;
  void (*region)(void*) = nullptr;
  void* data = nullptr;
  std::atomic<unsigned> arrivals = 0;  ///< at barriers
};

/// Never destroyed, as calls may come during exit.
Team& the_team() {
  static Team* const once = new Team;
  return *once;
}

/// A member moves between threads when it waits, so nothing may keep this address across a wait.
constinit thread_local Member* running = nullptr;

bool step(void* context, Int number) {
  Team& team = *static_cast<Team*>(context);
  Member& member = team.members[number];
  fiber& self = member.self;
  if (!self) {
    self = fiber(std::allocator_arg, LentStack{member.stack}, [&team, &member](fiber&& thread) {
      member.thread = &thread;
      team.region(team.data);
      return std::move(thread);
    });
  }
  running = &member;
  self = std::move(self).resume();
  running = nullptr;
  return !self;
}

}  // namespace

constinit std::mutex mutex;

bool prepare(int members) {
  Team& team = the_team();
  if (members > std::ssize(team.members)) return false;
  for (; team.prepared < members; ++team.prepared) {
    if ((team.members[team.prepared].stack = map_block(stack_bytes)) == nullptr) return false;
  }
  return true;
}

void run(int members, void (*region)(void*), void* data) {
  Team& team = the_team();
  team.size = members;
  team.region = region;
  team.data = data;
  team.arrivals.store(0, std::memory_order_relaxed);
  host().share(members, step, &team);
}

[[gnu::noinline]] int member() {
  return running != nullptr ? static_cast<int>(running - the_team().members) : -1;
}

[[gnu::noinline]] void wait() {
  if (running == nullptr) return static_cast<void>(syscall(SYS_sched_yield));
  fiber& thread = *running->thread;
  thread = std::move(thread).resume();
}

extern "C" {

int omp_get_thread_num() { return std::max(member(), 0); }
int omp_get_num_threads() { return member() >= 0 ? the_team().size : 1; }

void GOMP_barrier() {
  if (member() < 0) return;
  Team& team = the_team();
  const auto size = static_cast<unsigned>(team.size);
  const unsigned everyone = (team.arrivals++ / size + 1) * size;
  while (team.arrivals < everyone) wait();
}
}

}  // namespace ndx::fortran::team
