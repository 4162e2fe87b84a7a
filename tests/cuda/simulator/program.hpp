// A kernel's PTX, decoded. No kernel is recursive, so every function has registers and local
// variables of its own, and a call is a jump.
#pragma once

#include <string>
#include <vector>

#include "memory.hpp"

namespace ndx::simulator {

using Mask = std::uint32_t;
inline constexpr int lanes = 32;

/// One register, in every thread of a warp. A value is extended to 64 bits as its type says.
struct alignas(64) Row {
  Word at[lanes];
};

/// Each state space has its own range of small addresses, so that one kind of load serves all.
enum Space { shared = 1, local, parameters, globals };
inline constexpr int space_bits = 20;

enum SpecialRegister { thread_register, block_register, carry_register, special_registers };

struct Warp {
  Row* registers;
  std::byte* spaces[globals + 1];  ///< for `local`, that of lane 0
  const Word* sizes;               ///< of each space

  /// Throws for an access that is misaligned or out of bounds.
  std::byte* reach(Word address, Word bytes, int lane) const;
};

enum class Flow { next, jump, jump_to_register, exit, among_lanes, barrier };

struct Instruction;
using Action = void (*)(const Instruction&, const Warp&, Mask active);

struct Instruction {
  Action action = nullptr;
  Flow flow = Flow::next;
  int guard = -1;  ///< a register
  bool is_guard_negated = false;
  std::vector<int> operands;  ///< registers, from left to right; a constant has one too
  Word offset = 0;            ///< of an address, or the target of a jump
  Word address_mask = ~Word{0};
  int rounding = 0;  ///< as in <cfenv>
  bool flushes = false, saturates = false, reads_carry = false, writes_carry = false;
  int relations = 0;  ///< that a comparison accepts: bits for less, equal, greater and unordered
};

struct Program {
  /// Throws for what it does not know.
  explicit Program(const std::string& ptx);

  std::string name;
  Word entry = 0;
  std::vector<Instruction> instructions;
  int register_count = special_registers;
  std::vector<std::pair<int, Word>> constants;
  Word sizes[globals + 1] = {};
  std::vector<std::byte> global_values;
};

/// Sets all of an instruction that follows from a name such as "add.rn.f32". Its operands are
/// known.
void decode(const std::string& name, Instruction& instruction);

/// Blocks and warps take turns in the opposite order at each launch, which shows most races.
void launch(const Program& program, Word blocks, int threads, const void* arguments);

}  // namespace ndx::simulator
