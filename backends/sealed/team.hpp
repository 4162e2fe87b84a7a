// Runs a vendor's OpenMP regions on ndx's threads. The backend defines OpenMP's few functions
// itself, so no OpenMP library takes part.
//
// A vendor plans for a team whose members spin while they wait for each other, which is ruinous
// once one of them has no core. Here each member is a fiber, and one that waits makes way for
// another. So any number of threads can run the team, even one, and the results stay the same.
#pragma once

#include <mutex>

namespace ndx::fortran::team {

/// Held by whoever prepares or runs the one team.
extern std::mutex mutex;

/// Whether there is memory for that many members.
bool prepare(int members);
/// Runs `region(data)` as each of the members, which are prepared.
void run(int members, void (*region)(void*), void* data);

/// The caller's number in the team, or -1 outside it.
int member();
/// One turn of a loop that waits for another member, or for another thread.
void wait();

}  // namespace ndx::fortran::team
