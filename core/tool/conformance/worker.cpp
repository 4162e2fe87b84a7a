#include "tool/conformance/worker.hpp"

#include <malloc.h>

#include <bit>

#include "base/message.hpp"
#include "ndx/backend.hpp"
#include "runtime/driver.hpp"
#include "tool/conformance/case.hpp"
#include "tool/conformance/company.hpp"

namespace ndx::conformance {
namespace {

using cli::Message;
using cli::Parent;

Verdict verdict_on(const cli::Ending& ending) {
  Verdict verdict;
  verdict.outcome = Outcome::crashed;
  if (ending.kind == cli::Ending::Kind::timed_out) {
    verdict.outcome = Outcome::timed_out;
    verdict.detail = "no answer within ";
  } else if (ending.kind == cli::Ending::Kind::exited) {
    verdict.outcome = Outcome::ended_early;
    verdict.detail = "the process exited with ";
  }
  verdict.detail += ending.cause + ending.last_words;
  return verdict;
}

// The child first sends an identity, or one field that says why there is none. Then for each case
// it sends the arguments alone, just before the call, and a verdict after it.

std::string to_field(double value) { return std::to_string(std::bit_cast<std::uint64_t>(value)); }
double to_double(const std::string& field) { return std::bit_cast<double>(std::stoull(field)); }

Message to_message(const Verdict& verdict) {
  Message message{std::to_string(static_cast<int>(verdict.outcome)),
                  verdict.arguments,
                  verdict.detail,
                  to_field(verdict.worst_ratio),
                  verdict.excess ? to_field(verdict.excess->error) : "",
                  verdict.excess ? to_field(verdict.excess->bound) : ""};
  message.insert(message.end(), verdict.notes.begin(), verdict.notes.end());
  return message;
}

Verdict to_verdict(const Message& message) {
  std::optional<Excess> excess;
  if (!message.at(5).empty()) excess = {to_double(message[4]), to_double(message[5])};
  return {static_cast<Outcome>(std::stoi(message[0])),
          message[1],
          message[2],
          excess,
          to_double(message[3]),
          {message.begin() + 6, message.end()}};
}

Verdict run_case(const runtime::Driver& driver, const CaseId& id, std::uint64_t seed,
                 const Parent& parent) {
  Verdict verdict;
  if (!id.suite->is_offered(driver)) {
    verdict.outcome = Outcome::unsupported;
    return verdict;
  }
  const auto before_call = [&](const std::string& arguments) { parent.send({arguments}); };
  verdict = id.kind == Kind::concurrent ? run_together(driver, id, seed, before_call)
            : id.kind == Kind::fork     ? run_beside_forks(driver, id, seed, before_call)
                                        : Case(driver, id, seed, 0, before_call).run();
  if (const std::string words = parent.take_output(); !words.empty()) {
    verdict.outcome = Outcome::fail;
    verdict.detail += text(verdict.detail.empty() ? "" : "; ", "it printed: ", words);
  }
  return verdict;
}

void work(const std::string& name, std::span<const CaseId> ids, std::uint64_t seed,
          const Parent& parent) {
  // Keeping freed matrices for the next case spares a page fault for every 128 elements.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  const runtime::Driver* driver = nullptr;
  try {
    driver = &runtime::open_driver(name.empty() ? backend().name() : name);
  } catch (const std::exception& error) {
    return parent.send({error.what()});
  }
  const abi::Description about = driver->describe();
  parent.take_output();  // a banner is no case's fault
  Message identity{driver->name(),
                   driver->library(),
                   about.vendor,
                   about.version,
                   about.kernel,
                   std::to_string(about.threads),
                   std::to_string(driver->roles())};
  for (const std::string& file : driver->vendor_files()) identity.push_back(file);
  parent.send(identity);
  for (const CaseId& id : ids) {
    if (id.concerns(driver->roles())) parent.send(to_message(run_case(*driver, id, seed, parent)));
  }
}

}  // namespace

Worker::Worker(const std::string& backend, std::span<const CaseId> ids, std::uint64_t seed)
    : child_([&](const Parent& parent) { work(backend, ids, seed, parent); }) {}

Identity Worker::await_load(double seconds) {
  const std::optional<Message> reply = child_.receive(seconds);
  if (!reply) {
    const Verdict death = verdict_on(child_.post_mortem());
    fail<BackendError>("loading the backend", in_words(death.outcome), ": ", death.detail);
  }
  const Message& fields = *reply;
  if (fields.size() == 1) throw BackendError(fields[0]);
  return {fields[0],
          fields[1],
          fields[2],
          fields[3],
          fields[4],
          std::stoll(fields.at(5)),
          static_cast<unsigned>(std::stoul(fields.at(6))),
          {fields.begin() + 7, fields.end()}};
}

Verdict Worker::await_case(double seconds) {
  std::string arguments;
  while (const std::optional<Message> message = child_.receive(seconds)) {
    if (message->size() != 1) return to_verdict(*message);
    arguments = message->front();
  }
  Verdict verdict = verdict_on(child_.post_mortem());
  verdict.arguments = arguments;
  return verdict;
}

}  // namespace ndx::conformance
