#include "openblas/resources.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

#include "fortran/kernels.hpp"
#include "fortran/mappings.hpp"
#include "sealed/team.hpp"

extern "C" {
const char* openblas_get_config();
int __real_exec_blas(long jobs, void* queue);
}

namespace ndx::fortran::openblas {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{buffer_mebibytes} << 20;

constinit BlockShelf callers_buffers(buffer_bytes);
constinit thread_local void* held_buffers[8] = {};

// These belong to whoever holds the team.
constinit void* members_buffers[1024] = {};
constinit int jobs_in_queue = 0;
constinit std::atomic<int> equipped_members = 0;

/// As many of the members as there is memory for. The caller holds the team.
int equip(int members) {
  int count = equipped_members;
  for (; count < members && team::prepare(count + 1); ++count) {
    if ((members_buffers[count] = map_block(buffer_bytes)) == nullptr) break;
  }
  if (count == 1 && members > 1) unmap_block(members_buffers[--count], buffer_bytes);  // no team
  return std::min<int>(equipped_members = count, members);
}

int possible_threads() {
  const int wanted = wanted_threads();
  if (wanted == 1 || wanted <= equipped_members) return wanted;
  // The caller's own buffer comes before the team's.
  if (held_buffers[0] == nullptr) callers_buffers.put_back(callers_buffers.take());
  const std::scoped_lock lock(team::mutex);
  return std::max(equip(wanted), 1);
}

}  // namespace

int wanted_threads() {
  static const int most = openblas_thread_limit(openblas_get_config());
  return static_cast<int>(std::min<Int>(host().threads(), most));
}

void take_back_buffers() {
  for (void*& buffer : held_buffers) {
    if (buffer != nullptr) callers_buffers.put_back(std::exchange(buffer, nullptr));
  }
}

extern "C" {

void* __wrap_blas_memory_alloc(int purpose) {
  // Without a buffer set aside for it, a member asks again when it has a job.
  constexpr int for_a_member = 2;
  const int member = team::member();
  if (purpose == for_a_member) return member >= 0 ? members_buffers[member] : nullptr;
  void* buffer = callers_buffers.take();
  void** place = std::find(std::begin(held_buffers), std::end(held_buffers), nullptr);
  if (member < 0 && place != std::end(held_buffers)) *place = buffer;
  return buffer;
}

void __wrap_blas_memory_free(void* buffer) {
  const int member = team::member();
  if (member >= 0 && buffer == members_buffers[member]) return;
  std::replace<void**, void*>(std::begin(held_buffers), std::end(held_buffers), buffer, nullptr);
  callers_buffers.put_back(buffer);
}

/// OpenBLAS runs one queue at a time. Its own callers would spin for their turn; these sleep.
int __wrap_exec_blas(long jobs, void* queue) {
  const std::scoped_lock lock(team::mutex);
  jobs_in_queue = static_cast<int>(jobs);
  if (equip(jobs_in_queue) < jobs_in_queue) throw std::bad_alloc();
  return __real_exec_blas(jobs, queue);
}

void GOMP_parallel(void (*region)(void*), void* data, unsigned, unsigned) {
  team::run(jobs_in_queue, region, data);
}

int __wrap_sched_yield() {
  team::wait();
  return 0;
}

/// Later releases take the answer that they get as they load for their limit.
int omp_get_max_threads() {
  return lent_host != nullptr ? possible_threads() : static_cast<int>(std::size(members_buffers));
}
int omp_in_parallel() { return 0; }  // there, the answer above is 1
void omp_set_num_threads(int) {}
int omp_get_num_places() { return 0; }
}

}  // namespace ndx::fortran::openblas
