#include "cpu/linalg/call.hpp"

#include "base/message.hpp"

namespace ndx::dense {

void Call::refuse(const Matrix& m) const {
  fail<ShapeError>(operation, "a size of ", std::max(m.rows, m.columns), " is beyond ", limit_,
                   ", the largest that ", abi::name_of(routine_), " takes on backend ",
                   backend.name(), "; split the problem, or use a backend with 64-bit integers");
}

Staged::Staged(const Call& call, const Matrix& m, Form form, Values values)
    : original_(m), data_(m.data) {
  call.require_fit(m);
  if (form == Form::vector) {
    step_ = m.rows > 1 ? m.row_stride : 1;
    if (m.rows > 1 && std::abs(step_) > call.limit() / m.rows) step_ = 0;
    if (step_ < 0) data_ = m.address(m.rows - 1, 0);
  } else {
    if (form == Form::either && call.is_by_rows(m)) {
      op_ = m.is_conjugated ? abi::Transpose::conjugate : abi::Transpose::transpose;
      original_ = m.transposed();
      original_.is_conjugated = false;
    }
    step_ = call.leading_dimension(original_);
  }
  if (step_ != 0 && !original_.is_conjugated) return;
  pack(call, values);
  step_ = form == Form::vector ? 1 : packed_->column_stride;
}

void Staged::pack(const Call& call, Values values) {
  packed_.emplace(call.operation, original_.dtype, original_.rows, original_.columns);
  data_ = packed_->data;
  if (values == Values::ignored) return;
  copy(original_, *packed_);
  if (original_.is_conjugated) conjugate_elements(*packed_);
}

void Staged::unpack() const {
  if (original_.is_conjugated) conjugate_elements(*packed_);
  copy(*packed_, original_);
}

}  // namespace ndx::dense
