#include "runtime/settings.hpp"

#include <charconv>
#include <cstdlib>

namespace ndx::cuda {
namespace {

[[noreturn]] void refuse(const char* key, const std::string& text, const std::string& wanted) {
  throw std::invalid_argument("the option \"" + std::string(key) + "\" is " + text + "; give " +
                              wanted);
}

Int whole_option(sdk::Options& options, const char* key, Int least, Int most, Int otherwise) {
  const auto text = options.text(key);
  if (!text) return otherwise;
  Int value = 0;
  const char* const end = text->data() + text->size();
  const auto parsed = std::from_chars(text->data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end || value < least || value > most)
    refuse(key, *text,
           "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  return value;
}

bool boolean_option(sdk::Options& options, const char* key) {
  const std::string text = options.text(key).value_or("false");
  if (text != "true" && text != "false") refuse(key, text, "true or false");
  return text == "true";
}

std::filesystem::path cache_folder(sdk::Options& options) {
  const std::string text = options.text("kernel_cache").value_or("true");
  if (text == "false" || text.empty()) return {};
  if (text != "true") return *options.path("kernel_cache");
  const auto folder_in = [](const char* variable) {
    const char* const value = secure_getenv(variable);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (const auto cache = folder_in("XDG_CACHE_HOME"); cache.is_absolute())
    return cache / "ndx/kernels";
  const auto home = folder_in("HOME");
  return home.is_absolute() ? home / ".cache/ndx/kernels" : std::filesystem::path();
}

constexpr Int most_mebibytes = Int{1} << 42;

}  // namespace

Settings::Settings(sdk::Options& options)
    : gpu(static_cast<int>(whole_option(options, "gpu", 0, 1023, 0))),
      pool_bytes(whole_option(options, "pool_mebibytes", 1, most_mebibytes, most_mebibytes) << 20),
      allows_tf32(boolean_option(options, "tf32")),
      kernel_cache(cache_folder(options)) {
  options.refuse_unknown();
}

}  // namespace ndx::cuda
