#include "runtime/json.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/message.hpp"
#include "runtime/json_file.hpp"
#include "runtime/names.hpp"

namespace ndx::runtime {

Json::Json(std::shared_ptr<const JsonFile> file) : file_(std::move(file)), value_(&file_->root) {}

Json::Json(const Json& parent, const std::string& key, const nlohmann::json& value)
    : file_(parent.file_),
      value_(&value),
      number_(file_->numbers.at({parent.number_, key})),
      key_(key),
      key_path_(key_path(parent.key_path_, key)) {}

Json Json::read(const std::string& file) { return Json(std::make_shared<JsonFile>(file)); }

std::string Json::place() const { return file_->place(number_, key_path_); }

std::string Json::folder() const { return std::filesystem::path(file_->name).parent_path(); }

void Json::refuse(const std::string& problem) const { fail<BackendError>(place(), problem); }

void Json::require(bool holds, const std::string& expected) const {
  if (holds) return;
  const std::string found = value_->is_structured() ? text("an ", value_->type_name())
                            : value_->is_string()
                                ? "the string " + in_quotes(value_->get<std::string>())
                                : value_->dump();
  refuse(text("found ", found, "; write ", expected));
}

bool Json::is_object() const { return value_->is_object(); }

std::vector<Json> Json::members() const {
  require(is_object(), "an object, in { }");
  std::vector<Json> all;
  for (const auto& member : value_->items()) all.push_back({*this, member.key(), member.value()});
  std::sort(all.begin(), all.end(),
            [](const Json& a, const Json& b) { return a.number_ < b.number_; });
  return all;
}

void Json::allow_keys(const std::vector<std::string>& keys) const {
  for (const Json& member : members()) {
    if (std::find(keys.begin(), keys.end(), member.key_) != keys.end()) continue;
    member.refuse(
        text("unknown key", suggestion(member.key_, keys), "; use one of: ", joined(keys)));
  }
}

std::optional<Json> Json::find(const std::string& key) const {
  require(is_object(), "an object, in { }");
  if (!value_->contains(key)) return std::nullopt;
  return Json(*this, key, value_->at(key));
}

Json Json::at(const std::string& key) const {
  if (std::optional<Json> member = find(key)) return std::move(*member);
  refuse(text("the key ", in_quotes(key), " is missing; add it"));
}

std::vector<Json> Json::elements() const {
  require(value_->is_array(), "an array, in [ ]");
  std::vector<Json> all;
  for (const nlohmann::json& element : *value_)
    all.push_back({*this, text('[', all.size(), ']'), element});
  return all;
}

std::string Json::string() const {
  require(value_->is_string(), "a string, in double quotes");
  auto words = value_->get<std::string>();
  require(!trimmed(words).empty(), "a string that is not blank");
  return words;
}

std::string Json::path() const { return std::filesystem::path(folder()) / string(); }

int Json::integer(int least, int most) const {
  const double number = value_->is_number() ? value_->get<double>() : std::nan("");
  require(number >= least && number <= most && number == std::floor(number),
          text("an integer from ", least, " to ", most));
  return static_cast<int>(number);
}

bool Json::boolean() const {
  require(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

std::string Json::scalar_text() const {
  require(value_->is_primitive() && !value_->is_null(), "a string, a number, true or false");
  if (value_->is_string()) return value_->get<std::string>();
  // Whoever reads an option as an integer takes 2.0 too.
  return value_->is_number_float() ? text(value_->get<double>()) : value_->dump();
}

}  // namespace ndx::runtime
