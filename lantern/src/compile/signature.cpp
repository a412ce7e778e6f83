#include "compile/signature.h"

#include <algorithm>
#include <unordered_map>

#include "checks/known_ranges.h"
#include "runtime/autocast.h"

namespace lantern::compile {
namespace {

int64_t first_byte_of(const at::Tensor& tensor) {
  return tensor.numel() > 0 ? tensor.storage_offset() * static_cast<int64_t>(tensor.itemsize()) : 0;
}

struct Span {
  int64_t begin = INT64_MAX;
  int64_t end = 0;
  int64_t alignment = 1;
  bool is_written = false;
};

// Gives the bytes of its storage that each input's buffer now stands for.
std::vector<Span> trim_input_buffers(Recorder& recorder) {
  Tape& tape = recorder.tape;
  std::vector<Span> spans(tape.buffers.size());
  std::vector<View*> views;
  for (Step& step : tape.steps) {
    for (Operand& operand : step.operands) {
      View& view = operand.view;
      if (tape.buffers[view.buffer].origin != Origin::kInput || view.count() == 0) continue;
      Span& span = spans[view.buffer];
      span = {std::min(span.begin, view.first_byte()), std::max(span.end, view.end_byte()),
              std::max(span.alignment, view.item_bytes()), span.is_written || operand.is_written};
      views.push_back(&view);
    }
  }
  for (const View* view : views) {
    Span& span = spans[view->buffer];
    span.begin -= span.begin % span.alignment;
    if (view->buffer >= recorder.input_buffer_count) span.begin = 0;
  }
  for (View* view : views) view->offset -= spans[view->buffer].begin / view->item_bytes();
  for (BufferId id = 0; id < recorder.input_buffer_count; ++id) {
    spans[id].begin = std::min(spans[id].begin, spans[id].end);
    tape.buffers[id].bytes = spans[id].end - spans[id].begin;
  }
  return spans;
}

bool is_unchanged(const Recorder::Input& input, const Recorder& recorder) {
  const at::Tensor& tensor = input.tensor;
  if (!input.view) return true;
  const std::optional<View> now = recorder.find_view(tensor);
  return now && now->is_same(*input.view) && input.view->describes(tensor) &&
         tensor.grad_fn() == input.history &&
         (!input.history || standing_of(tensor) == input.standing);
}

}  // namespace

Signature::Signature(Recorder& recorder)
    : owners_(recorder.input_buffer_count, SIZE_MAX),
      given_count_(recorder.given_count),
      forbids_hooks_(recorder.runs_backward) {
  for (const Buffer& buffer : recorder.tape.buffers) uses_gpu_ |= buffer.device.is_cuda();
  modes_ = current_modes(uses_gpu_);
  if (current_modes(false) != recorder.modes) recorder.refuse("leaves a mode changed");

  const std::vector<Span> spans = trim_input_buffers(recorder);
  const size_t count = recorder.uses_gradients ? recorder.inputs.size() : given_count_;
  for (size_t i = 0; i < count; ++i) {
    const Recorder::Input& input = recorder.inputs[i];
    const at::Tensor& tensor = input.tensor;
    Expected& expected = expected_.emplace_back();
    expected.same_as = expected.owner = i;
    if (!tensor.defined()) continue;
    if (!is_unchanged(input, recorder)) {
      recorder.refuse("changes the shape, the storage or the history of an older tensor");
    }
    if (i >= given_count_ && input.requires_grad)
      recorder.refuse("meets a gradient with a history");
    expected.keys = tensor.key_set();
    expected.device = tensor.device();
    expected.view.dtype = tensor.scalar_type();
    if (!tensor.is_nested()) expected.view.sizes = tensor.sizes();
    expected.same_as = recorder.input_number(tensor).value();
    if (!input.view) continue;
    const BufferId buffer = input.view->buffer;
    expected.view = *input.view;
    expected.is_plain = true;
    expected.requires_grad = input.requires_grad;
    expected.standing = input.standing;
    expected.owner = owners_[buffer] = std::min(owners_[buffer], i);
    expected.distance = input.view->first_byte() - spans[buffer].begin;
    expected.alignment = spans[buffer].alignment;
    expected.is_written = spans[buffer].is_written;
    expected.is_versioned = expected.is_written && tensor._version() != input.version;
    expected.flips_requires_grad = tensor.requires_grad() != input.requires_grad;
  }
  for (BufferId id = 0; id < owners_.size(); ++id) {
    bytes_.push_back(static_cast<int64_t>(recorder.tape.buffers[id].bytes));
  }
}

bool Signature::is_like(const at::Tensor& tensor, const Expected& expected) const {
  if (!tensor.defined() || expected.keys.empty()) return !tensor.defined() && expected.keys.empty();
  if (tensor.key_set() != expected.keys || tensor.device() != expected.device) return false;
  if (!expected.is_plain) {
    return tensor.scalar_type() == expected.view.dtype &&
           (tensor.is_nested() || tensor.sizes().equals(expected.view.sizes));
  }
  if (!expected.view.describes(tensor) || tensor.requires_grad() != expected.requires_grad ||
      tensor.unsafeGetTensorImpl()->is_wrapped_number() != expected.view.is_number) {
    return false;
  }
  if (!expected.requires_grad) return true;
  return standing_of(tensor) == expected.standing && !(forbids_hooks_ && has_hooks(tensor));
}

bool Signature::fits(std::vector<at::Tensor>& inputs) const {
  if (inputs.size() != given_count_) return false;
  for (size_t i = 0; i < given_count_; ++i) {
    if (!is_like(inputs[i], expected_[i])) return false;
  }
  if (current_modes(uses_gpu_) != modes_) return false;
  for (size_t i = given_count_; i < expected_.size(); ++i) {
    const at::Tensor& of = inputs[i - given_count_];
    at::Tensor gradient = of.defined() ? gradient_of(of) : at::Tensor();
    if (!is_like(inputs.emplace_back(std::move(gradient)), expected_[i])) return false;
  }

  c10::SmallVector<const void*, 64> distinct;  // storages, and the tensors that share one
  for (size_t i = 0; i < expected_.size(); ++i) {
    const Expected& expected = expected_[i];
    const at::Tensor& tensor = inputs[i];
    if (!tensor.is_same(inputs[expected.same_as])) return false;
    if (!expected.is_plain) continue;
    const int64_t start = first_byte_of(tensor) - expected.distance;
    if (expected.owner == i) {
      const int64_t bytes = bytes_[expected.view.buffer];
      const auto room = static_cast<int64_t>(tensor.storage().nbytes());
      const bool is_aligned = (start & (expected.alignment - 1)) == 0;
      if (bytes > 0 && (start < 0 || start + bytes > room || !is_aligned)) return false;
      distinct.push_back(tensor.storage().unsafeGetStorageImpl());
      continue;
    }
    const at::Tensor& owner = inputs[expected.owner];
    if (!tensor.is_alias_of(owner) ||
        start != first_byte_of(owner) - expected_[expected.owner].distance) {
      return false;
    }
    if (expected.same_as != i) continue;
    if (tensor.is_same(owner)) return false;
    distinct.push_back(tensor.unsafeGetTensorImpl());
  }
  std::sort(distinct.begin(), distinct.end());
  return std::adjacent_find(distinct.begin(), distinct.end()) == distinct.end();
}

size_t Signature::owner_of(BufferId buffer) const { return owners_[buffer]; }

int64_t Signature::start_of(BufferId buffer, const std::vector<at::Tensor>& inputs) const {
  const size_t owner = owners_[buffer];
  return bytes_[buffer] == 0 ? 0 : first_byte_of(inputs[owner]) - expected_[owner].distance;
}

std::vector<size_t> Signature::inputs_on(BufferId buffer) const {
  std::vector<size_t> found;
  for (size_t i = 0; i < expected_.size(); ++i) {
    if (expected_[i].is_plain && expected_[i].view.buffer == buffer) found.push_back(i);
  }
  return found;
}

void Signature::place(const std::vector<at::Tensor>& inputs, Plan& plan) const {
  for (BufferId id = 0; id < owners_.size(); ++id) {
    if (bytes_[id] == 0) continue;
    const at::Tensor& owner = inputs[owners_[id]];
    auto* data = static_cast<char*>(owner.storage().mutable_data());
    plan.place(id, owner.storage(), data + start_of(id, inputs));
    plan.place_range(id, owner);
  }
}

void Signature::note_changes(const std::vector<at::Tensor>& inputs) const {
  bool has_written = false;
  for (size_t i = 0; i < expected_.size(); ++i) {
    const Expected& expected = expected_[i];
    if (expected.flips_requires_grad) inputs[i].set_requires_grad(!expected.requires_grad);
    if (expected.is_versioned) inputs[i].unsafeGetTensorImpl()->bump_version();
    if (expected.is_written) forget_range(inputs[i]);
    has_written = has_written || expected.is_written;
  }
  if (has_written) forget_autocast_copies();
}

}  // namespace lantern::compile
