#include "tool/route_text.hpp"

#include "base/message.hpp"
#include "runtime/names.hpp"

namespace ndx::cli {

Json route_to_json(const runtime::Route& route) {
  Json value = {{"routine", abi::name_of(route.routine)}};
  if (route.type) value["dtype"] = abi::name_of(*route.type);
  if (route.threads) value["threads"] = *route.threads;
  for (std::size_t i = 0; i < route.sizes.size(); ++i) {
    if (route.sizes[i].min > 0) value[runtime::size_names[i]]["min"] = route.sizes[i].min;
    if (route.sizes[i].max < INT64_MAX) value[runtime::size_names[i]]["max"] = route.sizes[i].max;
  }
  value["backend"] = route.backend;
  return value;
}

std::string sizes_text(const runtime::Route& route) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < route.sizes.size(); ++i) {
    const runtime::SizeRange range = route.sizes[i];
    if (range == runtime::SizeRange{}) continue;
    parts.push_back(runtime::size_names[i] + (range.min == 0 ? text(" <= ", range.max)
                                              : range.max == INT64_MAX
                                                  ? text(" >= ", range.min)
                                                  : text(' ', range.min, " to ", range.max)));
  }
  return parts.empty() ? "any size" : runtime::joined(parts);
}

}  // namespace ndx::cli
