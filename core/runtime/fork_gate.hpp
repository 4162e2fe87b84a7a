// Keeps fork() and the backends' calls apart. A child would inherit a vendor's locks from threads
// that it does not have, and OpenBLAS's own fork handler frees buffers that are in use. So a fork
// waits for the running calls to end, and new ones wait for the fork. A device needs no gate, as a
// child cannot use it.
#pragma once

namespace ndx::runtime {

/// Lasts as long as one call of a backend.
class RunningCall {
public:
  RunningCall();
  RunningCall(const RunningCall&) = delete;
  RunningCall& operator=(const RunningCall&) = delete;
  ~RunningCall();
};

/// Lasts while a backend has called back into ndx, which may then wait for threads at the gate.
class SuspendedCall {
public:
  SuspendedCall();
  SuspendedCall(const SuspendedCall&) = delete;
  SuspendedCall& operator=(const SuspendedCall&) = delete;
  ~SuspendedCall();

private:
  int depth_;
};

/// How many forks lie between the process that loaded libndx and this one.
int fork_generation();

/// Also closes the gate before the fork handlers of every library that is loaded by now.
void put_fork_gate_first();

}  // namespace ndx::runtime
