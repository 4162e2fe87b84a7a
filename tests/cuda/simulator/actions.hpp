// What the decoders of instructions share.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "program.hpp"

namespace ndx::simulator {

/// The parts of a name such as "add.rn.f32".
struct Opcode {
  explicit Opcode(const std::string& name);
  bool has(const char* part) const {
    return std::find(parts.begin() + 1, parts.end(), part) != parts.end();
  }
  bool is(const char* base) const { return parts[0] == base; }

  std::vector<std::string> parts, types;
};

/// Null if the instruction is not of that kind.
/// \{
Action integer_action(const Opcode& opcode, const Instruction& instruction);
Action float_action(const Opcode& opcode);
Action conversion_action(const Opcode& opcode);
/// \}

template <class T>
T from_register(Word word) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(
        static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, Word>>(word));
  } else {
    return static_cast<T>(word);
  }
}

/// NVIDIA's GPUs have one NaN in single precision.
inline Word to_register(float value) {
  return value != value ? 0x7FFFFFFF : std::bit_cast<std::uint32_t>(value);
}
inline Word to_register(double value) { return std::bit_cast<Word>(value); }
template <std::integral T>
Word to_register(T value) {
  return static_cast<Word>(value);
}

template <class T>
T flushed(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::abs(value) < std::numeric_limits<T>::min()) return std::copysign(T{0}, value);
  }
  return value;
}

template <class Visit>
void for_each_lane(Mask active, Visit visit) {
  if (active == ~Mask{0}) {
    for (int lane = 0; lane < lanes; ++lane) visit(lane);
  } else {
    for (; active != 0; active &= active - 1) visit(std::countr_zero(active));
  }
}

/// The action that sets the first operand to a function of the others, which have these types. The
/// function may want the instruction first.
template <class... Sources, class Function>
Action computing(Function) {
  return [](const Instruction& instruction, const Warp& warp, Mask active) {
    [&]<std::size_t... k>(std::index_sequence<k...>) {
      Word* const result = warp.registers[instruction.operands[0]].at;
      const Word* const sources[] = {warp.registers[instruction.operands[k + 1]].at...};
      const auto value = [&](Sources... values) {
        if constexpr (std::is_invocable_v<Function, Sources...>) {
          return Function{}(values...);
        } else {
          return Function{}(instruction, values...);
        }
      };
      if ((std::is_floating_point_v<Sources> || ...) && instruction.flushes) {
        for_each_lane(active, [&](int lane) {
          result[lane] =
              to_register(flushed(value(flushed(from_register<Sources>(sources[k][lane]))...)));
        });
      } else {
        for_each_lane(active, [&](int lane) {
          result[lane] = to_register(value(from_register<Sources>(sources[k][lane])...));
        });
      }
    }
    (std::index_sequence_for<Sources...>{});
  };
}

/// Each calls `choose` with a value of the type, if it is of that kind. Untyped bits are unsigned.
/// \{
template <class Choose>
Action with_integer(const std::string& type, Choose choose) {
  if (type == "pred" || type == "b64" || type == "u64") return choose(std::uint64_t{});
  if (type == "b32" || type == "u32") return choose(std::uint32_t{});
  if (type == "b16" || type == "u16") return choose(std::uint16_t{});
  if (type == "b8" || type == "u8") return choose(std::uint8_t{});
  if (type == "s64") return choose(std::int64_t{});
  if (type == "s32") return choose(std::int32_t{});
  if (type == "s16") return choose(std::int16_t{});
  return type == "s8" ? choose(std::int8_t{}) : nullptr;
}

template <class Choose>
Action with_float(const std::string& type, Choose choose) {
  return type == "f32" ? choose(float{}) : type == "f64" ? choose(double{}) : nullptr;
}

template <class Choose>
Action with_number(const std::string& type, Choose choose) {
  return type[0] == 'f' ? with_float(type, choose) : with_integer(type, choose);
}
/// \}

}  // namespace ndx::simulator
