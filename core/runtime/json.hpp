// Checked access to configuration files and manifests. Every accessor throws a BackendError that
// names the file, the line and the key.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace ndx::runtime {

struct JsonFile;

/// A value in a file's tree, and its place there. It keeps the tree alive.
class Json {
public:
  /// The root of a file, which must be within the limits of JsonFile.
  static Json read(const std::string& file);

  /// Its key in the object that holds it, or "[i]" in an array.
  const std::string& key() const { return key_; }
  /// As in: /etc/ndx.json, line 3, "backends.mkl.use"
  std::string place() const;
  /// The folder of its file.
  std::string folder() const;
  [[noreturn]] void refuse(const std::string& problem) const;

  bool is_object() const;
  /// The members of an object, in the file's order.
  std::vector<Json> members() const;
  /// Requires an object that has no other keys than these.
  void allow_keys(const std::vector<std::string>& keys) const;
  /// The member of an object, if it has it.
  std::optional<Json> find(const std::string& key) const;
  /// The member of an object, which must have it.
  Json at(const std::string& key) const;
  /// The elements of an array.
  std::vector<Json> elements() const;

  /// A string that is not blank.
  std::string string() const;
  /// A string as an absolute path; a relative one starts at the file's folder.
  std::string path() const;
  int integer(int least, int most) const;
  bool boolean() const;
  /// A string, or the text of a number or boolean.
  std::string scalar_text() const;

private:
  explicit Json(std::shared_ptr<const JsonFile>);
  Json(const Json& parent, const std::string& key, const nlohmann::json& value);

  void require(bool holds, const std::string& expected) const;

  std::shared_ptr<const JsonFile> file_;
  const nlohmann::json* value_;
  std::size_t number_ = 0;  ///< as JsonFile counts values
  std::string key_;
  std::string key_path_;
};

}  // namespace ndx::runtime
