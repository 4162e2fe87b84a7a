// Ways to pin a layout.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

// PIN(struct, size, member,offset, ...). The repeated expansions unroll the recursion.
#define PIN(Struct, size, ...)                                                   \
  static_assert(sizeof(Struct) == size && std::is_trivially_copyable_v<Struct>); \
  EXPAND(EXPAND(EXPAND(EXPAND(PIN_MEMBERS(Struct, __VA_ARGS__)))))
#define PIN_MEMBERS(Struct, member, offset, ...)     \
  static_assert(offsetof(Struct, member) == offset); \
  __VA_OPT__(PIN_LATER NO_ARGUMENTS(Struct, __VA_ARGS__))
#define PIN_LATER() PIN_MEMBERS
#define NO_ARGUMENTS ()
#define EXPAND(...) ONCE(ONCE(ONCE(ONCE(__VA_ARGS__))))
#define ONCE(...) __VA_ARGS__

namespace ndx::abi {

/// One character for each value: its letter, or its digit.
template <class Enum>
std::string letters(std::initializer_list<Enum> values) {
  static_assert(sizeof(Enum) == 4);
  std::string text;
  for (const Enum value : values) {
    const auto code = static_cast<char>(value);
    text += code < 10 ? static_cast<char>('0' + code) : code;
  }
  return text;
}

/// Whether the values count up from 0.
template <class Enum>
bool count_up(std::initializer_list<Enum> values) {
  static_assert(sizeof(Enum) == 4);
  int next = 0;
  for (const Enum value : values) {
    if (static_cast<int>(value) != next++) return false;
  }
  return true;
}

}  // namespace ndx::abi
