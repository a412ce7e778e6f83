#include "compile/tape.h"

#include <algorithm>
#include <numeric>

namespace lantern::compile {

View View::of(const at::Tensor& tensor, BufferId buffer) {
  return {buffer,
          tensor.scalar_type(),
          at::DimVector(tensor.sizes()),
          at::DimVector(tensor.strides()),
          tensor.numel() > 0 ? tensor.storage_offset() : 0,
          tensor.is_conj(),
          tensor.is_neg(),
          tensor.unsafeGetTensorImpl()->is_wrapped_number()};
}

View View::of_bytes(BufferId buffer, size_t bytes) {
  return {buffer, at::kByte, {static_cast<int64_t>(bytes)}, {1}};
}

int64_t View::end_byte() const {
  if (count() == 0) return first_byte();
  int64_t last = offset;
  for (size_t i = 0; i < sizes.size(); ++i) last += (sizes[i] - 1) * strides[i];
  return (last + 1) * item_bytes();
}

bool View::is_dense() const {
  std::vector<size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return strides[a] < strides[b]; });
  int64_t expected = 1;
  for (const size_t dim : order) {
    if (sizes[dim] != 1 && strides[dim] != expected) return false;
    expected *= sizes[dim];
  }
  return true;
}

bool View::is_arranged_like(const View& other) const {
  if (dtype != other.dtype || sizes != other.sizes) return false;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] != 1 && strides[i] != other.strides[i]) return false;
  }
  return is_conj == other.is_conj && is_neg == other.is_neg;
}

bool View::is_same(const View& other) const {
  return buffer == other.buffer && offset == other.offset && is_arranged_like(other);
}

bool View::overlaps(const View& other) const {
  return buffer == other.buffer && first_byte() < other.end_byte() &&
         other.first_byte() < end_byte();
}

bool View::describes(const at::Tensor& tensor) const {
  return tensor.scalar_type() == dtype && tensor.sizes().equals(sizes) &&
         tensor.strides().equals(strides);
}

at::Tensor View::on(c10::Storage storage) const {
  const c10::DispatchKeySet keys(c10::computeDispatchKey(dtype, at::kStrided, storage.device()));
  at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), keys,
                                                               c10::scalarTypeToTypeMeta(dtype));
  c10::TensorImpl& impl = *tensor.unsafeGetTensorImpl();
  impl.set_sizes_and_strides(at::IntArrayRef(sizes), at::IntArrayRef(strides), offset);
  if (is_conj) impl._set_conj(true);
  if (is_neg) impl._set_neg(true);
  if (is_number) impl.set_wrapped_number(true);
  return tensor;
}

Step Step::writing(const char* name, const std::vector<View>& views) {
  Step step;
  step.op = c10::Dispatcher::singleton().findSchemaOrThrow(name, "");
  for (const c10::Argument& argument : step.op->schema().arguments()) {
    step.arguments.push_back(argument.default_value().value_or(c10::IValue()));
  }
  for (size_t i = 0; i < views.size(); ++i) {
    step.operands.push_back({i, Operand::kWhole, views[i], i > 0, i == 0});
  }
  return step;
}

// libtorch gives its tag to attention without dropout too, and to attention's backward pass.
bool Step::is_random() const {
  if (!op || !op->hasTag(at::Tag::nondeterministic_seeded)) return false;
  const c10::IValue& dropout = Call{op->schema(), arguments}["dropout_p"];
  return !is_among("*_backward", op->schema()) && !(dropout.isDouble() && dropout.toDouble() == 0);
}

std::vector<BufferId> Step::written() const {
  std::vector<BufferId> found;
  if (kind == kOwedZeros) return found;
  for (const Operand& operand : operands) {
    if (operand.is_written) found.push_back(operand.view.buffer);
  }
  for (const Operand& result : results) found.push_back(result.view.buffer);
  return found;
}

bool Tape::acts(const Step& step) const {
  const std::vector<BufferId> written = step.written();
  return step.kind == Step::kHostActs || step.kind == Step::kSetGradient || step.is_random() ||
         std::any_of(written.begin(), written.end(),
                     [&](BufferId id) { return buffers[id].origin == Origin::kInput; });
}

}  // namespace lantern::compile
