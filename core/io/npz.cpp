// An .npz file is a zip archive of .npy files.
#include <algorithm>

#include "io/npy_stream.hpp"
#include "io/zip.hpp"
#include "ndx/npy.hpp"

namespace ndx {
namespace {

constexpr std::string_view extension = ".npy";

/// Where macOS adds a file for each one that it zips.
constexpr std::string_view attributes_folder = "__MACOSX/";

class NpzReader {
public:
  NpzReader(std::string_view operation, const std::string& path)
      : input_(io::Input::file(operation, path)), zip_(input_) {
    const std::vector<std::string> names = zip_.names();
    for (Index i = 0; i < std::ssize(names); ++i) {
      const std::string& name = names[i];
      if (!name.ends_with(extension) || name.starts_with(attributes_folder)) continue;
      if (!members_.emplace(name.substr(0, name.size() - extension.size()), i).second) {
        input_.fail("two members are named ", io::excerpt(name), "; save it again with one");
      }
    }
    if (members_.empty() && !names.empty()) {
      input_.fail("the archive holds ", io::excerpt(names[0]),
                  " but no .npy file; write it with np.savez");
    }
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    names.reserve(members_.size());
    for (const auto& member : members_) names.push_back(member.first);
    return names;
  }

  NDArray load(std::string_view name) {
    const io::Origin origin = input_.part("array " + io::excerpt(name));
    const auto read = [&](void* destination, Index count) { zip_.read(destination, count); };
    const io::NpyHeader header = io::read_npy_header(origin, zip_.open(find(name), origin), read);
    NDArray array;
    try {
      array = io::read_npy_elements(header, read);
    } catch (const std::bad_alloc&) {
      zip_.finish();  // Only inflating can tell a false size from a true lack of memory.
      throw;
    }
    zip_.finish();
    return array;
  }

private:
  Index find(std::string_view name) const {
    auto found = members_.find(name);
    if (found == members_.end() && name.ends_with(extension)) {
      found = members_.find(name.substr(0, name.size() - extension.size()));
    }
    if (found != members_.end()) return found->second;
    std::string some;
    for (const auto& member : members_) {
      if (some.size() < 200)
        some += (some.empty() ? ", such as " : ", ") + io::excerpt(member.first);
    }
    input_.fail("no array is named ", io::excerpt(name), "; use one of its ", members_.size(),
                " names", some);
  }

  io::Input input_;
  io::ZipReader zip_;
  std::map<std::string, Index, std::less<>> members_;
};

}  // namespace

std::map<std::string, NDArray> load_npz(const std::filesystem::path& path) {
  NpzReader reader("load_npz", path);
  std::map<std::string, NDArray> arrays;
  for (const std::string& name : reader.names()) arrays.emplace(name, reader.load(name));
  return arrays;
}

NDArray load_npz(const std::filesystem::path& path, std::string_view name) {
  return NpzReader("load_npz", path).load(name);
}

std::vector<std::string> npz_names(const std::filesystem::path& path) {
  return NpzReader("npz_names", path).names();
}

void save_npz(const std::filesystem::path& path, const std::map<std::string, NDArray>& arrays,
              SaveNpzOptions options) {
  constexpr std::size_t longest_name = 0xFFFF - extension.size();
  std::vector<io::ZipMember> members;
  for (const auto& [name, array] : arrays) {
    const bool has_controls =
        std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; });
    if (name.size() > longest_name || has_controls) {
      fail<ValueError>("save_npz", "the name ", io::excerpt(name), " has control characters or ",
                       "more than ", longest_name, " bytes; use another");
    }
    if (name.starts_with(attributes_folder)) {
      fail<ValueError>("save_npz", "the name ", io::excerpt(name),
                       " is in a folder that readers skip; use another");
    }
    io::NpyBlocks blocks(text("save_npz: array ", io::excerpt(name)), array);
    members.push_back(
        {text(name, extension), blocks.size(), [blocks]() mutable { return blocks.next(); }});
  }
  io::Output output("save_npz", path);
  io::write_zip(output, members, options.compressed);
  output.commit();
}

}  // namespace ndx
