// A host backend with no routines, whose factory announces each allocation. With the option "sort"
// it offers that primitive, and declines every task.
#include <cstdio>
#include <ndx/sdk/backend.hpp>
#include <new>

namespace {

namespace abi = ndx::abi;

struct Factory {
  void* allocate(abi::Int bytes) const {
    std::fprintf(stderr, "allocated %d bytes\n", static_cast<int>(bytes));
    return ::operator new (static_cast<std::size_t>(bytes), std::align_val_t{64});
  }
  void release(void* memory, abi::Int) const { ::operator delete (memory, std::align_val_t{64}); }
};

struct Primitives {
  bool has_sort;

  bool offers(abi::Primitive primitive) const {
    return has_sort && primitive == abi::Primitive::sort;
  }
  void run(const abi::Task&) const { throw ndx::sdk::Declined("it only says that it sorts"); }
};

struct Announcing {
  explicit Announcing(ndx::sdk::Options& options) : primitives{options.text("sort") == "true"} {}

  Factory factory;
  Primitives primitives;
};

}  // namespace

NDX_EXPORT_BACKEND(Announcing)
