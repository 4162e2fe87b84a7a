// PTX's instructions on integers and bits.
#include "actions.hpp"

namespace ndx::simulator {
namespace {

using Count = std::uint32_t;

template <class T>
constexpr Count bits_of = 8 * sizeof(T);

template <class T>
auto whole_product(T a, T b) {
  if constexpr (sizeof(T) < 8) {
    return std::conditional_t<std::is_signed_v<T>, std::int64_t, Word>{a} * b;
  } else {
    return std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>{a} * b;
  }
}

enum class Term { plain, negated, low_product, high_product };

/// add, sub and mad with a carry in or out.
template <class T, Term term>
void add_with_carry(const Instruction& instruction, const Warp& warp, Mask active) {
  for_each_lane(active, [&](int lane) {
    using Bits = std::make_unsigned_t<T>;
    const auto source = [&](std::size_t k) {
      return from_register<T>(warp.registers[instruction.operands[k]].at[lane]);
    };
    Word& carry = warp.registers[carry_register].at[lane];
    const bool is_product = term == Term::low_product || term == Term::high_product;
    const __uint128_t a = is_product
                              ? static_cast<Bits>(whole_product(source(1), source(2)) >>
                                                  (term == Term::high_product ? bits_of<T> : 0))
                              : static_cast<Bits>(source(1));
    const __uint128_t b = __uint128_t{static_cast<Bits>(source(is_product ? 3 : 2))} +
                          (instruction.reads_carry ? carry : 0);
    const __uint128_t sum = term == Term::negated ? a - b : a + b;
    warp.registers[instruction.operands[0]].at[lane] = static_cast<Bits>(sum);
    if (instruction.writes_carry) carry = static_cast<Word>(sum >> bits_of<T>) & 1;
  });
}

template <class T>
T field_of(T a, Count start, Count length) {
  start &= 255, length &= 255;
  Word field = 0;
  const bool sign = std::is_signed_v<T> && length > 0 &&
                    (a >> std::min(start + length - 1, bits_of<T> - 1) & 1) != 0;
  for (Count i = 0; i < 64; ++i)
    field |= Word{i < length && start + i < bits_of<T> ? (a >> (start + i) & 1) != 0 : sign} << i;
  return static_cast<T>(field);
}

Word with_field(Word field, Word into, Count start, Count length) {
  start &= 255, length &= 255;
  if (start >= 64) return into;
  const Word mask = (length >= 64 ? ~Word{0} : (Word{1} << length) - 1) << start;
  return (into & ~mask) | (field << start & mask);
}

Count permuted(Count a, Count b, Count selectors) {
  Count result = 0;
  for (int k = 0; k < 4; ++k, selectors >>= 4) {
    const auto byte = static_cast<std::int8_t>((Word{b} << 32 | a) >> 8 * (selectors & 7));
    result |= Count{static_cast<std::uint8_t>((selectors & 8) != 0 ? byte >> 7 : byte)} << 8 * k;
  }
  return result;
}

template <class T>
Action typed_integer_action(const Opcode& op, const Instruction& instruction) {
  using Bits = std::make_unsigned_t<T>;
  if (instruction.reads_carry || instruction.writes_carry) {
    if (op.has("lo")) return add_with_carry<T, Term::low_product>;
    if (op.has("hi")) return add_with_carry<T, Term::high_product>;
    return op.parts[0].starts_with("sub") ? add_with_carry<T, Term::negated>
                                          : add_with_carry<T, Term::plain>;
  }
  if (op.is("mul") && op.has("hi"))
    return computing<T, T>(
        [](T a, T b) { return static_cast<T>(whole_product(a, b) >> bits_of<T>); });
  if (op.is("mul") && op.has("wide"))
    return computing<T, T>([](T a, T b) { return static_cast<Word>(whole_product(a, b)); });
  if (op.is("mad") && op.has("hi")) return add_with_carry<T, Term::high_product>;
  if (op.is("mad") && op.has("wide"))
    return computing<T, T, Word>(
        [](T a, T b, Word c) { return static_cast<Word>(whole_product(a, b)) + c; });
  // A GPU does not trap where these are undefined.
  if (op.is("div"))
    return computing<T, T>([](T a, T b) {
      return b == 0                                           ? ~Word{0}
             : std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 - static_cast<Word>(a)
                                                              : static_cast<Word>(a / b);
    });
  if (op.is("rem"))
    return computing<T, T>([](T a, T b) {
      return b == 0                                           ? ~Word{0}
             : std::is_signed_v<T> && b == static_cast<T>(-1) ? 0
                                                              : static_cast<Word>(a % b);
    });
  if (op.is("abs"))
    return computing<T>(
        [](T a) { return std::cmp_less(a, 0) ? 0 - static_cast<Word>(a) : static_cast<Word>(a); });
  if (op.is("min")) return computing<T, T>([](T a, T b) { return std::min(a, b); });
  if (op.is("max")) return computing<T, T>([](T a, T b) { return std::max(a, b); });
  if (op.is("shr"))
    return computing<T, Count>([](T a, Count n) {
      return n < bits_of<T> ? a >> n : std::cmp_less(a, 0) ? -1 : 0;
    });
  if (op.is("bfe"))
    return computing<T, Count, Count>(
        [](T a, Count start, Count length) { return field_of(a, start, length); });
  if (op.is("clz")) return computing<Bits>([](Bits a) { return std::countl_zero(a); });
  if (op.is("popc")) return computing<Bits>([](Bits a) { return std::popcount(a); });
  return nullptr;
}

}  // namespace

Action integer_action(const Opcode& op, const Instruction& instruction) {
  const std::string& type = op.types.back();
  if (type[0] == 'f' || op.has("sat")) return nullptr;
  if (const Action typed =
          with_integer(type, [&]<class T>(T) { return typed_integer_action<T>(op, instruction); }))
    return typed;
  // Whoever reads these results drops their excess bits.
  if (op.is("add")) return computing<Word, Word>([](Word a, Word b) { return a + b; });
  if (op.is("sub")) return computing<Word, Word>([](Word a, Word b) { return a - b; });
  if (op.is("mul")) return computing<Word, Word>([](Word a, Word b) { return a * b; });
  if (op.is("mad"))
    return computing<Word, Word, Word>([](Word a, Word b, Word c) { return a * b + c; });
  if (op.is("neg")) return computing<Word>([](Word a) { return 0 - a; });
  if (op.is("and")) return computing<Word, Word>([](Word a, Word b) { return a & b; });
  if (op.is("or")) return computing<Word, Word>([](Word a, Word b) { return a | b; });
  if (op.is("xor")) return computing<Word, Word>([](Word a, Word b) { return a ^ b; });
  if (op.is("not")) return computing<Word>([](Word a) { return ~a; });
  if (op.is("shl"))
    return computing<Word, Count>([](Word a, Count n) { return n < 64 ? a << n : 0; });
  if (op.is("bfi"))
    return computing<Word, Word, Count, Count>(
        [](Word a, Word b, Count start, Count length) { return with_field(a, b, start, length); });
  if (op.is("prmt") && op.parts.size() == 2)
    return computing<Count, Count, Count>(
        [](Count a, Count b, Count c) { return permuted(a, b, c); });
  if (op.is("shf") && op.has("wrap") && op.has("l"))
    return computing<Count, Count, Count>(
        [](Count a, Count b, Count n) { return (Word{b} << 32 | a) << (n & 31) >> 32; });
  if (op.is("shf") && op.has("wrap"))
    return computing<Count, Count, Count>(
        [](Count a, Count b, Count n) { return (Word{b} << 32 | a) >> (n & 31); });
  return nullptr;
}

}  // namespace ndx::simulator
