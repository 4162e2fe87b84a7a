#include "tool/conformance/routines/long_array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "base/message.hpp"

namespace ndx::conformance {
namespace {

constexpr std::size_t fence_bytes = 64 << 10;

Int bytes_of_part(const Case& c) { return c.real_element == Element::float32 ? 4 : 8; }

template <class Real>
Int first_non_zero(const std::byte* data, Int count) {
  const auto* parts = reinterpret_cast<const Real*>(data);
  return std::find_if(parts, parts + count, [](Real part) { return part != 0; }) - parts;
}

}  // namespace

LongSide::LongSide(Case& c) {
  const Int filling = (Int{128} << 20) / bytes_of_part(c) / (c.is_complex ? 2 : 1);
  length = c.record("length", filling + filling / 16 + c.integer(0, 999));
  // Each has a neighbour, for the bands.
  for (const Int spot : {Int{0}, c.integer(2, length / 2 - 2), length / 2, length - 2}) {
    spots.insert(spots.end(), {spot, spot + 1});
  }
}

template <class Visit>
void LongArray::for_each_element(Visit visit) {
  const Placing& p = placing_;
  for (Int j = 0; j < std::ssize(p.columns); ++j) {
    for (Int i = 0; i < std::ssize(p.rows); ++i) {
      const Int row = p.rows[i], column = p.columns[j];
      if (row - column > p.form.below || column - row > p.form.above) continue;
      const Int place = p.offset + row * p.row_step + column * p.column_step;
      std::byte* element = data_ + place * parts_ * part_bytes_;
      part_bytes_ == 4 ? visit(i, j, reinterpret_cast<float*>(element))
                       : visit(i, j, reinterpret_cast<double*>(element));
    }
  }
}

LongArray::LongArray(Case& c, std::string name, Placing placing, const Matrix& model)
    : name_(std::move(name)),
      placing_(std::move(placing)),
      parts_(c.is_complex ? 2 : 1),
      part_bytes_(bytes_of_part(c)) {
  // It ends at a page that cannot be touched.
  const auto bytes = static_cast<std::size_t>(placing_.count * parts_ * part_bytes_);
  const std::size_t room = (bytes / fence_bytes + 1) * fence_bytes;
  mapped_bytes_ = room + fence_bytes;
  mapping_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  madvise(mapping_, room, MADV_HUGEPAGE);
  mprotect(static_cast<std::byte*>(mapping_) + room, fence_bytes, PROT_NONE);
  data_ = static_cast<std::byte*>(mapping_) + room - bytes;
  c.count_size(placing_.count);
  for_each_element([&]<class Real>(Int i, Int j, Real* parts) {
    parts[0] = static_cast<Real>(model(i, j).real());
    if (parts_ == 2) parts[1] = static_cast<Real>(model(i, j).imag());
  });
}

LongArray::LongArray(Case& c, std::string name, const LongSide& side, Int increment,
                     const Matrix& model)
    : LongArray(c, std::move(name), {side.spots, {0}, increment, 0, side.length * increment},
                model) {}

LongArray::~LongArray() { munmap(mapping_, mapped_bytes_); }

Matrix LongArray::take_result() {
  Matrix result(std::ssize(placing_.rows), std::ssize(placing_.columns));
  for_each_element([&](Int i, Int j, auto* parts) {
    result(i, j) = {parts[0], parts_ == 2 ? parts[1] : 0};
    std::fill_n(parts, parts_, 0);
  });
  const Int count = placing_.count * parts_;
  const Int stray =
      part_bytes_ == 4 ? first_non_zero<float>(data_, count) : first_non_zero<double>(data_, count);
  if (stray < count) throw Failure{text(name_, '[', stray / parts_, "] should be 0, and is not")};
  return result;
}

}  // namespace ndx::conformance
