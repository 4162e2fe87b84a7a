#include "device/offer.hpp"

#include <cstdio>
#include <string>
#include <vector>

#include "array/residence.hpp"
#include "base/message.hpp"
#include "cpu/run.hpp"
#include "primitives/table.hpp"
#include "runtime/fork_gate.hpp"
#include "runtime/library.hpp"
#include "runtime/names.hpp"
#include "runtime/plugins.hpp"
#include "runtime/roles.hpp"

namespace ndx::device {
namespace {

NDArray view_of(const abi::Array& array) {
  const auto per_axis = [&](const abi::Int* values) {
    return Shape(std::vector<Index>(values, values + array.rank));
  };
  Shape shape = per_axis(array.shape);
  Shape strides = per_axis(array.strides);
  return detail::Access::adopt(foreign_buffer(static_cast<std::byte*>(array.data), {}), array.dtype,
                               std::move(shape), std::move(strides));
}

/// The task as plain data. It refers to the task's arrays.
class PlainTask {
public:
  PlainTask(const Task& task, bool is_on_device) : operation_(task.operation) {
    arrays_.reserve(task.inputs.size() + task.outputs.size());
    for (const Arrays& list : {task.inputs, task.outputs}) {
      for (const NDArray* array : list) {
        arrays_.push_back({is_on_device ? Hold::address(*array) : bytes_of(*array),
                           array->shape().begin(), array->strides().begin(), array->rank(),
                           array->dtype()});
      }
    }
    plain = {sizeof plain,
             task.primitive,
             task.attributes,
             arrays_.data(),
             std::ssize(task.inputs),
             arrays_.data() + task.inputs.size(),
             std::ssize(task.outputs),
             run_on_host};
  }

  /// Runs `work`, which returns a status, and tells the plugins of it.
  template <class Work>
  abi::Status watch(const char* backend_name, Work work) const {
    if (!runtime::is_any_loaded(runtime::Role::watcher)) return work();
    const runtime::Stopwatch watch;
    const abi::Status status = work();
    const double seconds = watch.seconds();
    runtime::tell_plugins(
        abi::PrimitiveRecord{sizeof(abi::PrimitiveRecord), &plain, row_of(plain.primitive).name,
                             std::string(operation_).c_str(), backend_name, seconds, status});
    return status;
  }

  abi::Task plain;

private:
  std::string_view operation_;
  std::vector<abi::Array> arrays_;
};

}  // namespace

abi::Status run_on_host(const abi::Task* given, abi::Outcome* outcome) noexcept {
  const auto report = [&](abi::Status status, const std::exception& error) {
    std::snprintf(outcome->message, sizeof outcome->message, "%s", error.what());
    return status;
  };
  const runtime::SuspendedCall suspended;
  try {
    std::vector<NDArray> arrays;
    for (const abi::Array& array : std::span(given->inputs, given->input_count))
      arrays.push_back(view_of(array));
    for (const abi::Array& array : std::span(given->outputs, given->output_count))
      arrays.push_back(view_of(array));
    const auto all = pointers_to(arrays);
    cpu::run({row_of(given->primitive).name, given->primitive, given->attributes,
              Arrays(all.data(), given->input_count),
              Arrays(all.data() + given->input_count, given->output_count)});
    return abi::Status::done;
  } catch (const BackendError& error) {
    return report(abi::Status::failed, error);
  } catch (const Error& error) {
    return report(abi::Status::declined, error);
  } catch (const std::exception& error) {
    return report(abi::Status::out_of_memory, error);
  }
}

bool offer(const runtime::Driver& driver, const Task& task) {
  if (!driver.offers(task.primitive)) return false;
  const PlainTask described(task, driver.device() != nullptr);
  abi::Outcome outcome;
  const abi::Status status =
      described.watch(driver.name().c_str(), [&] { return driver.run(described.plain, outcome); });
  if (status == abi::Status::done || status == abi::Status::declined)
    return status == abi::Status::done;
  if (status == abi::Status::out_of_memory) driver.report_lack_of_memory(task.operation, outcome);
  fail<BackendError>(task.operation, "backend ", runtime::in_quotes(driver.name()), " failed in ",
                     row_of(task.primitive).name, ": ", runtime::reason(status, outcome),
                     "; check it with `ndx conform`, or choose another");
}

void run_on_core(const Task& task) {
  if (!runtime::is_any_loaded(runtime::Role::watcher)) return cpu::run(task);
  PlainTask(task, false).watch("core", [&] {
    cpu::run(task);
    return abi::Status::done;
  });
}

}  // namespace ndx::device
