// From the name of an instruction to its action, with those that move values or compare them.
#include <cfenv>
#include <cstring>
#include <map>
#include <sstream>
#include <stdexcept>

#include "actions.hpp"

namespace ndx::simulator {
namespace {

template <class T, bool is_store>
void transfer(const Instruction& instruction, const Warp& warp, Mask active) {
  const std::size_t count = instruction.operands.size() - 1;
  const int* const values = instruction.operands.data() + (is_store ? 1 : 0);
  const Row& addresses = warp.registers[instruction.operands[is_store ? 0 : count]];
  for_each_lane(active, [&](int lane) {
    std::byte* at = warp.reach((addresses.at[lane] + instruction.offset) & instruction.address_mask,
                               count * sizeof(T), lane);
    for (std::size_t k = 0; k < count; ++k, at += sizeof(T)) {
      Word& held = warp.registers[values[k]].at[lane];
      auto value = static_cast<T>(held);
      is_store ? std::memcpy(at, &value, sizeof value) : std::memcpy(&value, at, sizeof value);
      if (!is_store) held = to_register(value);
    }
  });
}

template <class T>
void add_in_memory(const Instruction& instruction, const Warp& warp, Mask active) {
  for_each_lane(active, [&](int lane) {
    const auto own = [&](std::size_t k) -> Word& {
      return warp.registers[instruction.operands[k]].at[lane];
    };
    T& sum = *reinterpret_cast<T*>(
        warp.reach((own(1) + instruction.offset) & instruction.address_mask, sizeof(T), lane));
    own(0) = to_register(std::exchange(sum, static_cast<T>(sum + own(2))));
  });
}

/// Between one register and several narrower ones.
template <class T, bool is_split>
void regroup(const Instruction& instruction, const Warp& warp, Mask active) {
  const std::size_t count = instruction.operands.size() - 1, width = 8 * sizeof(T) / count;
  for_each_lane(active, [&](int lane) {
    const auto own = [&](std::size_t k) -> Word& {
      return warp.registers[instruction.operands[k]].at[lane];
    };
    Word whole = is_split ? own(count) : 0;
    for (std::size_t k = 0; k < count; ++k) {
      if (is_split) own(k) = whole >> k * width;
      if (!is_split) whole |= (own(k + 1) & ((Word{1} << width) - 1)) << k * width;
    }
    if (!is_split) own(0) = whole;
  });
}

/// Copies an argument or a result of a call.
void pass(const Instruction& instruction, const Warp& warp, Mask active) {
  for_each_lane(active, [&](int lane) {
    const auto own = [&](std::size_t k) {
      return warp.registers[instruction.operands[k]].at[lane];
    };
    std::memcpy(warp.reach(own(0), 1, lane), warp.reach(own(1), 1, lane), own(2));
  });
}

void shuffle(const Instruction& instruction, const Warp& warp, Mask) {
  const int* const sources = &instruction.operands.back() - 3;
  const Row values = warp.registers[sources[0]];
  for (int lane = 0; lane < lanes; ++lane)
    warp.registers[instruction.operands[0]].at[lane] =
        values.at[warp.registers[sources[1]].at[lane] % lanes];
}

void ballot(const Instruction& instruction, const Warp& warp, Mask) {
  Word votes = 0;
  for (int lane = 0; lane < lanes; ++lane)
    votes |= (warp.registers[instruction.operands[1]].at[lane] & 1) << lane;
  std::fill_n(warp.registers[instruction.operands[0]].at, lanes, votes);
}

template <class T>
Word relation_holds(const Instruction& instruction, T a, T b) {
  return (instruction.relations & (a < b ? 1 : a == b ? 2 : a > b ? 4 : 8)) != 0 ? ~Word{0} : 0;
}

Action action_of(const Opcode& op, Instruction& instruction) {
  if (op.is("pass")) return pass;
  if (op.types.empty()) return nullptr;
  const std::string& type = op.types.back();
  const auto with_bits = [&](auto choose) {
    return with_integer(type[0] == 'f' ? 'b' + type.substr(1) : type, choose);
  };
  if (op.is("ld")) return with_bits([]<class T>(T) -> Action { return transfer<T, false>; });
  if (op.is("st")) return with_bits([]<class T>(T) -> Action { return transfer<T, true>; });
  if (op.is("atom") && op.has("add"))
    return with_integer(type, []<class T>(T) -> Action { return add_in_memory<T>; });
  if (op.has("split")) return with_bits([]<class T>(T) -> Action { return regroup<T, true>; });
  if (op.has("join")) return with_bits([]<class T>(T) -> Action { return regroup<T, false>; });
  if ((op.is("mov") || op.is("cvta")) && instruction.offset == 0)
    return computing<Word>([](Word a) { return a; });
  if (op.is("selp"))
    return computing<Word, Word, Word>([](Word a, Word b, Word c) { return (c & 1) != 0 ? a : b; });
  if (op.is("cvt")) return conversion_action(op);
  if (op.is("shfl") || op.is("vote")) {
    instruction.flow = Flow::among_lanes;
    return op.has("idx") ? shuffle : op.has("ballot") ? ballot : nullptr;
  }
  if (op.is("setp") && instruction.operands.size() == 3) {
    static const auto& relations = *new std::map<std::string, int>{
        {"lt", 1},   {"eq", 2},   {"le", 3},  {"gt", 4},   {"ne", 5},   {"ge", 6},
        {"num", 7},  {"nan", 8},  {"ltu", 9}, {"equ", 10}, {"leu", 11}, {"gtu", 12},
        {"neu", 13}, {"geu", 14}, {"lo", 1},  {"ls", 3},   {"hi", 4},   {"hs", 6}};
    instruction.relations = relations.at(op.parts[1]);
    return with_number(type, []<class T>(T) {
      return computing<T, T>(
          [](const Instruction& self, T a, T b) { return relation_holds(self, a, b); });
    });
  }
  return type[0] == 'f' ? float_action(op) : integer_action(op, instruction);
}

}  // namespace

Opcode::Opcode(const std::string& name) {
  std::istringstream text(name);
  for (std::string part; std::getline(text, part, '.');) {
    const bool is_sized = std::strchr("bsuf", part[0]) != nullptr && std::isdigit(part[1]) != 0;
    if (is_sized || part == "pred" || part == "bf16") types.push_back(part);
    parts.push_back(part);
  }
}

void decode(const std::string& name, Instruction& instruction) {
  const Opcode op(name);
  instruction.flow = op.is("bra")         ? Flow::jump
                     : op.is("ret")       ? Flow::jump_to_register
                     : op.is("exit")      ? Flow::exit
                     : name == "bar.sync" ? Flow::barrier
                                          : Flow::next;
  if (instruction.flow != Flow::next) return;
  instruction.rounding = op.has("rz") || op.has("rzi")   ? FE_TOWARDZERO
                         : op.has("rm") || op.has("rmi") ? FE_DOWNWARD
                         : op.has("rp") || op.has("rpi") ? FE_UPWARD
                                                         : FE_TONEAREST;
  instruction.flushes = op.has("ftz");
  instruction.saturates = op.has("sat");
  instruction.reads_carry = op.is("addc") || op.is("subc") || op.is("madc");
  instruction.writes_carry = op.has("cc");
  if (op.has("shared")) instruction.address_mask = 0xFFFFFFFF;
  instruction.action = action_of(op, instruction);
  if (instruction.action == nullptr)
    throw std::invalid_argument("the simulator lacks the instruction " + name);
}

}  // namespace ndx::simulator
