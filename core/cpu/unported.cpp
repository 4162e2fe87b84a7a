// The primitives that no operation emits yet. A definition in a group's folder takes its place.
#include "base/message.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {

#define NDX_X(Attributes)                                            \
  [[gnu::weak]] void run(const abi::Attributes&, const Task& task) { \
    fail<Error>(task.operation, "no such primitive");                \
  }
NDX_X(Iota)
NDX_X(Random)
NDX_X(Gather)
NDX_X(Scatter)
NDX_X(Nonzero)
NDX_X(Concat)
NDX_X(Sort)
NDX_X(Argsort)
NDX_X(Select)
NDX_X(Searchsorted)
NDX_X(Histogram)
NDX_X(Matmul)
NDX_X(TriangularSolve)
NDX_X(Solve)
NDX_X(Lu)
NDX_X(Cholesky)
NDX_X(Qr)
NDX_X(Svd)
NDX_X(Eigh)
NDX_X(Eig)
NDX_X(Lstsq)

}  // namespace ndx::cpu
