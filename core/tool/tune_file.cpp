// The file is edited as text, since a JSON library would drop its comments and its layout.
#include "tool/tune_file.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/message.hpp"
#include "io/output.hpp"
#include "runtime/json.hpp"
#include "runtime/names.hpp"
#include "runtime/settings.hpp"

namespace ndx::cli::tuning {
namespace {

constexpr char blank[] = " \t\r\n";

/// An element of an array, or a member of an object.
struct Item {
  std::size_t begin, end;
  std::size_t key_end, value;  ///< of a member
  std::size_t comma = std::string::npos;
};

struct Container {
  std::vector<Item> items;
  std::size_t close;
};

/// Finds where things are in a text that is known to be valid.
class Scanner {
public:
  explicit Scanner(const std::string& text) : text_(text) {}

  /// The first position from `at` on that is neither space nor in a comment.
  std::size_t next_token(std::size_t at) const {
    while (text_.at(at = text_.find_first_not_of(blank, at)) == '/') {
      at = text_[at + 1] == '/' ? text_.find_first_of("\r\n", at) : text_.find("*/", at + 2) + 2;
    }
    return at;
  }

  Container container(std::size_t open) const {
    Container found{{}, next_token(open + 1)};
    for (std::size_t& at = found.close; text_[at] != ']' && text_[at] != '}';) {
      Item item{at, 0, value_end(at), at};
      item.end = item.key_end;
      if (text_[open] == '{') {
        item.value = next_token(next_token(item.key_end) + 1);
        item.end = value_end(item.value);
      }
      at = next_token(item.end);
      if (text_[at] == ',') at = next_token((item.comma = at) + 1);
      found.items.push_back(item);
    }
    return found;
  }

private:
  std::size_t value_end(std::size_t at) const {
    if (text_[at] == '[' || text_[at] == '{') return container(at).close + 1;
    if (text_[at] != '"') return text_.find_first_of(",]}/ \t\r\n", at);
    for (++at; text_.at(at) != '"'; ++at) at += text_[at] == '\\' ? 1 : 0;
    return at + 1;
  }

  const std::string& text_;
};

std::string line_end_of(const std::string& contents) {
  return contents.find("\r\n") != std::string::npos ? "\r\n" : "\n";
}

/// Adds lines at the end of the container that opens there.
void append_items(std::string& contents, std::size_t open, const std::vector<std::string>& lines,
                  const std::string& indent) {
  if (lines.empty()) return;
  const Container container = Scanner(contents).container(open);
  const std::string line_end = line_end_of(contents);
  const std::string start = line_end + indent + "  ";
  const std::size_t tail = contents.find_last_not_of(blank, container.close - 1) + 1;
  contents.replace(tail, container.close - tail,
                   start + runtime::joined(lines, ',' + start) + line_end + indent);
  if (!container.items.empty()) contents.insert(container.items.back().end, ",");
}

/// Removes the items of an array that are marked, each with its comma and any line that it empties.
void remove_items(std::string& contents, std::size_t open, const std::vector<bool>& marked) {
  const std::vector<Item> items = Scanner(contents).container(open).items;
  bool is_last = true;
  for (std::size_t i = items.size(); i-- > 0;) {
    const Item& item = items[i];
    if ((marked.at(i) || is_last) && item.comma != std::string::npos) contents.erase(item.comma, 1);
    is_last = is_last && marked[i];
    if (!marked[i]) continue;
    const std::size_t before = contents.find_last_not_of(" \t", item.begin - 1);
    const std::size_t after = contents.find_first_not_of(" \t", item.end);
    const std::size_t line_end = contents.compare(after, 2, "\r\n") == 0 ? after + 1 : after;
    if (contents[before] == '\n' && contents[line_end] == '\n') {
      contents.erase(before + 1, line_end - before);
    } else {
      contents.erase(item.begin, after - item.begin);
    }
  }
}

/// Where the array of "routes" opens, after adding one if there is none.
std::size_t find_routes(std::string& contents) {
  const Scanner scanner(contents);
  const std::size_t root = scanner.next_token(contents.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (const Item& member : scanner.container(root).items) {
    const std::string key = contents.substr(member.begin, member.key_end - member.begin);
    if (Json::parse(key) == "routes") return member.value;
  }
  append_items(contents, root, {R"("routes": [])"}, "");
  return find_routes(contents);
}

std::string on_one_line(const Json& value) {
  if (!value.is_object()) return value.dump();
  std::vector<std::string> members;
  for (const auto& member : value.items()) {
    members.push_back('"' + member.key() + "\": " + on_one_line(member.value()));
  }
  return '{' + runtime::joined(members) + '}';
}

std::vector<std::string> as_lines(const std::vector<runtime::Route>& routes) {
  std::vector<std::string> lines(routes.size());
  for (std::size_t i = 0; i < routes.size(); ++i) lines[i] = on_one_line(route_to_json(routes[i]));
  return lines;
}

/// Each of the replacements belongs to an item of the array that opens there.
void replace_routes(std::string& contents, std::size_t open,
                    const std::vector<Replacement>& replacements) {
  const std::vector<Item> items = Scanner(contents).container(open).items;
  const std::string between = ',' + line_end_of(contents) + "    ";
  std::vector<bool> removed;  // from the last to the first
  for (std::size_t i = items.size(); i-- > 0;) {
    const Replacement& routes = replacements.at(i);
    if (!routes || routes->empty()) {
      removed.push_back(routes.has_value());
      continue;
    }
    contents.replace(items[i].begin, items[i].end - items[i].begin,
                     runtime::joined(as_lines(*routes), between));
    removed.resize(removed.size() + routes->size());
  }
  remove_items(contents, open, {removed.rbegin(), removed.rend()});
}

}  // namespace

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

void check_editable(const std::string& file) {
  if (!std::filesystem::exists(file)) return;
  runtime::settings_in(file);
  if (access(file.c_str(), W_OK) != 0) {
    fail<IoError>("tune", runtime::in_quotes(file),
                  " is read-only; name another file with --output");
  }
}

void write_routes(const std::string& file,
                  FunctionRef<Replacement(const runtime::Route&)> replacement_of,
                  const std::vector<runtime::Route>& added) {
  std::filesystem::create_directories(std::filesystem::absolute(file).parent_path());
  io::Output::revise("tune", file, [&](io::Output& output) {
    std::string contents = "{\n  \"version\": 1\n}\n";
    std::vector<Replacement> replacements;
    if (std::filesystem::exists(file)) {
      for (const runtime::Route& route : runtime::settings_in(file).routes)
        replacements.push_back(replacement_of(route));
      std::ostringstream bytes;
      bytes << std::ifstream(file, std::ios::binary).rdbuf();
      contents = bytes.str();
    }
    const std::size_t open = find_routes(contents);
    replace_routes(contents, open, replacements);
    append_items(contents, open, as_lines(added), "  ");
    if (contents.size() > runtime::Json::largest_file) {
      fail<IoError>("tune", runtime::in_quotes(file),
                    " would grow past the limit of 1 MiB; make room with `ndx tune --clear`");
    }
    output.write(contents);
  });
}

}  // namespace ndx::cli::tuning
