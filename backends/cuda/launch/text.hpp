// Puts the source of a kernel together. That happens at every launch, as it is also the kernel's
// key.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <charconv>
#include <string_view>

namespace ndx::cuda {

class Text {
public:
  /// Takes text and whole numbers.
  template <class... Parts>
  [[gnu::always_inline]] void append(const Parts&... parts) {
    const std::size_t most = size_ + (room_for(parts) + ...);
    if (most > characters_.size()) characters_.resize(2 * most);
    char* end = characters_.data() + size_;
    ((end = write(end, parts)), ...);
    size_ = end - characters_.data();
  }

  std::string_view view() const { return {characters_.data(), size_}; }

private:
  static constexpr std::size_t longest_number = 20;
  static constexpr std::size_t own_room = 512;

  static std::size_t room_for(std::string_view text) { return text.size(); }
  static std::size_t room_for(std::int64_t) { return longest_number; }
  static char* write(char* to, std::string_view text) {
    return std::copy(text.begin(), text.end(), to);
  }
  static char* write(char* to, std::int64_t number) {
    return std::to_chars(to, to + longest_number, number).ptr;
  }

  boost::container::small_vector<char, own_room> characters_{own_room,
                                                             boost::container::default_init};
  std::size_t size_ = 0;
};

}  // namespace ndx::cuda
