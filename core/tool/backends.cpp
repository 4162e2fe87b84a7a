// ndx backends: each backend, or why it cannot load, and which is selected.
#include "base/message.hpp"
#include "ndx/backend.hpp"
#include "ndx/simd.hpp"
#include "primitives/table.hpp"
#include "runtime/names.hpp"
#include "tool/command.hpp"
#include "tool/probe.hpp"
#include "tool/table.hpp"

namespace ndx::cli {
namespace {

Json survey() {
  const runtime::Settings& settings = runtime::settings();
  Json report = {{"selected", nullptr}, {"selected_by", runtime::selected_by()}};
  report.update(ask_child("the selected backend", [] {
    return Json{{"selected", backend().name()}};
  }));
  report["backends"] = Json::array();
  for (const runtime::Manifest& manifest : runtime::discover(runtime::ModuleKind::backend)) {
    report["backends"].push_back(probe(manifest));
  }
  report["simd"] = simd_name();
  report["config_files"] = settings.files;
  report["search_paths"] = settings.search_paths;
  return report;
}

std::string summary(const Json& entry) {
  if (entry["abstract"]) return R"(needs options: name it in "use" in the configuration)";
  if (!entry["available"]) return "unavailable: " + entry["error"].get<std::string>();
  std::string line = entry["vendor"].get<std::string>() + ' ' + entry["version"].get<std::string>();
  if (const std::string kernel = entry["kernel"]; !kernel.empty()) line += ", kernel " + kernel;
  if (const std::string better = entry["better_kernel"]; !better.empty()) {
    line += " (weaker than this processor allows: it can run " + better + ')';
  }
  const int threads = entry["threads"];
  if (threads == 0) return line + ", threads unknown";
  return line + ", " + std::to_string(threads) + (threads == 1 ? " thread" : " threads");
}

void add_details(const Json& entry, Table& table) {
  if (entry["device"]) table.add({"", "a device, used only where it is named"});
  if (!entry["available"]) return;
  const auto primitives = entry["primitives"].get<std::vector<std::string>>();
  if (primitives.size() == std::size(primitive_table)) {
    table.add({"", "offers every primitive"});
  } else if (!primitives.empty()) {
    table.add({"", "offers the primitives " + runtime::joined(primitives)});
  }
  for (const std::string& primitive : primitives) {
    if (!entry["default_for"].contains(primitive)) continue;
    table.add({"", text("the default fallback for ", primitive, " of ",
                        runtime::joined(entry["default_for"][primitive]))});
  }
  table.add({"", entry["library"].get<std::string>()});
  for (const std::string file : entry["vendor_files"]) table.add({"", "over " + file});
}

void print_for_people(const Json& report) {
  Table table;
  for (const Json& entry : report["backends"]) {
    table.add(
        {text(entry["name"] == report["selected"] ? "* " : "  ", entry["name"].get<std::string>()),
         summary(entry)});
    add_details(entry, table);
  }
  table.print(std::cout);
  const auto files = report["config_files"].get<std::vector<std::string>>();
  std::cout << "\nSelected: "
            << (report["selected"].is_null() ? "none"
                                             : report["selected"].get<std::string>() + ", by " +
                                                   report["selected_by"].get<std::string>())
            << "\nArray kernels: " << report["simd"].get<std::string>()
            << "\nConfiguration: " << (files.empty() ? "none" : runtime::joined(files))
            << "\nSearch paths: " << runtime::joined(report["search_paths"]) << '\n';
}

int run_backends(const options::variables_map&, bool json) {
  const Json report = survey();
  json ? print(report) : print_for_people(report);
  if (!report.contains("error")) return exit_success;
  std::cerr << "ndx: " << report["error"].get<std::string>() << '\n';
  return exit_failure;
}

}  // namespace

const Command backends_command{
    "backends", "", "List the backends, why any cannot load, and which is selected",
    [](options::options_description&, options::positional_options_description&) {}, run_backends};

}  // namespace ndx::cli
