// Runs a program. The lanes of a warp that are at the same instruction take it together.
#include <algorithm>
#include <cfenv>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "program.hpp"

namespace ndx::simulator {
namespace {

class WarpRun {
public:
  WarpRun(const Program& program, const Warp& warp) : program_(program), warp_(warp) {}

  void start() { groups_.assign(1, {program_.entry, ~Mask{0}}); }

  /// Runs to the next barrier, and returns the place after it, or 0 at the end.
  Word advance() {
    while (!groups_.empty()) {
      const Group group = groups_.back();
      groups_.pop_back();
      run(group);
      if (!groups_.empty() || waiting_.lanes == 0) continue;
      const Group met = std::exchange(waiting_, {});
      const Instruction& instruction = program_.instructions[met.place];
      if (met.lanes != ~Mask{0})
        throw std::logic_error("some threads of a warp ended, and others waited for them");
      groups_.push_back({met.place + 1, met.lanes});
      if (instruction.flow == Flow::barrier) return met.place + 1;
      instruction.action(instruction, warp_, met.lanes);
    }
    return 0;
  }

private:
  struct Group {
    Word place = 0;
    Mask lanes = 0;
  };

  /// The group that is furthest behind comes last, and runs next, so that they join again.
  void queue(Group group) {
    if (group.lanes == 0) return;
    const auto behind = std::find_if(groups_.begin(), groups_.end(),
                                     [&](Group other) { return other.place <= group.place; });
    if (behind != groups_.end() && behind->place == group.place) {
      behind->lanes |= group.lanes;
    } else {
      groups_.insert(behind, group);
    }
  }

  Mask guarded(const Instruction& instruction, Mask active) const {
    if (instruction.guard < 0) return active;
    Mask holds = 0;
    for (int lane = 0; lane < lanes; ++lane)
      holds |= static_cast<Mask>(warp_.registers[instruction.guard].at[lane] & 1) << lane;
    return active & (instruction.is_guard_negated ? ~holds : holds);
  }

  void run(Group group) {
    for (const Word next = groups_.empty() ? ~Word{0} : groups_.back().place; group.place != next;
         ++group.place) {
      const Instruction& instruction = program_.instructions[group.place];
      const Mask taken = guarded(instruction, group.lanes);
      if (taken == 0) continue;
      if (instruction.flow == Flow::next) {
        if (instruction.rounding != FE_TONEAREST) std::fesetround(instruction.rounding);
        instruction.action(instruction, warp_, taken);
        if (instruction.rounding != FE_TONEAREST) std::fesetround(FE_TONEAREST);
        continue;
      }
      if (instruction.flow == Flow::jump) queue({instruction.offset, taken});
      for (int lane = 0; instruction.flow == Flow::jump_to_register && lane < lanes; ++lane)
        queue({warp_.registers[instruction.operands[0]].at[lane], taken & Mask{1} << lane});
      if (instruction.flow == Flow::among_lanes || instruction.flow == Flow::barrier) {
        if (waiting_.lanes != 0 && waiting_.place != group.place)
          throw std::logic_error("a warp's threads wait at different places");
        waiting_ = {group.place, waiting_.lanes | taken};
      }
      return queue({group.place + 1, group.lanes & ~taken});
    }
    queue(group);
  }

  const Program& program_;
  Warp warp_;
  std::vector<Group> groups_;
  Group waiting_;
};

}  // namespace

std::byte* Warp::reach(Word address, Word bytes, int lane) const {
  if ((address & (bytes - 1)) != 0)
    throw std::out_of_range("an access of " + std::to_string(bytes) + " bytes is misaligned");
  const Word space = address >> space_bits, offset = address - (space << space_bits);
  if (space < shared || space > globals) return on_host(address, bytes);
  if (offset + bytes > sizes[space])
    throw std::out_of_range("an access is beyond a kernel's own variables");
  return spaces[space] + offset + (space == local ? lane * sizes[local] : 0);
}

void launch(const Program& program, Word blocks, int threads, const void* arguments) {
  static auto& registers = *new std::vector<Row>;
  static bool is_reversed = false;
  is_reversed = !is_reversed;
  const int warp_count = threads / lanes;
  registers.resize(std::max<std::size_t>(registers.size(), warp_count * program.register_count));
  std::vector<std::byte> of_block(program.sizes[shared]),
      of_threads(program.sizes[local] * threads, std::byte{0xFD});
  std::vector<WarpRun> warps;
  for (int k = 0; k < warp_count; ++k) {
    Row* const own = &registers[k * program.register_count];
    for (const auto& [number, value] : program.constants) std::fill_n(own[number].at, lanes, value);
    for (int lane = 0; lane < lanes; ++lane)
      own[thread_register].at[lane] = (is_reversed ? warp_count - 1 - k : k) * lanes + lane;
    warps.emplace_back(program, Warp{own,
                                     {nullptr, of_block.data(),
                                      of_threads.data() + k * lanes * program.sizes[local],
                                      static_cast<std::byte*>(const_cast<void*>(arguments)),
                                      const_cast<std::byte*>(program.global_values.data())},
                                     program.sizes});
  }
  for (Word block = 0; block < blocks; ++block) {
    std::fill(of_block.begin(), of_block.end(), std::byte{0xFD});
    for (int k = 0; k < warp_count; ++k) {
      std::fill_n(registers[k * program.register_count + block_register].at, lanes,
                  is_reversed ? blocks - 1 - block : block);
      warps[k].start();
    }
    for (Word place = 1; place != 0;) {
      place = warps[0].advance();
      for (int k = 1; k < warp_count; ++k) {
        if (warps[k].advance() != place)
          throw std::logic_error("a block's threads do not meet at the same barrier");
      }
    }
  }
}

}  // namespace ndx::simulator
