/// \file
/// The `primitives` member of a backend's class. Each of its own members is optional:
///
///     struct MyPrimitives {
///       void softmax(const ndx::abi::Softmax&, const ndx::abi::Task&);  // and so for any other
///       void run(const ndx::abi::Task&);   // takes all that have no function of their own
///       bool offers(ndx::abi::Primitive);  // withholds some at run time
///       bool takes(const ndx::abi::Task&);  // false declines it, far sooner than an exception can
///     };
///
/// The names are those of NDX_PRIMITIVES. Include the header in ndx/abi/primitives/ that has the
/// attributes, and task.hpp to read the arrays. A function throws Declined to pass a task on.
#pragma once

#include <utility>

#include "ndx/abi/primitives.hpp"
#include "ndx/sdk/module.hpp"

namespace ndx::sdk::detail {

/// Calls the member of the primitive's name, where there is one.
template <abi::Primitive>
struct PrimitiveMember;
#define NDX_X(id, name, Attributes, ...)                                             \
  template <>                                                                        \
  struct PrimitiveMember<abi::Primitive::name> {                                     \
    template <class Primitives>                                                      \
    static auto call(Primitives& self, const abi::Task& task)                        \
        -> decltype(self.name(std::declval<const abi::Attributes&>(), task)) {       \
      return self.name(*static_cast<const abi::Attributes*>(task.attributes), task); \
    }                                                                                \
  };
NDX_PRIMITIVES(NDX_X)
#undef NDX_X

template <class Primitives, abi::Primitive Id>
concept HasOwnFunction = requires(Primitives& self, const abi::Task& task) {
  PrimitiveMember<Id>::call(self, task);
};

template <class Primitives>
concept TakesEveryTask = requires(Primitives& self, const abi::Task& task) {
  self.run(task);
};

/// It goes by the functions, as a class may have other uses for a member of this name.
#define NDX_X(id, name, ...) || HasOwnFunction<decltype(Backend::primitives), abi::Primitive::name>
template <class Backend>
concept HasPrimitives = TakesEveryTask<decltype(Backend::primitives)> NDX_PRIMITIVES(NDX_X);
#undef NDX_X

template <class Primitives>
bool is_taken([[maybe_unused]] void* self, [[maybe_unused]] const abi::Task& task) noexcept {
  if constexpr (requires(Primitives & primitives) { primitives.takes(task); })
    return static_cast<Primitives*>(self)->takes(task);
  return true;
}

template <class Primitives, abi::Primitive Id>
abi::Status run_own_function(void* self, const abi::Task* task, abi::Outcome* outcome) noexcept {
  if (!is_taken<Primitives>(self, *task)) return abi::Status::declined;
  return status_of(outcome,
                   [&] { PrimitiveMember<Id>::call(*static_cast<Primitives*>(self), *task); });
}

template <class Primitives>
abi::Status run_any_task(void* self, const abi::Task* task, abi::Outcome* outcome) noexcept {
  if (!is_taken<Primitives>(self, *task)) return abi::Status::declined;
  return status_of(outcome, [&] { static_cast<Primitives*>(self)->run(*task); });
}

template <class Primitives, abi::Primitive Id>
abi::PrimitiveFunction function_for([[maybe_unused]] Primitives& self) {
  if constexpr (requires { self.offers(Id); }) {
    if (!self.offers(Id)) return nullptr;
  }
  if constexpr (HasOwnFunction<Primitives, Id>) {
    return run_own_function<Primitives, Id>;
  } else if constexpr (TakesEveryTask<Primitives>) {
    return run_any_task<Primitives>;
  } else {
    return nullptr;
  }
}

template <class Primitives>
abi::PrimitiveFunction find_primitive(void* self, abi::Primitive primitive) noexcept {
  switch (primitive) {
#define NDX_X(id, name, ...) \
  case abi::Primitive::name: \
    return function_for<Primitives, abi::Primitive::name>(*static_cast<Primitives*>(self));
    NDX_PRIMITIVES(NDX_X)
#undef NDX_X
  }
  return nullptr;  // a later core asks for primitives that these headers have never heard of
}

template <class Primitives>
abi::Primitives erase_primitives(Primitives& primitives) {
  return {sizeof(abi::Primitives), &primitives, find_primitive<Primitives>};
}

/// A backend that withholds them all does not have the role.
inline bool offers_any(const abi::Primitives& primitives) {
#define NDX_X(id, name, ...) \
  if (primitives.find(primitives.context, abi::Primitive::name) != nullptr) return true;
  NDX_PRIMITIVES(NDX_X)
#undef NDX_X
  return false;
}

}  // namespace ndx::sdk::detail
