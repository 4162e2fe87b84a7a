// Where the arrays of a task lie: in one block of memory, with guard bytes around and between
// their elements.
#pragma once

#include "tool/conformance/primitives/sample.hpp"

namespace ndx::conformance {

/// A task, but for where its arrays lie. It refers to the attributes. The values of an output count
/// only if the primitive updates it.
struct Problem {
  template <class Attributes>
  Problem(const Attributes& given, Samples read, Samples written)
      : primitive(abi::primitive_of<Attributes>),
        attributes(&given),
        inputs(std::move(read)),
        outputs(std::move(written)) {}

  abi::Primitive primitive;
  const void* attributes;
  Samples inputs;
  Samples outputs;
};

/// It refers to the problem.
class Stage {
public:
  /// Draws the layouts, and records them.
  Stage(Case&, const Problem&);

  Int size() const { return size_; }
  /// What the block holds before the task. Guards and outputs are all `poison`.
  Bytes image(unsigned char poison) const;
  /// The inputs and then the outputs, in a block at that address. They refer to `numbers`.
  std::vector<abi::Array> arrays(unsigned char* block, Sizes& numbers) const;

  Samples outputs_in(const Bytes& image) const;
  /// Fails the case if the images differ outside the outputs' elements.
  void expect_only_outputs_changed(Bytes before, const Bytes& after) const;

private:
  struct Placement {
    const Sample* sample;
    Sizes strides;
    Int origin;      ///< of element (0, 0, ...) in the block, in bytes
    Sizes offsets;   ///< of each element from there, in elements
    Int first, end;  ///< of the bytes that it spans
    bool is_null;    ///< as an empty array's address may be

    Int byte_of(Int i) const { return origin + offsets[i] * itemsize(sample->dtype); }
  };

  Placement place(Case&, const Sample&, Sizes strides);
  std::string what_lies_at(Int byte) const;

  const Problem& problem_;
  std::vector<Placement> placements_;  ///< of the inputs, and then the outputs
  Int size_ = 0;
};

}  // namespace ndx::conformance
