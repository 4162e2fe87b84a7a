// What the SDK makes of an author's class, as the core sees it, and its walks through arrays.
#include <doctest/doctest.h>

#include <cstring>
#include <vector>

#include "ndx/abi/primitives/axes.hpp"
#include "ndx/sdk/backend.hpp"
#include "ndx/sdk/plugin.hpp"
#include "ndx/sdk/task.hpp"

namespace ndx::sdk {
namespace {

using abi::Int, abi::Primitive, abi::Status;

/// The interface of the one instance of a class.
template <class Backend, class Interface>
const Interface* interface_of(const char* name, std::uint32_t version = 1) {
  static detail::BackendInstance<Backend> instance{};
  return static_cast<const Interface*>(
      detail::backend_entry<Backend>().find_interface(&instance, name, version));
}

template <class Primitives>
struct With {
  Primitives primitives;
};

struct OnlySoftmax {
  void softmax(const abi::Softmax& softmax, const abi::Task&) const {
    if (softmax.axis == 1) throw Declined("not that axis");
    if (softmax.axis == 2) throw std::bad_alloc();
    if (softmax.axis == 3) throw std::logic_error("it broke");
  }
};

struct AllButSort : OnlySoftmax {
  void run(const abi::Task&) const { throw Declined("from run"); }
  bool offers(Primitive primitive) const { return primitive != Primitive::sort; }
};

struct OnlyFirstAxis : AllButSort {
  bool takes(const abi::Task& task) const {
    return static_cast<const abi::Softmax*>(task.attributes)->axis == 0;
  }
};

struct WithholdsAll : OnlySoftmax {
  bool offers(Primitive) const { return false; }
};

template <class Primitives>
abi::PrimitiveFunction function_of(Primitive primitive) {
  const auto* offered = interface_of<With<Primitives>, abi::Primitives>("ndx.primitives");
  return offered->find(offered->context, primitive);
}

template <class Primitives>
std::pair<Status, std::string> answer_of(Primitive primitive, int axis) {
  const abi::Softmax attributes{axis, false};
  const abi::Task task{sizeof task, primitive, &attributes, nullptr, 0, nullptr, 0, nullptr};
  Primitives primitives;
  abi::Outcome outcome;
  const Status status = function_of<Primitives>(primitive)(&primitives, &task, &outcome);
  return {status, outcome.message};
}

TEST_CASE("a primitive is offered if it is written, and its exceptions become statuses") {
  using Answer = std::pair<Status, std::string>;
  CHECK(answer_of<OnlySoftmax>(Primitive::softmax, 0) == Answer{Status::done, ""});
  CHECK(answer_of<OnlySoftmax>(Primitive::softmax, 1) == Answer{Status::declined, "not that axis"});
  CHECK(answer_of<OnlySoftmax>(Primitive::softmax, 2).first == Status::out_of_memory);
  CHECK(answer_of<OnlySoftmax>(Primitive::softmax, 3) == Answer{Status::failed, "it broke"});
  CHECK(!function_of<OnlySoftmax>(Primitive::scan));
  CHECK(!interface_of<With<OnlySoftmax>, abi::Primitives>("ndx.primitives", 2));
  CHECK(!interface_of<With<OnlySoftmax>, abi::Device>("ndx.device"));
}

TEST_CASE("a task that is not taken is declined before any function sees it") {
  CHECK(answer_of<OnlyFirstAxis>(Primitive::softmax, 0).first == Status::done);
  CHECK(answer_of<OnlyFirstAxis>(Primitive::softmax, 3).first == Status::declined);
  CHECK(answer_of<OnlyFirstAxis>(Primitive::scan, 0).second == "from run");
  CHECK(answer_of<OnlyFirstAxis>(Primitive::scan, 3).second.empty());
}

TEST_CASE("run takes the primitives that have no function, are known and are not withheld") {
  CHECK(answer_of<AllButSort>(Primitive::softmax, 1).second == "not that axis");
  CHECK(answer_of<AllButSort>(Primitive::scan, 1).second == "from run");
  CHECK(!function_of<AllButSort>(Primitive::sort));
  CHECK(!function_of<AllButSort>(static_cast<Primitive>(1000)));
  CHECK(!interface_of<With<WithholdsAll>, abi::Primitives>("ndx.primitives"));
}

TEST_CASE("members that only share the name of a role give none") {
  struct Namesakes {
    int device;
    std::vector<int> primitives;
  };
  CHECK(!interface_of<Namesakes, abi::Device>("ndx.device"));
  CHECK(!interface_of<Namesakes, abi::Primitives>("ndx.primitives"));
}

TEST_CASE("a device's exceptions, and a null allocation, become statuses") {
  struct Broken {
    struct {
      void* allocate(Int) { return nullptr; }
      void release(void*, Int) {}
      void upload(void*, const void*, Int) { throw std::runtime_error("no way up"); }
      void download(void* to, const void* from, Int bytes) { std::memcpy(to, from, bytes); }
      void synchronize() { throw std::bad_alloc(); }
    } device;
  };
  const abi::Device& device = *interface_of<Broken, abi::Device>("ndx.device");
  abi::Outcome outcome;
  void* memory = nullptr;
  char text[4] = "...";
  CHECK(device.allocate(device.context, 8, &memory, &outcome) == Status::out_of_memory);
  CHECK(device.upload(device.context, text, "up", 2, &outcome) == Status::failed);
  CHECK(std::string(outcome.message) == "no way up");
  CHECK(device.download(device.context, text, "down", 2, &outcome) == Status::done);
  CHECK(std::string(text) == "do.");
  CHECK(device.synchronize(device.context, &outcome) == Status::out_of_memory);
}

TEST_CASE("a plugin's entry has the hooks that it writes, which drop exceptions") {
  struct Calls {
    void on_call(const abi::CallRecord&) {}
  };
  CHECK(!detail::plugin_entry<Calls>().on_primitive);
  CHECK(!detail::plugin_entry<Calls>().on_transfer);

  struct Transfers {
    void on_transfer(const abi::TransferRecord& transfer) {
      bytes += transfer.bytes;
      throw std::runtime_error("dropped");
    }
    Int bytes = 0;
  };
  const abi::Plugin entry = detail::plugin_entry<Transfers>();
  detail::PluginInstance<Transfers> instance;
  const abi::TransferRecord transfer{sizeof transfer, "device", "copy", true, 24, 0};
  const abi::CallRecord call{};
  entry.on_transfer(&instance, &transfer);
  entry.on_call(&instance, &call);
  entry.finish(&instance);
  CHECK(instance.module.bytes == 24);
  CHECK(!entry.on_primitive);
}

struct Strided {
  int* data;
  std::vector<Int> shape, strides;

  abi::Array array() const {
    return {data, shape.data(), strides.data(), static_cast<int>(shape.size()), DType::int32};
  }
  Elements<int> elements() const { return Elements<int>(array()); }
};

TEST_CASE("walks follow strides in C order, and broadcast") {
  int values[] = {0, 1, 2, 3, 4, 5};
  const Strided matrix{values + 4, {2, 3}, {1, -2}};  // [[4 2 0] [5 3 1]]
  const Strided column{values + 1, {2, 1}, {1, 99}};
  const Strided row{values, {3}, {1}};
  const Strided number{values + 5, {}, {}};
  const Strided empty{nullptr, {2, 0}, {1, 1}};
  CHECK(size_of(matrix.array()) == 6);
  CHECK(size_of(number.array()) == 1);
  CHECK_THROWS_AS(Elements<const float>(matrix.array()), Declined);

  std::string seen;
  const auto note = [&](auto... elements) {
    ((seen += std::to_string(elements)), ..., (seen += ' '));
  };
  for_each_element(note, matrix.elements(), column.elements(), row.elements(), number.elements());
  for_each_element(note, number.elements());
  for_each_element(note, empty.elements());
  CHECK(seen == "4105 2115 0125 5205 3215 1225 5 ");

  const auto lines_along = [&](int axis, const Strided& first, const Strided& second) {
    seen.clear();
    const auto note_line = [&](Line<int> a, Line<int> b) {
      for (Int i = 0; i < a.size; ++i) note(a[i], b[i]);
      seen += '|';
    };
    for_each_line(axis, note_line, first.elements(), second.elements());
    return seen;
  };
  CHECK(lines_along(0, matrix, row) == "40 50 |21 31 |02 12 |");
  CHECK(lines_along(1, matrix, column) == "41 21 01 |52 32 12 |");
  CHECK(lines_along(1, empty, empty).empty());
}

}  // namespace
}  // namespace ndx::sdk
