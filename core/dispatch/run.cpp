#include "dispatch/run.hpp"

#include <algorithm>

#include "array/residence.hpp"
#include "base/shapes.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/run.hpp"
#include "device/serve.hpp"
#include "dispatch/deferral.hpp"
#include "dispatch/recorder.hpp"
#include "dispatch/touch.hpp"
#include "ndx/abi/primitives/elements.hpp"
#include "ndx/wrap.hpp"
#include "primitives/table.hpp"
#include "runtime/roles.hpp"
#include "runtime/specialists.hpp"

namespace ndx {

namespace {

using runtime::Role;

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
    bind(inputs.back(), residence_of(*input).device);
    run({task.operation, abi::CopyElements{}, {input}, {&inputs.back()}});
  }
  run(task.on(pointers_to(inputs), task.outputs));
}

bool has_detours(const Task& task) {
  return runtime::is_any_loaded(~(Role::routines | Role::factory)) ||
         runtime::may_have_specialist(task.primitive, task.output().dtype());
}

/// False only if fuse and gradients have no interest in a task on it.
[[gnu::always_inline]] inline bool is_of_interest(const NDArray& array) {
  return is_watched(array) || array.size() >= least_deferred;
}

[[gnu::noinline]] void run_with_care(const Task& task) {
  bool is_plain = true;
  for (const NDArray* input : task.inputs) {
    if (needs_snapshot(task, *input)) return run_on_snapshots(task);
    is_plain = is_plain && !is_of_interest(*input);
  }
  for (const NDArray* output : task.outputs) is_plain = is_plain && !is_of_interest(*output);
  if (is_plain) return has_detours(task) ? device::serve(task) : cpu::run(task);
  if (!Recorder::takes(task)) run_unrecorded(task);
}

}  // namespace

void run(const Task& task) {
  if (has_detours(task) || task.outputs.size() != 1 || is_of_interest(task.output())) [[unlikely]]
    return run_with_care(task);
  for (const NDArray* input : task.inputs) {
    if (may_share_memory(*input, task.output()) || is_of_interest(*input))
      return run_with_care(task);
  }
  cpu::run(task);
}

void run_unrecorded(const Task& task) {
  if (defer(task)) return;
  has_detours(task) ? device::serve(task) : cpu::run(task);
}

void read_elements(std::string_view operation, const NDArray& array, void* elements, DType dtype) {
  touch(operation, array, Use::copy_out);
  if (array.size() == 1 && is_on_host(array)) {
    const void* source = bytes_of(array);
    return kernels::cast_kernel(array.dtype(), dtype)(&source, elements, 1);
  }
  const NDArray here = wrap(elements, dtype, array.shape(), dense_strides(array.shape(), Order::c));
  run_unrecorded({operation, abi::CopyElements{}, {&array}, {&here}});
}

}  // namespace ndx
