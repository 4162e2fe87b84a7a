#include "dispatch/run.hpp"

#include <algorithm>
#include <utility>

#include "array/residence.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/run.hpp"
#include "device/serve.hpp"
#include "ndx/abi/primitives/elements.hpp"
#include "ndx/wrap.hpp"
#include "primitives/table.hpp"
#include "runtime/roles.hpp"
#include "runtime/specialists.hpp"

namespace ndx {

void run_with_detours(const Task&);

namespace {

using runtime::Role;

constinit thread_local Interceptor* innermost = nullptr;

bool needs_snapshot(const Task& task, const NDArray& input) {
  return std::ranges::any_of(task.outputs, [&](const NDArray* output) {
    if (&input == output) return row_of(task.primitive).writes != abi::Writes::in_place;
    return may_share_memory(input, *output) &&
           !(row_of(task.primitive).writes == abi::Writes::in_place &&
             is_in_place(input, *output)) &&
           may_overlap(input, *output);
  });
}

[[gnu::noinline]] void run_on_snapshots(const Task& task) {
  std::vector<NDArray> inputs;
  for (const NDArray* input : task.inputs) {
    if (!needs_snapshot(task, *input)) {
      inputs.push_back(*input);
      continue;
    }
    inputs.push_back(
        allocate_like(task.operation, input->shape(), input->dtype(), input->strides()));
    place(inputs.back(), residence_of(*input).device);
    run({task.operation, abi::CopyElements{}, {input}, {&inputs.back()}});
  }
  run(task.on(pointers_to(inputs), task.outputs));
}

bool has_detours(const Task& task) {
  return runtime::is_any_loaded(~(Role::routines | Role::factory)) ||
         runtime::may_have_specialist(task.primitive, task.output().dtype());
}

[[gnu::noinline]] void run_with_care(const Task& task) {
  for (const NDArray* input : task.inputs) {
    if (needs_snapshot(task, *input)) return run_on_snapshots(task);
  }
  has_detours(task) ? run_with_detours(task) : cpu::run(task);
}

}  // namespace

void run_with_detours(const Task& task) {
  if (innermost == nullptr) return device::serve(task);
  struct SteppedAside {
    ~SteppedAside() { innermost = interceptor; }
    Interceptor* interceptor;
  } const aside{std::exchange(innermost, innermost->outer_)};
  aside.interceptor->intercept(task);
}

void run(const Task& task) {
  if (has_detours(task) || task.outputs.size() != 1) [[unlikely]]
    return run_with_care(task);
  for (const NDArray* input : task.inputs) {
    if (may_share_memory(*input, task.output())) return run_with_care(task);
  }
  cpu::run(task);
}

void read_element(const NDArray& array, void* element, DType dtype) {
  if (!is_on_host(array)) {
    const NDArray here = wrap(element, dtype, array.shape(), array.strides());
    return run({"item", abi::CopyElements{}, {&array}, {&here}});
  }
  const void* source = bytes_of(array);
  kernels::cast_kernel(array.dtype(), dtype)(&source, element, 1);
}

Interceptor::Interceptor() : outer_(std::exchange(innermost, this)) {
  runtime::loaded_roles |= Role::interceptor;
}

Interceptor::~Interceptor() { innermost = outer_; }

}  // namespace ndx
