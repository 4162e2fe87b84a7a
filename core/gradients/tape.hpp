// What one gradient has recorded, and the way back through it.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "gradients/history.hpp"
#include "gradients/step.hpp"

namespace ndx::gradients {

class Tape {
public:
  /// A buffer's name, as a Recorder gives it; 0 is never followed.
  using Name = std::uint32_t;

  bool follows(Name name) const { return variables_.contains(name); }
  /// Starts to follow the buffer if need be.
  Place follow(const NDArray&, Name);
  Place place_of(const NDArray&, Name);

  /// A value that a rule needs.
  struct Saved {
    std::shared_ptr<History> history;
    std::size_t moment = 0;
    Footprint view;
  };
  /// It keeps the values that the array has now. That may take tasks, which are recorded.
  Saved save(const NDArray&, bool is_followed);
  /// As History::prepare_for_write.
  void prepare_for_write(const NDArray& target, const Task* scatter);
  /// The same for writes anywhere in the array's buffer, at any time.
  void let_go_of(const NDArray&);

  struct Node {
    std::string_view operation;
    std::function<void(const Step&)> pull;
    std::vector<Place> places;  ///< the inputs, and then the outputs
    std::vector<Saved> saved;   ///< likewise, or none
    std::uint32_t input_count;
    bool updates;
  };
  Node& append(Node node) { return nodes_.emplace_back(std::move(node)); }

  /// Ends the recording. If `is_kept` for later, it copies what could be written meanwhile.
  void stop(bool is_kept);
  /// Takes gradients by the last values to those by the first.
  /// \{
  void go_back(Adjoints&) const;
  /// This frees what has been passed.
  void unwind(Adjoints&);
  /// \}

  /// These variables, and all from which they were made. It comes before any unwinding.
  using Variables = std::unordered_set<const Variable*>;
  Variables sources_of(Variables) const;

  /// Those of which the program has taken out something as numbers.
  Variables copied_out;
  /// Whether it has since written constants over followed values, which may be those numbers.
  bool has_put_back = false;

private:
  struct LayoutHash {
    std::size_t operator()(const Layout&) const;
  };
  using Rewindings = std::unordered_map<const History*, History::Rewinding>;

  Footprint footprint_of(const NDArray&);
  NDArray private_copy(const NDArray&, bool is_followed);
  static void pass(const Node&, Adjoints&, Rewindings&);

  std::unordered_set<Layout, LayoutHash> layouts_;
  std::unordered_map<Name, Variable> variables_;
  std::deque<Node> nodes_;
  /// Those that still lie in the program's buffers.
  std::unordered_map<const detail::Buffer*, std::shared_ptr<History>> open_;
  /// The last copy of each view of a constant that the program can write unseen.
  std::map<std::tuple<const detail::Buffer*, const Layout*, Index>, NDArray> copies_;
};

}  // namespace ndx::gradients
