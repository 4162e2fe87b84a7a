#include "device/serve.hpp"

#include <algorithm>

#include "array/residence.hpp"
#include "base/message.hpp"
#include "device/link.hpp"
#include "device/offer.hpp"
#include "primitives/table.hpp"
#include "runtime/names.hpp"
#include "runtime/registry.hpp"
#include "runtime/roles.hpp"
#include "runtime/specialists.hpp"

namespace ndx::device {
namespace {

using runtime::Cause;
using runtime::Driver;

/// A task's arrays, with copies for those that are not on the side where it is to run.
class Staging {
public:
  Staging(const Task& task, const Link& link, bool is_for_host)
      : task_(task), link_(link), is_for_host_(is_for_host) {
    if (is_for_host) {
      inputs_ = link.fetch_all(task.inputs);
    } else {
      for (const NDArray* input : task.inputs)
        inputs_.push_back(is_there(*input) ? *input : link.send(*input));
    }
    for (const NDArray* output : task.outputs) {
      outputs_.push_back(
          is_there(*output) ? *output : blank_like(*output, is_for_host ? nullptr : &link.driver));
      if (!is_there(*output) && row_of(task.primitive).writes == abi::Writes::updates)
        carry(*output, outputs_.back());
    }
    read_ = pointers_to(inputs_);
    written_ = pointers_to(outputs_);
  }

  Task task() const { return task_.on(read_, written_); }

  /// Takes what was written to copies to the outputs themselves.
  void deliver() const {
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      if (!is_there(task_.output(k))) carry(outputs_[k], task_.output(k));
    }
  }

private:
  bool is_there(const NDArray& array) const { return is_on_host(array) == is_for_host_; }

  void carry(const NDArray& from, const NDArray& to) const {
    is_on_host(from) ? link_.send_into(from, to) : link_.fetch_into(from, to);
  }

  const Task& task_;
  Link link_;
  bool is_for_host_;
  std::vector<NDArray> inputs_;
  std::vector<NDArray> outputs_;
  PooledVector<const NDArray*> read_;
  PooledVector<const NDArray*> written_;
};

/// The core finishes a thin or a small product sooner than a library starts on it.
bool repays_specialist(const Task& task) {
  constexpr Index shortest_side = 16, least_work = Index{1} << 17;
  if (task.primitive != abi::Primitive::matmul) return true;
  const NDArray &a = task.input(0), &b = task.input(1);
  if (a.rank() < 2 || b.rank() < 2 || task.output().size() == 0) return false;
  const Index m = a.size(-2), k = a.size(-1), n = b.size(-1);
  return std::min({m, n, k}) >= shortest_side && m * n >= least_work / k;
}

void serve_on_host(const Task& task) {
  const Driver* current = runtime::array_driver();
  if (current != nullptr && runtime::is_any_loaded(runtime::Role::primitives)) {
    for (const Driver* driver : host_servers(*current)) {
      if (offer(*driver, task)) return;
    }
  }
  const DType dtype = task.output().dtype();
  if (runtime::may_have_specialist(task.primitive, dtype) && repays_specialist(task)) {
    const Driver* specialist = runtime::specialist_for(task.primitive, dtype);
    if (specialist != nullptr && specialist != current && offer(*specialist, task)) return;
  }
  run_on_core(task);
}

/// The arrays are placed and held.
void serve_on_device(const Task& task, const Driver& device) {
  const bool is_transfer = task.primitive == abi::Primitive::copy && !task.inputs.empty() &&
                           is_on_host(task.input()) != is_on_host(task.output());
  if (is_transfer && task.input().dtype() == task.output().dtype() &&
      task.input().shape() == task.output().shape()) {
    const Link link{device, Cause::copy};
    return is_on_host(task.input()) ? link.send_into(task.input(), task.output())
                                    : link.fetch_into(task.input(), task.output());
  }
  if (device.offers(task.primitive) && !(is_transfer && is_on_host(task.output()))) {
    const Staging there(task, {device, is_transfer ? Cause::copy : Cause::operand}, false);
    if (offer(device, there.task())) return there.deliver();
  }
  const Staging here(task, {device, is_transfer ? Cause::copy : Cause::round_trip}, true);
  serve_on_host(here.task());
  here.deliver();
}

}  // namespace

const Driver* device_for(const Task& task) {
  const Driver* found = nullptr;
  const Driver* meant = nullptr;
  for (const Arrays& list : {task.inputs, task.outputs}) {
    for (const NDArray* array : list) {
      const auto [device, is_placed] = residence_of(*array);
      if (device == nullptr) continue;
      if (is_placed && found != nullptr && device != found) {
        fail<ValueError>(task.operation, "the operands are on two devices, ",
                         runtime::in_quotes(found->name()), " and ",
                         runtime::in_quotes(device->name()), "; bring them together with to()");
      }
      (is_placed ? found : meant) = device;
    }
  }
  return found != nullptr ? found : meant;
}

bool is_left_to_core(const Task& task) {
  if (runtime::may_have_specialist(task.primitive, task.output().dtype())) return false;
  const Driver* current = runtime::array_driver();
  const auto offers = [&](const Driver* driver) { return driver->offers(task.primitive); };
  return current == nullptr || !runtime::is_any_loaded(runtime::Role::primitives) ||
         std::ranges::none_of(host_servers(*current), offers);
}

void serve(const Task& task) {
  if (!runtime::is_any_loaded(runtime::Role::device)) return serve_on_host(task);
  const Driver* device = device_for(task);
  std::vector<const NDArray*> arrays(task.inputs.begin(), task.inputs.end());
  arrays.insert(arrays.end(), task.outputs.begin(), task.outputs.end());
  for (const NDArray* array : arrays) place(*array, device);
  if (device == nullptr) return serve_on_host(task);
  const Hold hold(arrays);
  serve_on_device(task, *device);
}

std::vector<const Driver*> host_servers(const Driver& current) {
  std::vector<const Driver*> servers;
  const auto add = [&](const Driver* driver) {
    const unsigned roles = driver->roles() & (runtime::Role::primitives | runtime::Role::device);
    if (roles == runtime::Role::primitives && std::ranges::count(servers, driver) == 0)
      servers.push_back(driver);
  };
  add(&current);
  if (runtime::settings().fallback) std::ranges::for_each(runtime::fallback_drivers(current), add);
  return servers;
}

}  // namespace ndx::device
