// PTX's arithmetic on floats, and its conversions. Approximate instructions are rounded correctly
// here, but for the reciprocals in double precision, which keep only their upper half.
#include "actions.hpp"
#include "ndx/half.hpp"

namespace ndx::simulator {
namespace {

template <class T>
T roughly(double value) {
  return sizeof(T) == 4 ? static_cast<T>(value) : from_register<T>(to_register(value) >> 32 << 32);
}

template <class T>
T lesser(T a, T b) {
  return a == b && std::signbit(b) ? b : a == b ? a : std::fmin(a, b);
}

template <class T>
Action typed_float_action(const Opcode& op) {
  if (op.has("sat")) return nullptr;
  if (op.is("add")) return computing<T, T>([](T a, T b) { return a + b; });
  if (op.is("sub")) return computing<T, T>([](T a, T b) { return a - b; });
  if (op.is("mul")) return computing<T, T>([](T a, T b) { return a * b; });
  if (op.is("div")) return computing<T, T>([](T a, T b) { return a / b; });
  if (op.is("fma")) return computing<T, T, T>([](T a, T b, T c) { return std::fma(a, b, c); });
  if (op.is("neg")) return computing<T>([](T a) { return -a; });
  if (op.is("abs")) return computing<T>([](T a) { return std::abs(a); });
  if (op.is("min") && !op.has("NaN")) return computing<T, T>([](T a, T b) { return lesser(a, b); });
  if (op.is("max") && !op.has("NaN"))
    return computing<T, T>([](T a, T b) { return -lesser(-a, -b); });
  if (op.is("sqrt")) return computing<T>([](T a) { return std::sqrt(a); });
  if (op.is("rcp") && op.has("approx"))
    return computing<T>([](T a) { return roughly<T>(1.0 / a); });
  if (op.is("rcp")) return computing<T>([](T a) { return 1 / a; });
  if (op.is("rsqrt") && op.has("ftz"))
    return computing<T>([](T a) { return roughly<T>(1 / std::sqrt(double{a})); });
  if (op.is("rsqrt"))
    return computing<T>([](T a) { return static_cast<T>(1 / std::sqrt(double{a})); });
  if (op.is("ex2")) return computing<T>([](T a) { return std::exp2(a); });
  if (op.is("lg2")) return computing<T>([](T a) { return std::log2(a); });
  if (op.is("copysign")) {
    return computing<Word, Word>([](Word a, Word b) {
      const Word sign = Word{1} << (8 * sizeof(T) - 1);
      return (a & sign) | (b & ~sign);
    });
  }
  return nullptr;
}

template <class To, class From>
To converted(const Instruction& instruction, From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    const long double whole = std::nearbyint(value);
    return value != value
               ? To{0}
               : static_cast<To>(std::clamp<long double>(whole, Limits::min(), Limits::max()));
  } else if constexpr (std::is_floating_point_v<To>) {
    const auto result = static_cast<To>(value);
    return !instruction.saturates ? result : result > 0 ? std::min(result, To{1}) : To{0};
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace

Action float_action(const Opcode& op) {
  return with_float(op.types.back(), [&]<class T>(T) { return typed_float_action<T>(op); });
}

Action conversion_action(const Opcode& op) {
  const std::string &to = op.types[0], &from = op.types[1];
  if (to == "f16" && from == "f32")
    return computing<float>([](float a) { return a != a ? 0x7FFF : Float16(a).bits; });
  if (to == "bf16" && from == "f32")
    return computing<float>([](float a) { return a != a ? 0x7FFF : BFloat16(a).bits; });
  if (to == "f32" && from == "f16")
    return computing<std::uint16_t>(
        [](std::uint16_t a) { return float{std::bit_cast<Float16>(a)}; });
  if (to[0] == 'f' && (op.has("rni") || op.has("rzi") || op.has("rmi") || op.has("rpi")))
    return with_float(
        to, []<class T>(T) { return computing<T>([](T a) { return std::nearbyint(a); }); });
  if (op.has("sat") && to[0] != 'f') return nullptr;
  return with_number(to, [&]<class To>(To) {
    return with_number(from, []<class From>(From) {
      return computing<From>(
          [](const Instruction& instruction, From a) { return converted<To>(instruction, a); });
    });
  });
}

}  // namespace ndx::simulator
