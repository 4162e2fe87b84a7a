#include "runtime/call.hpp"

#include <algorithm>
#include <atomic>

#include "base/message.hpp"
#include "runtime/library.hpp"
#include "runtime/names.hpp"
#include "runtime/plugins.hpp"
#include "runtime/registry.hpp"

namespace ndx::runtime {
namespace {

constinit std::atomic<abi::Int> size_cap = INT64_MAX;

struct Invocation {
  abi::Routine routine;
  abi::ScalarType type;
  const void* arguments;
};

abi::Status run_watched(const Driver& driver, const Invocation& call, abi::Outcome& outcome) {
  const Stopwatch watch;
  const abi::Status status = driver.run(call.routine, call.type, call.arguments, outcome);
  tell_plugins(abi::CallRecord{sizeof(abi::CallRecord), call.routine, call.type,
                               abi::name_of(call.routine), driver.name().c_str(), call.arguments,
                               watch.seconds(), status});
  return status;
}

/// Whether the driver did the work; if not, it lacks the routine or declined. A failure throws.
bool serve(const Driver& driver, const Invocation& call, bool is_watched, abi::Outcome& outcome) {
  if (!driver.offers(call.routine, call.type)) return false;
  const abi::Status status = is_watched
                                 ? run_watched(driver, call, outcome)
                                 : driver.run(call.routine, call.type, call.arguments, outcome);
  if (status == abi::Status::done && outcome.info >= 0) return true;
  if (status == abi::Status::declined) return false;
  if (status == abi::Status::out_of_memory)
    driver.report_lack_of_memory(abi::name_of(call.routine), outcome);
  fail<BackendError>(abi::name_of(call.routine), "backend ", in_quotes(driver.name()),
                     " failed in ", abi::name_of(call.type), ": ",
                     status == abi::Status::done ? text("it refused argument ", -outcome.info)
                                                 : reason(status, outcome),
                     "; check it with `ndx conform`, or choose another");
}

std::string refusal(const Driver& driver, const Invocation& call, const abi::Outcome& outcome) {
  return in_quotes(driver.name()) +
         (driver.offers(call.routine, call.type)
              ? text(" declined (", reason(abi::Status::declined, outcome), ')')
              : " does not offer it");
}

[[gnu::noinline]] abi::Int fall_back(const Router& router, const Invocation& call,
                                     const abi::Outcome& first) {
  std::string others;
  for (const Driver* driver : fallback_drivers(router.driver)) {
    if (driver == &router.driver) continue;
    abi::Outcome outcome;
    if (serve(*driver, call, router.is_watched, outcome)) return outcome.info;
    others += ", " + refusal(*driver, call, outcome);
  }
  fail<BackendError>(abi::name_of(call.routine), "no backend serves this call in ",
                     abi::name_of(call.type), ": ", refusal(router.driver, call, first), others,
                     R"(; choose another backend, or add one to "fallback" in the configuration)");
}

}  // namespace

abi::Int call(Backend backend, abi::Routine routine, DType dtype, const void* arguments) {
  const Router& router = backend.router();
  const Invocation call{routine, scalar_type(dtype), arguments};
  const Driver* routed =
      router.routes != nullptr ? router.routes->find(routine, call.type, arguments) : nullptr;
  const Driver& first = routed != nullptr ? *routed : router.driver;
  abi::Outcome outcome;
  if (serve(first, call, router.is_watched, outcome)) return outcome.info;
  if (&first != &router.driver) {
    outcome = {};
    if (serve(router.driver, call, router.is_watched, outcome)) return outcome.info;
  }
  return fall_back(router, call, outcome);
}

const Driver* serving_driver(Backend backend, abi::Routine routine, abi::ScalarType type) {
  const Driver& own = backend.router().driver;
  if (own.offers(routine, type)) return &own;
  for (const Driver* driver : fallback_drivers(own)) {
    if (driver->offers(routine, type)) return driver;
  }
  return nullptr;
}

abi::Int largest_size(Backend backend, abi::Routine routine, DType dtype) {
  abi::Int cap = size_cap.load(std::memory_order_relaxed);
  if (const RouteTable* routes = backend.router().routes) {
    cap = std::min(cap, routes->largest_size(routine, scalar_type(dtype)));
  }
  const Driver* driver = serving_driver(backend, routine, scalar_type(dtype));
  return driver != nullptr ? std::min(cap, driver->largest_size()) : cap;
}

LargestSizeCap::LargestSizeCap(abi::Int cap) : outer_(size_cap.exchange(cap)) {}
LargestSizeCap::~LargestSizeCap() { size_cap.store(outer_); }

}  // namespace ndx::runtime
