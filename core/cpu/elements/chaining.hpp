// Finds the runs of a program's arithmetic that one chain kernel can do.
#pragma once

#include <span>

#include "cpu/kernels/chains.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx::cpu {

inline constexpr int most_links = 12;
inline constexpr int most_chain_operands = 2 * most_links + 1;

/// An instruction's part in its program.
struct Role {
  int uses = 0;              ///< how many sources name it
  int links = 0;             ///< of the chain that ends in it; 0 if it cannot be in one
  int spine = 0;             ///< the source that is the running value
  bool is_absorbed = false;  ///< by the chain of a later instruction
};

/// The program's result counts as a use.
void assign_roles(const abi::Program&, std::span<Role>);

/// The chain that ends in an instruction, as its kernel takes it.
struct Chain {
  Chain(const abi::Program&, std::span<const Role>, int last);

  kernels::Link links[most_links];
  abi::Source operands[most_chain_operands];
  int link_count = 0;
  int operand_count = 0;

private:
  void add(const abi::Program&, std::span<const Role>, int instruction);
};

}  // namespace ndx::cpu
