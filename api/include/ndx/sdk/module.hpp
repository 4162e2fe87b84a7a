/// \file
/// What backends and plugins share: their options, and exceptions turned into status codes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ndx/abi/host.hpp"

namespace ndx::sdk {

/// Thrown by a routine or a primitive, before it has written anything, to pass the call on. Any
/// other exception is a failure, which the caller gets as a BackendError or std::bad_alloc.
struct Declined : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A lack of memory with a message, which reaches the caller: how much was wanted, and the remedy.
class OutOfMemory : public std::bad_alloc {
public:
  /// Keeps a copy of the message.
  explicit OutOfMemory(const std::string& message)
      : message_(std::make_shared<std::string>(message)) {}
  /// The message.
  const char* what() const noexcept override { return message_->c_str(); }

private:
  std::shared_ptr<const std::string> message_;  // whose copy cannot throw
};

/// The host where the setup has none, as in ABI 1.0: the calling thread alone.
inline constexpr abi::Host lone_host{
    sizeof(abi::Host), [] { return abi::Int{1}; }, [] { return abi::Int{1}; },
    [](abi::Int parts, abi::Step step, void* context) {
      bool is_finished[1024] = {};
      for (abi::Int part = 0, left = parts; left > 0; part = (part + 1) % parts) {
        if (is_finished[part] || !step(context, part)) continue;
        is_finished[part] = true;
        --left;
      }
    },
    [] {}};

/// The "options" of the manifest and the configuration, for the constructor of a backend or plugin.
/// An option that the constructor never asks for is refused as unknown.
class Options {
public:
  /// Refers to the setup, which must outlive it.
  explicit Options(const abi::Setup& setup) : setup_(setup) {}

  /// The name by which the user knows this instance.
  std::string name() const { return setup_.name; }

  /// What ndx lends to the instance, which may keep the reference.
  const abi::Host& host() const {
    const bool has_host = setup_.size > offsetof(abi::Setup, host) && setup_.host != nullptr;
    return has_host ? *setup_.host : lone_host;
  }

  /// The option's text, if it is set.
  std::optional<std::string> text(std::string_view key) {
    const abi::Option* option = find(key);
    if (option == nullptr) return std::nullopt;
    return option->value;
  }

  /// The option as an absolute path. A relative one starts at the file that set it.
  std::optional<std::string> path(std::string_view key) {
    const abi::Option* option = find(key);
    if (option == nullptr) return std::nullopt;
    if (option->value[0] == '/') return option->value;
    return std::string(option->folder) + '/' + option->value;
  }

  /// Throws if an option is set that nobody has asked for.
  void refuse_unknown() const {
    for (abi::Int i = 0; i < setup_.option_count; ++i) {
      const std::string key = setup_.options[i].key;
      std::string known;
      bool is_known = false;
      for (const std::string& asked : asked_) {
        is_known = is_known || asked == key;
        known += (known.empty() ? "use one of: " : ", ") + asked;
      }
      if (is_known) continue;
      std::string message = "unknown option \"" + key + "\"; ";
      throw std::invalid_argument(message += known.empty() ? "it takes none" : known);
    }
  }

private:
  const abi::Option* find(std::string_view key) {
    if (std::find(asked_.begin(), asked_.end(), key) == asked_.end()) asked_.emplace_back(key);
    for (abi::Int i = 0; i < setup_.option_count; ++i) {
      if (setup_.options[i].key == key) return &setup_.options[i];
    }
    return nullptr;
  }

  const abi::Setup& setup_;
  std::vector<std::string> asked_;
};

namespace detail {

/// Reports the exception that is being handled.
inline abi::Status report_exception(abi::Outcome* outcome) noexcept {
  const auto report = [&](abi::Status status, const char* message) {
    std::snprintf(outcome->message, sizeof outcome->message, "%s", message);
    return status;
  };
  try {
    throw;
  } catch (const Declined& error) {
    return report(abi::Status::declined, error.what());
  } catch (const OutOfMemory& error) {
    return report(abi::Status::out_of_memory, error.what());
  } catch (const std::bad_alloc&) {
    return abi::Status::out_of_memory;
  } catch (const std::exception& error) {
    return report(abi::Status::failed, error.what());
  } catch (...) {
    return report(abi::Status::failed, "it threw something other than a std::exception");
  }
}

/// Does the work, and reports how it ended.
template <class Work>
abi::Status status_of(abi::Outcome* outcome, Work work) noexcept {
  try {
    work();
    return abi::Status::done;
  } catch (...) {
    return report_exception(outcome);
  }
}

/// The author's object, made from the options if it takes them.
template <class Module>
Module construct(Options& options) {
  if constexpr (requires { static_cast<Module>(options); } && !std::is_aggregate_v<Module>) {
    return Module(options);
  } else {
    return Module{};
  }
}

/// Holds the author's object in `module`.
template <class Instance>
abi::Status create(const abi::Setup* setup, void** instance, abi::Outcome* outcome) noexcept {
  Instance* created = nullptr;
  try {
    Options options(*setup);
    created = new Instance{construct<decltype(Instance::module)>(options)};
    options.refuse_unknown();
    *instance = created;
    return abi::Status::done;
  } catch (...) {
    delete created;
    return report_exception(outcome);
  }
}

}  // namespace detail
}  // namespace ndx::sdk
