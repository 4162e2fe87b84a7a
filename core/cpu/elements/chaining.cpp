#include "cpu/elements/chaining.hpp"

#include <algorithm>
#include <optional>

#include "primitives/operations.hpp"

namespace ndx::cpu {
namespace {

using kernels::Link;

/// With the running value as that source.
std::optional<Link> link_for(Operation operation, int spine) {
  switch (operation) {
    case Operation::square: return Link::square;
    case Operation::sqrt: return Link::root;
    case Operation::add: return Link::plus;
    case Operation::subtract: return spine == 0 ? Link::minus : Link::taken_from;
    case Operation::multiply: return Link::times;
    case Operation::divide: return spine == 0 ? Link::over : Link::under;
    default: return std::nullopt;
  }
}

bool is_absorbed(const abi::Source& source, std::span<const Role> roles) {
  return source.origin == abi::Origin::instruction && roles[source.index].is_absorbed;
}

}  // namespace

void assign_roles(const abi::Program& program, std::span<Role> roles) {
  std::ranges::fill(roles, Role{});
  for (const abi::Instruction& instruction : std::span(program.instructions, roles.size())) {
    for (const abi::Source& source : sources_of(instruction)) {
      if (source.origin == abi::Origin::instruction) ++roles[source.index].uses;
    }
  }
  ++roles.back().uses;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    const abi::Instruction& instruction = program.instructions[i];
    const auto is_alike = [&](const abi::Source& x) { return x.dtype == instruction.result; };
    if (!link_for(instruction.operation, 0) ||
        !std::ranges::all_of(sources_of(instruction), is_alike) ||
        kernels::chain_kernel(instruction.result) == nullptr) {
      continue;
    }
    // How long a chain each source could bring.
    int brings[2] = {0, 0};
    for (std::size_t k = 0; k < sources_of(instruction).size(); ++k) {
      const abi::Source& source = instruction.sources[k];
      if (source.origin == abi::Origin::instruction && roles[source.index].uses == 1 &&
          program.instructions[source.index].result == instruction.result)
        brings[k] = roles[source.index].links % most_links;
    }
    const int spine = brings[1] > brings[0] ? 1 : 0;
    roles[i].spine = spine;
    roles[i].links = brings[spine] + 1;
    if (brings[spine] > 0) roles[instruction.sources[spine].index].is_absorbed = true;
    const std::optional<Link> link = link_for(instruction.operation, spine);
    const int other = instruction.sources[1 - spine].index;
    if (brings[1 - spine] == 1 && (link == Link::plus || link == Link::minus) &&
        program.instructions[other].operation == Operation::multiply)
      roles[other].is_absorbed = true;
  }
}

Chain::Chain(const abi::Program& program, std::span<const Role> roles, int last) {
  add(program, roles, last);
}

void Chain::add(const abi::Program& program, std::span<const Role> roles, int number) {
  const abi::Instruction& instruction = program.instructions[number];
  const int spine = roles[number].spine;
  const abi::Source& running = instruction.sources[spine];
  if (is_absorbed(running, roles)) {
    add(program, roles, running.index);
  } else {
    operands[operand_count++] = running;
  }
  Link& link = links[link_count++] = link_for(instruction.operation, spine).value();
  if (sources_of(instruction).size() == 1) return;
  const abi::Source& other = instruction.sources[1 - spine];
  if (!is_absorbed(other, roles)) {
    operands[operand_count++] = other;
    return;
  }
  link = link == Link::plus ? Link::plus_product : Link::minus_product;
  for (const abi::Source& factor : sources_of(program.instructions[other.index]))
    operands[operand_count++] = factor;
}

}  // namespace ndx::cpu
