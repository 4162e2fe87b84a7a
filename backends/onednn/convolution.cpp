#include "onednn/convolution.hpp"

#include <dnnl.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "ndx/sdk/task.hpp"
#include "onednn/threads.hpp"

namespace ndx::onednn {
namespace {

using abi::ConvTarget;
using dnnl::memory;

/// These count as ConvTarget does.
enum Operand { images, filters, responses };

const dnnl::engine& engine() {
  static const auto& only = *new dnnl::engine(dnnl::engine::kind::cpu, 0);
  return only;
}

const abi::Array& array_of(const abi::Task& task, int operand) {
  const int target = static_cast<int>(static_cast<const abi::Conv*>(task.attributes)->target);
  return operand == target ? task.outputs[0] : task.inputs[operand - (operand > target ? 1 : 0)];
}

memory::dims strides_in_c_order(const memory::dims& sizes) {
  memory::dims strides(sizes.size(), 1);
  for (std::size_t axis = sizes.size() - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * sizes[axis];
  return strides;
}

/// All that oneDNN's code depends on.
struct Geometry {
  Geometry(const abi::Task& task, Int batch) {
    const auto& conv = *static_cast<const abi::Conv*>(task.attributes);
    target = static_cast<int>(conv.target);
    for (const int k : {images, filters, responses})
      sizes[k].assign(array_of(task, k).shape, array_of(task, k).shape + array_of(task, k).rank);
    sizes[images][0] = sizes[responses][0] = batch;
    for (std::size_t axis = 2; axis < sizes[images].size(); ++axis) {
      const abi::ConvAxis& along = conv.axes[axis - 2];
      strides.push_back(along.stride), gaps.push_back(along.dilation - 1),
          before.push_back(along.padding);
      after.push_back(std::max<Int>((sizes[responses][axis] - 1) * along.stride +
                                        (sizes[filters][axis] - 1) * along.dilation + 1 -
                                        along.padding - sizes[images][axis],
                                    0));
    }
    if (conv.groups > 1)
      sizes[filters][0] /= conv.groups, sizes[filters].insert(sizes[filters].begin(), conv.groups);
  }
  auto operator<=>(const Geometry&) const = default;  // NOLINT(modernize-use-nullptr)

  int target;
  std::array<memory::dims, 3> sizes;
  memory::dims strides, gaps, before, after;
};

dnnl::primitive_attr strict_attributes() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);
  return attributes;
}

/// One of oneDNN's primitives, with the room that a call needs.
struct Step {
  void operator()(std::unordered_map<int, memory> arguments) const {
    dnnl::stream stream(engine());
    arguments.emplace(DNNL_ARG_SCRATCHPAD, memory(room, engine()));
    primitive.execute(stream, arguments);
    stream.wait();
  }

  dnnl::primitive primitive;
  memory::desc room;
};

/// Throws Declined if oneDNN has only its slow reference code for the geometry, or none.
struct Code {
  explicit Code(const Geometry& g) {
    const dnnl::primitive_attr attributes = strict_attributes();
    for (const int k : {images, filters, responses}) {
      plain[k] = {g.sizes[k], memory::data_type::f32, strides_in_c_order(g.sizes[k])};
      own[k] = {g.sizes[k], memory::data_type::f32, memory::format_tag::any};
    }
    const auto describe = [&]<class Kind>(Kind*, auto... leading) {
      return [&, leading...](const auto&... hint) -> typename Kind::primitive_desc {
        constexpr auto direct = dnnl::algorithm::convolution_direct;
#if DNNL_VERSION_MAJOR >= 3
        return {engine(),  leading..., direct,   own[0],  own[1],  own[2],
                g.strides, g.gaps,     g.before, g.after, hint..., attributes};
#else
        return {typename Kind::desc(leading..., direct, own[0], own[1], own[2], g.strides, g.gaps,
                                    g.before, g.after),
                attributes, engine(), hint...};
#endif
      };
    };
    dnnl::primitive_desc chosen;
    try {
      const auto forward = describe(static_cast<dnnl::convolution_forward*>(nullptr),
                                    dnnl::prop_kind::forward_training)();
      if (g.target == responses) chosen = forward;
      if (g.target == images)
        chosen = describe(static_cast<dnnl::convolution_backward_data*>(nullptr))(forward);
      if (g.target == filters)
        chosen = describe(static_cast<dnnl::convolution_backward_weights*>(nullptr))(forward);
    } catch (const dnnl::error& error) {
      if (error.status == dnnl_out_of_memory) throw;
    }
    if (!chosen || std::string_view(chosen.impl_info_str()).starts_with("ref"))
      throw sdk::Declined("oneDNN has no fast code for it");
    main = {dnnl::primitive(chosen), chosen.scratchpad_desc()};
    names = {g.target == images ? DNNL_ARG_DIFF_SRC : DNNL_ARG_SRC,
             g.target == filters ? DNNL_ARG_DIFF_WEIGHTS : DNNL_ARG_WEIGHTS,
             g.target == responses ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST};
    for (const int k : {images, filters, responses}) {
      own[k] = chosen.query_md(dnnl::query::exec_arg_md, names[k]);
      if (own[k] == plain[k]) continue;
      const dnnl::reorder::primitive_desc turn(engine(), k == g.target ? own[k] : plain[k],
                                               engine(), k == g.target ? plain[k] : own[k],
                                               attributes);
      turns[k] = {dnnl::reorder(turn), turn.scratchpad_desc()};
    }
  }

  /// Elements in oneDNN's layout, which for an input are copied there if it is another.
  memory take(int k, float* elements, bool is_input) const {
    if (!turns[k]) return {own[k], engine(), elements};
    memory turned(own[k], engine());
    if (is_input)
      (*turns[k])({{DNNL_ARG_FROM, {plain[k], engine(), elements}}, {DNNL_ARG_TO, turned}});
    return turned;
  }

  void give(int k, const memory& result, float* elements) const {
    if (turns[k])
      (*turns[k])({{DNNL_ARG_FROM, result}, {DNNL_ARG_TO, {plain[k], engine(), elements}}});
  }

  Step main;
  std::array<int, 3> names{};
  memory::desc plain[3], own[3];
  std::optional<Step> turns[3];
};

std::shared_ptr<const Code> code_for(const Geometry& geometry) {
  static std::mutex mutex;
  static auto& made = *new std::map<Geometry, std::shared_ptr<const Code>>;
  const std::scoped_lock lock(mutex);
  if (const auto found = made.find(geometry); found != made.end()) return found->second;
  if (made.size() >= 256) made.clear();
  auto code = std::make_shared<const Code>(geometry);
  return made[geometry] = std::move(code);
}

}  // namespace

bool suits_convolution(const abi::Task& task) {
  const auto is_contiguous = [](const abi::Array& x) {
    Int step = 1;
    for (int axis = x.rank - 1; axis >= 0; step *= x.shape[axis--]) {
      if (x.shape[axis] != 1 && x.strides[axis] != step) return false;
    }
    return step > 0;
  };
  const abi::Array& x = array_of(task, images);
  const auto* const axes = static_cast<const abi::Conv*>(task.attributes)->axes;
  return x.dtype == DType::float32 && x.rank <= 5 && x.shape[0] > 1 &&
         array_of(task, filters).shape[0] >= 8 && is_contiguous(task.inputs[0]) &&
         is_contiguous(task.inputs[1]) && is_contiguous(task.outputs[0]) &&
         std::all_of(axes, axes + x.rank - 2,
                     [](const abi::ConvAxis& axis) { return axis.padding >= 0; });
}

void convolve(const abi::Host& host, const abi::Task& task) {
  const int target = static_cast<int>(static_cast<const abi::Conv*>(task.attributes)->target);
  const Int batch = array_of(task, images).shape[0],
            weights = sdk::size_of(array_of(task, filters));
  const Int steps[] = {sdk::size_of(array_of(task, images)) / batch, 0,
                       sdk::size_of(array_of(task, responses)) / batch};
  // The cuts follow from the shapes alone. Each piece of a sum of filters reads and writes them
  // all.
  const Int wanted = std::max<Int>(64 << 10, target == filters ? 4 * weights : 0) /
                     (steps[images] + steps[responses]);
  const Int each = std::clamp<Int>(wanted, 1, divide_up(batch, 2)), pieces = divide_up(batch, each);
  const Int parts = std::min<Int>(
      pieces, target == filters ? std::clamp<Int>((1 << 20) / weights, 2, 16) : pieces);
  const auto elements = [&](int k, Int piece) {
    return static_cast<float*>(array_of(task, k).data) + piece * each * steps[k];
  };

  std::shared_ptr<const Code> codes[2];
  memory shared_filters[2];
  fortran::on_deep_stack([&] {
    const WithoutTeam alone;
    for (const int is_last : {0, 1}) {
      codes[is_last] = code_for({task, is_last != 0 ? batch - (pieces - 1) * each : each});
      if (target == filters) continue;
      shared_filters[is_last] = is_last != 0 && codes[0]->own[filters] == codes[1]->own[filters]
                                    ? shared_filters[0]
                                    : codes[is_last]->take(filters, elements(filters, 0), true);
    }
  });

  std::vector<float> sums(target == filters ? (parts - 1) * weights : 0);
  const auto add = [weights](float* to, const float* terms) {
    std::transform(to, to + weights, terms, to, std::plus{});
  };
  share(host, parts, [&](Int part) {
    const WithoutTeam alone;
    std::vector<float> terms;
    float* const sum =
        part == 0 || target != filters ? elements(filters, 0) : &sums[(part - 1) * weights];
    for (Int piece = part; piece < pieces; piece += parts) {
      const int is_last = piece == pieces - 1 ? 1 : 0;
      const Code& code = *codes[is_last];
      if (piece > part) terms.resize(weights);
      float* const out = target != filters ? elements(target, piece)
                         : piece > part    ? terms.data()
                                           : sum;
      std::unordered_map<int, memory> arguments;
      for (const int k : {images, filters, responses})
        arguments[code.names[k]] = k == target    ? code.take(k, out, false)
                                   : k == filters ? shared_filters[is_last]
                                                  : code.take(k, elements(k, piece), true);
      code.main(arguments);
      code.give(target, arguments[code.names[target]], out);
      if (piece > part) add(sum, out);
    }
  });
  for (Int part = 1; target == filters && part < parts; ++part)
    add(elements(filters, 0), &sums[(part - 1) * weights]);
}

}  // namespace ndx::onednn
