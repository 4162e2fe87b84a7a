#include "tool/conformance/oracle/operand.hpp"

#include <algorithm>
#include <cstring>

#include "base/message.hpp"

namespace ndx::conformance {
namespace {

using Word = std::uint32_t;

constexpr Int guard_elements = 64;
/// The imaginary part on a Hermitian diagonal, which a backend must take as 0.
constexpr Wide rogue = -1024;

bool is_single(Element element) {
  return element == Element::float32 || element == Element::complex64;
}
bool has_imag(Element element) {
  return element == Element::complex64 || element == Element::complex128;
}

template <class T>
void put(Word* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

template <class T>
T get(const Word* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

void store(Word* to, const Value& value, Element element) {
  switch (element) {
    case Element::float32: return put(to, static_cast<float>(value.real()));
    case Element::float64: return put(to, static_cast<double>(value.real()));
    case Element::complex64: return put(to, std::complex<float>(value));
    case Element::complex128: return put(to, std::complex<double>(value));
    case Element::index: return put(to, static_cast<Int>(value.real()));
  }
}

Value load(const Word* from, Element element) {
  switch (element) {
    case Element::float32: return get<float>(from);
    case Element::float64: return get<double>(from);
    case Element::complex64: return {get<float>(from), get<float>(from + 1)};
    case Element::complex128: return {get<double>(from), get<double>(from + 2)};
    case Element::index: break;
  }
  return static_cast<Wide>(get<Int>(from));
}

void poison(std::vector<Word>& words, Element element, std::uint64_t random) {
  for (std::size_t i = 0; i < words.size(); i += is_single(element) ? 1 : 2) {
    const Word payload = 1 + static_cast<Word>((random + i) & 0x1fffff);
    if (is_single(element)) {
      words[i] = 0x7f800000 | payload;
    } else {
      put(&words[i], std::uint64_t{0x7ff0000000000000} | payload);
    }
  }
}

}  // namespace

Value rounded(const Value& value, Element element) {
  Word words[4] = {};
  store(words, value, element);
  return load(words, element);
}

Int Operand::origin(Int j) const {
  const Int rows = model_.rows();
  switch (layout_.scheme) {
    case Layout::Scheme::band: return j * layout_.leading + form_.above - j;
    case Layout::Scheme::packed:
      return form_.below == 0 ? j * (j + 1) / 2 : j * (2 * rows - j - 1) / 2;
    case Layout::Scheme::full: break;
  }
  if (layout_.increment < 0) return (1 - rows) * layout_.increment;
  return j % layout_.batch_columns * layout_.leading +
         j / layout_.batch_columns * layout_.batch_stride;
}

template <class Visit>
void Operand::for_each_element(Visit visit) const {
  for (Int j = 0; j < model_.columns(); ++j) {
    const Int top = origin(j);
    const Int end = form_.end_row(j, model_.rows());
    for (Int i = form_.first_row(j); i < end; ++i) {
      visit(i, j, start_ + (top + i * layout_.increment) * width_);
    }
  }
}

Operand::Operand(std::string name, Element element, Access access, Matrix model, const Form& form,
                 const Layout& layout, std::uint64_t random)
    : name_(std::move(name)),
      element_(element),
      access_(access),
      model_(std::move(model)),
      form_(form),
      layout_(layout),
      width_((is_single(element) ? 1 : 2) * (has_imag(element) ? 2 : 1)) {
  if (model_.rows() > 0 && model_.columns() > 0) {
    const Int last = model_.columns() - 1;
    extent_ = layout.scheme == Layout::Scheme::band
                  ? model_.columns() * layout.leading
                  : origin(last) + std::max<Int>(0, (model_.rows() - 1) * layout.increment) + 1;
  }
  is_null_ = extent_ == 0 && (random & 1) != 0;
  // The guards have room for a whole stray column. Only the alignment of a real part is promised.
  const Int guard = (guard_elements + layout.leading) * width_;
  start_ = guard + static_cast<Int>(random >> 1 & 7) * (is_single(element) ? 1 : 2);
  words_.resize(start_ + extent_ * width_ + guard);
  poison(words_, element, random >> 4);

  const bool is_hermitian = form.mirror == Form::Mirror::hermitian;
  if (access != Access::output) {
    for_each_element([&](Int i, Int j, Int word) {
      if (is_hermitian && i == j) model_(i, j).imag(rogue);
      store(&words_[word], model_(i, j), element);
      model_(i, j) = load(&words_[word], element);
    });
  }
  model_ = with_form(std::move(model_), form);
  original_ = words_;
}

Matrix Operand::after() const {
  Matrix result(model_.rows(), model_.columns());
  for_each_element([&](Int i, Int j, Int word) { result(i, j) = load(&words_[word], element_); });
  if (form_.mirror != Form::Mirror::hermitian) return with_form(std::move(result), form_);

  // A diagonal's imaginary part may be left alone. If it was written, it must be about 0.
  Matrix whole = with_form(result, form_);
  for (Int i = 0; i < result.rows(); ++i) {
    if (result(i, i).imag() != rogue) whole(i, i) = result(i, i);
  }
  return whole;
}

std::string Operand::stray_write(bool was_declined) const {
  std::vector<Word> allowed = original_;
  const bool may_write = access_ != Access::input && !was_declined;
  if (may_write) {
    for_each_element(
        [&](Int, Int, Int word) { std::copy_n(&words_[word], width_, &allowed[word]); });
  }
  if (allowed == words_) return {};

  const Int word =
      std::mismatch(words_.begin(), words_.end(), allowed.begin()).first - words_.begin();
  const Int at = (word - start_ - (word < start_ ? width_ - 1 : 0)) / width_;
  const std::string place = text("wrote to ", name_, '[', at, "], ");
  if (at < 0) return place + "before its start";
  if (at >= extent_) return text(place, "past its end: it spans ", extent_, " elements");
  if (was_declined) return place + "and then declined the call";
  return place +
         (may_write ? "which is padding, a gap or the other triangle" : "which is an input");
}

}  // namespace ndx::conformance
