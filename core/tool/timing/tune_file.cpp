#include "tool/timing/tune_file.hpp"

#include <unistd.h>

#include <filesystem>

#include "io/output.hpp"
#include "runtime/json_file.hpp"
#include "runtime/names.hpp"
#include "runtime/settings.hpp"
#include "tool/route_text.hpp"

namespace ndx::cli::tuning {
namespace {

std::string on_one_line(const Json& value) {
  if (!value.is_object()) return value.dump();
  std::vector<std::string> members;
  for (const auto& member : value.items()) {
    members.push_back('"' + member.key() + "\": " + on_one_line(member.value()));
  }
  return '{' + runtime::joined(members) + '}';
}

/// A configuration file, with a route on each line.
std::string file_text(const Routes& routes) {
  std::vector<std::string> lines;
  for (const runtime::Route& route : routes)
    lines.push_back("\n    " + on_one_line(route_to_json(route)));
  return "{\n  \"version\": 1,\n  \"routes\": [" + runtime::joined(lines, ",") + "\n  ]\n}\n";
}

Routes stored_routes(const std::string& file) {
  return std::filesystem::exists(file) ? runtime::tuned_routes_in(file) : Routes();
}

}  // namespace

bool is_replaceable(const std::string& file) {
  if (!std::filesystem::exists(file)) return true;
  const std::string expected = file_text(runtime::settings_in(file).routes);
  const auto source = io::ByteSource::file("tune", file);
  return source.start(source.size()) == expected;
}

void check_revisable(const std::string& file) {
  stored_routes(file);
  std::filesystem::path nearest = file;
  while (!std::filesystem::exists(nearest)) nearest = nearest.parent_path();
  if (access(nearest.c_str(), W_OK) != 0) {
    fail<IoError>("tune", runtime::in_quotes(nearest.string()),
                  " is read-only; name another file with --output");
  }
}

void revise_routes(const std::string& file, FunctionRef<Routes(const Routes&)> revise) {
  std::filesystem::create_directories(std::filesystem::path(file).parent_path());
  io::Output::revise("tune", file, [&](io::Output& output) {
    const std::string contents = file_text(revise(stored_routes(file)));
    if (contents.size() > runtime::largest_json_file) {
      fail<IoError>("tune", runtime::in_quotes(file),
                    " would grow past the limit of 1 MiB; make room with `ndx tune --clear`");
    }
    output.write(contents);
  });
}

void clear_routes(const std::string& file) {
  if (!std::filesystem::exists(file)) return;
  io::Output output("tune", file);
  output.write(file_text({}));
  output.commit();
}

}  // namespace ndx::cli::tuning
