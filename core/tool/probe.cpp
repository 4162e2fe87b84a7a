#include "tool/probe.hpp"

#include "base/message.hpp"
#include "ndx/dtype.hpp"
#include "primitives/table.hpp"
#include "runtime/driver.hpp"
#include "tool/child.hpp"

namespace ndx::cli {
namespace {

constexpr double seconds_to_load = 20;

Json describe(const runtime::Driver& driver) {
  const abi::Description description = driver.describe();
  Json primitives = Json::array();
  for (const PrimitiveRow& row : primitive_table) {
    if (driver.offers(row.id)) primitives.push_back(row.name);
  }
  return {{"vendor", description.vendor},         {"version", description.version},
          {"kernel", description.kernel},         {"better_kernel", description.better_kernel},
          {"threads", description.threads},       {"vendor_files", driver.vendor_files()},
          {"device", driver.device() != nullptr}, {"primitives", primitives}};
}

}  // namespace

Json ask_child(const std::string& subject, FunctionRef<Json()> question) {
  Child child([&](const Parent& parent) {
    try {
      parent.send({to_text(question())});
    } catch (const std::exception& error) {
      parent.send({to_text({{"error", error.what()}})});
    }
  });
  if (const auto reply = child.receive(seconds_to_load)) return Json::parse(reply->front());
  const Ending ending = child.post_mortem();
  const char* deed = ending.kind == Ending::Kind::timed_out ? " takes over "
                     : ending.kind == Ending::Kind::crashed ? " crashes the process, with "
                                                            : " ends the process, with ";
  return {{"error", text("loading ", subject, deed, ending.cause, "; reinstall or remove it",
                         ending.last_words)}};
}

Json probe(const runtime::Manifest& manifest) {
  Json default_for = Json::object();
  for (const auto& [primitive, dtype] : manifest.default_for)
    default_for[row_of(primitive).name].push_back(to_string(dtype));
  Json entry = {{"name", manifest.name},
                {"library", manifest.library},
                {"manifest", manifest.place},
                {"priority", manifest.priority},
                {"abstract", manifest.is_abstract},
                {"device", (manifest.roles & runtime::Role::device) != 0},
                {"default_for", default_for},
                {"available", false}};
  if (manifest.is_abstract) return entry;
  entry.update(
      ask_child(manifest.library, [&] { return describe(runtime::open_driver(manifest.name)); }));
  entry["available"] = !entry.contains("error");
  return entry;
}

}  // namespace ndx::cli
