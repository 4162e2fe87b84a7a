#include "cpu/run.hpp"

namespace ndx::cpu {

void run(const Task& task) {
  switch (task.primitive) {
#define NDX_X(id, name, Attributes, writes) \
  case abi::Primitive::name:                \
    return run(*static_cast<const abi::Attributes*>(task.attributes), task);
    NDX_PRIMITIVES(NDX_X)
#undef NDX_X
  }
}

}  // namespace ndx::cpu
