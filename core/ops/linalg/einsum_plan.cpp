#include "ops/linalg/einsum_plan.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

#include "base/message.hpp"

namespace ndx::dense {
namespace {

constexpr std::size_t most_operands = 64;
/// The search for the best path takes 3^n steps.
constexpr std::size_t most_for_search = 8;

/// One operand's subscripts, or the output's.
struct Word {
  Labels letters;
  int ellipsis = -1;  ///< the letters before it

  Labels expanded(int ellipsis_rank) const {
    Labels labels = letters;
    for (Label axis = 0; axis < ellipsis_rank; ++axis)
      labels.insert(labels.begin() + ellipsis, axis);
    return labels;
  }
};

Word read_word(std::string_view part, std::string_view whole) {
  Word word;
  for (std::size_t i = 0; i < part.size(); ++i) {
    const char c = part[i];
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
      word.letters.push_back(c);
    } else if (part.substr(i, 3) == "..." && word.ellipsis < 0) {
      word.ellipsis = static_cast<int>(word.letters.size());
      i += 2;
    } else if (c != ' ') {
      fail<ValueError>("einsum", "cannot read \"", part.substr(i), "\" in \"", whole,
                       "\"; give each array letters and at most one \"...\", as in \"ij,jk->ik\"");
    }
  }
  return word;
}

std::string name_of(Label label) {
  return label < max_rank ? "an axis of \"...\"" : text("label ", static_cast<char>(label));
}

void record_sizes(const Labels& labels, const NDArray& operand, std::size_t position,
                  LabelSizes& sizes) {
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    const Label label = labels[axis];
    const Index size = operand.shape()[axis];
    const Index earlier =
        operand.shape()[std::find(labels.begin(), labels.end(), label) - labels.begin()];
    if (sizes[label] == 1) sizes[label] = size;
    if (size != earlier || (size != sizes[label] && size != 1)) {
      fail<ShapeError>("einsum", name_of(label), " has size ", size, " in operand ", position,
                       ", of shape ", operand.shape(), ", but ",
                       size != earlier ? earlier : sizes[label], " before; make them equal");
    }
  }
}

double volume(const LabelSet& labels, const Labels& used, const LabelSizes& sizes) {
  double product = 1;
  for (const Label label : used) {
    if (labels[label]) product *= static_cast<double>(sizes[label]);
  }
  return product;
}

class PathFinder {
public:
  PathFinder(const LabelSets& operands, const LabelSet& output, const LabelSizes& sizes)
      : operands_(operands), output_(output), sizes_(sizes) {
    LabelSet every;
    for (const LabelSet& labels : operands) every |= labels;
    for (Label label = 0; label < label_count; ++label) {
      if (every[label]) used_.push_back(label);
    }
  }

  /// Finds the cheapest way to form each subset of the operands from two smaller ones.
  Path search() {
    const std::size_t whole = (std::size_t{1} << operands_.size()) - 1;
    LabelSets labels(whole + 1);
    for (std::size_t subset = 1; subset <= whole; ++subset) {
      labels[subset] = labels[subset & (subset - 1)] | operands_[std::countr_zero(subset)];
    }
    const auto kept = [&](std::size_t subset) {
      return labels[subset] & (output_ | labels[whole ^ subset]);
    };
    PooledVector<double> cost(whole + 1);
    split_.assign(whole + 1, 0);
    for (std::size_t subset = 1; subset <= whole; ++subset) {
      for (std::size_t part = (subset - 1) & subset; part > (subset ^ part);
           part = (part - 1) & subset) {
        const std::size_t rest = subset ^ part;
        const double total = cost[part] + cost[rest] + volume_of(kept(part) | kept(rest));
        if (split_[subset] == 0 || total < cost[subset]) {
          cost[subset] = total;
          split_[subset] = part;
        }
      }
    }
    emit(whole);
    return path_;
  }

  /// Multiplies, each time, the two with a label in common whose product shrinks the data most,
  /// and among equals the cheapest.
  Path greedy() {
    std::vector<std::pair<std::size_t, LabelSet>> live;
    for (const LabelSet& labels : operands_) live.emplace_back(live.size(), labels);
    while (live.size() > 1) {
      LabelSet once, twice, thrice;
      for (const auto& operand : live) {
        thrice |= twice & operand.second;
        twice |= once & operand.second;
        once |= operand.second;
      }
      std::tuple<bool, double, double, std::size_t, std::size_t> best{
          true, std::numeric_limits<double>::infinity(), 0, 0, 1};
      const auto product = [&](const LabelSet& a, const LabelSet& b) {
        return ((a | b) & (output_ | thrice)) | ((a ^ b) & twice);
      };
      for (std::size_t i = 0; i < live.size(); ++i) {
        for (std::size_t j = i + 1; j < live.size(); ++j) {
          const LabelSet& a = live[i].second;
          const LabelSet& b = live[j].second;
          const double growth = volume_of(product(a, b)) - volume_of(a) - volume_of(b);
          best = std::min(best, {(a & b).none(), growth, volume_of(a | b), i, j});
        }
      }
      auto& first = live[std::get<3>(best)];
      const auto second = live.begin() + static_cast<std::ptrdiff_t>(std::get<4>(best));
      first = {add_step(first.first, second->first), product(first.second, second->second)};
      live.erase(second);
    }
    return path_;
  }

private:
  double volume_of(const LabelSet& labels) const { return volume(labels, used_, sizes_); }

  std::size_t add_step(std::size_t a, std::size_t b) {
    path_.emplace_back(a, b);
    return operands_.size() + path_.size() - 1;
  }

  std::size_t emit(std::size_t subset) {
    if (split_[subset] == 0) return static_cast<std::size_t>(std::countr_zero(subset));
    const std::size_t first = emit(subset ^ split_[subset]);
    return add_step(first, emit(split_[subset]));
  }

  const LabelSets& operands_;
  const LabelSet& output_;
  const LabelSizes& sizes_;
  Labels used_;
  PooledVector<std::size_t> split_;
  Path path_;
};

}  // namespace

LabelSet set_of(const Labels& labels) {
  LabelSet set;
  for (const Label label : labels) set.set(label);
  return set;
}

Subscripts parse_subscripts(std::string_view whole, const std::vector<NDArray>& operands) {
  const std::size_t arrow = whole.find("->");
  std::string_view rest = whole.substr(0, arrow);
  const auto named = static_cast<std::size_t>(std::count(rest.begin(), rest.end(), ',') + 1);
  if (named != operands.size() || named > most_operands) {
    fail<ValueError>("einsum", "\"", whole, "\" names ", named, " operands and ", operands.size(),
                     " were given; give an array for each, and at most ", most_operands);
  }
  Subscripts result;
  result.sizes.fill(1);
  std::array<int, label_count> uses{};
  int ellipsis_rank = 0;
  for (const NDArray& operand : operands) {
    const std::string_view part = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    const Word word = read_word(part, whole);
    const Index spare = operand.rank() - static_cast<Index>(word.letters.size());
    if (spare < 0 || (spare > 0 && word.ellipsis < 0)) {
      fail<ShapeError>("einsum", "operand ", result.inputs.size(), " has shape ", operand.shape(),
                       " but subscripts \"", part, "\"; give one letter for each axis");
    }
    ellipsis_rank = std::max(ellipsis_rank, static_cast<int>(spare));
    const Labels labels = word.expanded(static_cast<int>(spare));
    record_sizes(labels, operand, result.inputs.size(), result.sizes);
    for (const Label label : labels) ++uses[label];
    result.inputs.push_back(labels);
  }

  Word output{{}, 0};
  if (arrow != std::string_view::npos) {
    output = read_word(whole.substr(arrow + 2), whole);
  } else {
    for (Label label = max_rank; label < label_count; ++label) {
      if (uses[label] == 1) output.letters.push_back(label);
    }
  }
  if (ellipsis_rank > 0 && output.ellipsis < 0) {
    fail<ValueError>("einsum", "the output of \"", whole, "\" leaves out the ", ellipsis_rank,
                     " axes of \"...\"; add \"...\" to it, or give them letters to sum them");
  }
  for (const Label label : output.letters) {
    if (uses[label] == 0) {
      fail<ValueError>("einsum", name_of(label), " in the output of \"", whole,
                       "\" is repeated or in no operand; use the operands' labels, once each");
    }
    uses[label] = 0;
  }
  result.output = output.expanded(ellipsis_rank);
  return result;
}

Path find_path(const LabelSets& operands, const LabelSet& output, const LabelSizes& sizes) {
  if (operands.size() == 2) return {{0, 1}};
  PathFinder finder(operands, output, sizes);
  return operands.size() <= most_for_search ? finder.search() : finder.greedy();
}

}  // namespace ndx::dense
