#include "program.hpp"

#include <cctype>
#include <cstring>
#include <stdexcept>
#include <unordered_map>

namespace ndx::simulator {
namespace {

std::vector<std::string> tokens_of(const std::string& text) {
  const auto is_in_word = [](char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
  };
  std::vector<std::string> tokens;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (text.compare(at, 2, "//") == 0) {
      end = text.find('\n', at);
    } else if (std::isspace(text[at]) == 0) {
      while ((is_in_word(text[at]) || text[at] == '-') && is_in_word(text[end])) ++end;
      tokens.push_back(text.substr(at, end - at));
    }
  }
  return tokens;
}

Word value_of(const std::string& token) {
  const bool is_float =
      token.size() > 2 && token[0] == '0' && std::strchr("fFdD", token[1]) != nullptr;
  return is_float ? std::stoull(token.substr(2), nullptr, 16) : std::stoull(token, nullptr, 0);
}

class Reader {
public:
  Reader(const std::string& ptx, Program& program) : tokens_(tokens_of(ptx)), program_(program) {
    while (at_ < tokens_.size()) {
      const std::string word = take();
      if (word == ".entry" || word == ".func") read_function(word == ".entry");
      if (word == ".global" || word == ".const" || word == ".shared")
        read_variable(word == ".shared" ? shared : globals);
    }
    for (const auto& [position, label] : jumps_)
      program.instructions[position].offset = labels_.at(label);
  }

private:
  struct Variable {
    Word address = 0, bytes = 0;
  };
  struct Function {
    std::vector<Variable> parameters;  // the result is first, if there is one
    int return_register = 0;
  };

  std::string take() { return tokens_.at(at_++); }
  const std::string& next() const { return tokens_.at(at_); }
  bool accept(const char* token) { return next() == token && ++at_ > 0; }
  void skip_past(const char* token) {
    while (take() != token) continue;
  }

  int constant(Word value) {
    const auto [entry, is_new] = constants_.try_emplace(value, program_.register_count);
    if (is_new) program_.constants.emplace_back(program_.register_count++, value);
    return entry->second;
  }

  int operand(const std::string& token) {
    if (token[0] == '-' || std::isdigit(token[0]) != 0) return constant(value_of(token));
    if (const auto found = variables_.find(token); found != variables_.end())
      return constant(found->second.address);
    if (token == "%tid.x") return thread_register;
    if (token == "%ctaid.x") return block_register;
    if (token.find('.') != std::string::npos)
      throw std::invalid_argument("an unknown register " + token);
    const auto [entry, is_new] = registers_.try_emplace(token, program_.register_count);
    if (is_new) ++program_.register_count;
    return entry->second;
  }

  /// With `place`, the variable is one that an earlier declaration has placed.
  Variable read_variable(Space space, const Variable* place = nullptr) {
    Word alignment = accept(".align") ? value_of(take()) : 0;
    const Word item = value_of(take().substr(2)) / 8;
    alignment = std::max(alignment, item);
    const std::string name = take();
    Word bytes = item;
    if (accept("[")) {
      bytes *= value_of(take());
      skip_past("]");
    }
    if (place != nullptr) return variables_[name] = *place;
    const Word start = (program_.sizes[space] + alignment - 1) / alignment * alignment;
    program_.sizes[space] = start + bytes;
    program_.global_values.resize(program_.sizes[globals]);
    for (Word to = start; accept("=") || (to > start && accept(",")); to += item) {
      accept("{");
      const Word value = value_of(take());
      std::memcpy(&program_.global_values.at(to), &value, item);
    }
    return variables_[name] = {(Word{space} << space_bits) + start, bytes};
  }

  void read_function(bool is_entry) {
    const std::size_t result = next() == "(" ? at_ : 0;
    if (result != 0) skip_past(")");
    const std::string name = take();
    Function& function = functions_[name];
    if (function.return_register == 0) function.return_register = program_.register_count++;
    at_ = result != 0 ? result : at_;
    for (std::size_t count = 0; next() != "{" && next() != ";";) {
      if (take() != ".param") continue;
      const bool is_known = count < function.parameters.size();
      const Variable variable = read_variable(is_entry ? parameters : local,
                                              is_known ? &function.parameters[count] : nullptr);
      if (!is_known) function.parameters.push_back(variable);
      ++count;
    }
    if (accept(";")) return;
    labels_[name] = program_.instructions.size();
    if (is_entry) program_.name = name, program_.entry = labels_[name];
    registers_.clear();
    // A register that an inner scope declares hides one of that name.
    std::vector<std::vector<std::pair<std::string, int>>> hidden;
    do {
      const std::string word = take();
      if (word == "{") {
        hidden.emplace_back();
      } else if (word == "}") {
        for (const auto& [outer, number] : hidden.back()) registers_[outer] = number;
        hidden.pop_back();
      } else if (word == ".reg" || word == ".pragma") {
        for (std::string own = take(); own != ";"; own = take()) {
          if (own[0] == '%' && hidden.size() > 1) hidden.back().emplace_back(own, operand(own));
          registers_.erase(own);
        }
      } else if (word == ";") {
        continue;
      } else if (word[0] == '.') {
        read_variable(word == ".shared" ? shared : local);
      } else if (accept(":")) {
        labels_[word] = program_.instructions.size();
      } else {
        read_instruction(word, is_entry ? nullptr : &function);
      }
    } while (!hidden.empty());
  }

  void emit(const std::string& name, Instruction instruction, std::vector<int> operands) {
    instruction.operands = std::move(operands);
    decode(name, instruction);
    program_.instructions.push_back(std::move(instruction));
  }

  void jump(const Instruction& guarded, const std::string& label) {
    jumps_.emplace_back(program_.instructions.size(), label);
    emit("bra", guarded, {});
  }

  void read_call(const Instruction& guarded) {
    std::vector<Variable> given;
    std::string callee;
    const bool has_result = next() == "(";
    for (std::string word = take(); word != ";"; word = take()) {
      if (functions_.contains(word)) callee = word;
      if (variables_.contains(word)) given.push_back(variables_[word]);
    }
    const Function& function = functions_.at(callee);
    const auto pass = [&](Variable to, Variable from) {
      emit("pass", guarded, {constant(to.address), constant(from.address), constant(to.bytes)});
    };
    for (std::size_t k = has_result ? 1 : 0; k < given.size(); ++k)
      pass(function.parameters.at(k), given[k]);
    emit("mov.b64", guarded,
         {function.return_register, constant(program_.instructions.size() + 2)});
    jump(guarded, callee);
    if (has_result) pass(given[0], function.parameters[0]);
  }

  void read_instruction(std::string name, const Function* within) {
    Instruction instruction;
    if (name == "@") {
      instruction.is_guard_negated = accept("!");
      instruction.guard = operand(take());
      name = take();
    }
    if (name.starts_with("call")) return read_call(instruction);
    if (name.starts_with("bra")) return jump(instruction, take());
    if (name == "ret")
      return within != nullptr ? emit(name, instruction, {within->return_register})
                               : emit("exit", instruction, {});
    std::vector<int> operands;
    for (std::string word = take(); word != ";"; word = take()) {
      if (word == "+") {
        instruction.offset = value_of(take());
      } else if (word == "!") {
        throw std::invalid_argument("a negated operand of " + name);
      } else if (std::strchr("{}[],|", word[0]) == nullptr) {
        operands.push_back(operand(word));
      } else if (word == "{" && name.starts_with("mov")) {
        name += operands.empty() ? ".split" : ".join";
      }
    }
    emit(name, instruction, std::move(operands));
  }

  std::vector<std::string> tokens_;
  std::size_t at_ = 0;
  Program& program_;
  std::unordered_map<Word, int> constants_;
  std::unordered_map<std::string, int> registers_;
  std::unordered_map<std::string, Variable> variables_;
  std::unordered_map<std::string, Function> functions_;
  std::unordered_map<std::string, Word> labels_;
  std::vector<std::pair<std::size_t, std::string>> jumps_;
};

}  // namespace

Program::Program(const std::string& ptx) {
  const Reader reader(ptx, *this);
  sizes[local] = (sizes[local] + 15) / 16 * 16;
  if (sizes[shared] > 48 << 10)
    throw std::length_error("it wants more shared memory than a block has");
}

}  // namespace ndx::simulator
