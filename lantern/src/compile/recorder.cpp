#include "compile/recorder.h"

#include <ATen/SequenceNumber.h>
#include <torch/csrc/autograd/variable.h>

#include <algorithm>

#include "base/recording.h"
#include "checks/preconditions.h"
#include "compile/operators.h"
#include "runtime/autocast.h"
#include "tensor/tensor.h"

namespace lantern::compile {
namespace {

using c10::IValue;

constexpr const char* kNotPlain = "uses a tensor that is sparse, named or otherwise not plain";

// Something has filled it that is no operator, and so would be missing from a replay.
constexpr const char* kUnfilled = "uses a tensor to which no operator has written";

// Larger constants are computed at each call rather than kept.
constexpr size_t kLargestFolded = size_t{1} << 20;

Recorder* running = nullptr;

void on_operator(const c10::OperatorHandle& op, c10::DispatchKeySet keys,
                 torch::jit::Stack* stack) {
  // What a kernel calls in turn belongs to its own step.
  const Unrecorded unrecorded;
  const c10::DispatchKeySet below(c10::DispatchKeySet::FULL_AFTER, kRecordingKey);
  if (running && running->is_active()) return running->observe(op, keys & below, *stack);
  if (running) running->end_refused_rehearsal();
  op.redispatchBoxed(keys & below, stack);
}

// The key has a fallback already, so each operator gets a kernel of its own. Libraries that are
// loaded later add operators.
void intercept_operators() {
  static auto* const registered =
      new std::unordered_map<c10::OperatorName, c10::RegistrationHandleRAII>;
  auto& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    if (registered->count(name) > 0) continue;
    registered->emplace(
        name, dispatcher.registerImpl(name, kRecordingKey,
                                      c10::KernelFunction::makeFromBoxedFunction<on_operator>(),
                                      std::nullopt, nullptr, "lantern"));
  }
}

// Calls `visit(tensor, position, item)` for each defined tensor.
template <typename Visit>
void for_each_tensor(c10::ArrayRef<IValue> values, Visit visit) {
  const auto is_tensor = [](const IValue& x) { return x.isTensor() && x.toTensor().defined(); };
  for (size_t position = 0; position < values.size(); ++position) {
    const IValue& value = values[position];
    if (is_tensor(value)) visit(value.toTensor(), position, Operand::kWhole);
    for (size_t item = 0; value.isList() && item < value.toListRef().size(); ++item) {
      const IValue& each = value.toListRef()[item];
      if (is_tensor(each)) visit(each.toTensor(), position, item);
    }
  }
}

std::vector<IValue> without_tensors(const std::vector<IValue>& given) {
  std::vector<IValue> blank = given;
  for (IValue& value : blank) {
    if (value.isList()) value = value.toList().copy();
  }
  for_each_tensor(given, [&](const at::Tensor& /*tensor*/, size_t position, size_t item) {
    if (item == Operand::kWhole) {
      blank[position] = IValue();
    } else {
      blank[position].toList().set(item, at::Tensor());
    }
  });
  return blank;
}

c10::Storage copy_of(const c10::Storage& storage) {
  const Unrecorded unrecorded;
  return View::of_bytes(0, storage.nbytes()).on(storage).clone().storage();
}

// An operator that autocast passes over may call others that it does not.
std::optional<Step::Autocast> autocast_below() {
  for (const int32_t device : {LANTERN_CPU, LANTERN_CUDA}) {
    lantern_autocast state;
    autocast_get(device, &state);
    if (state.enabled) return Step::Autocast{device_type_of(device), dtype_of(state.dtype)};
  }
  return std::nullopt;
}

}  // namespace

bool is_plain(const at::Tensor& tensor) {
  return tensor.defined() && (tensor.is_cpu() || tensor.is_cuda()) && !tensor.is_nested() &&
         tensor.layout() == at::kStrided && tensor.has_storage() && !tensor.is_quantized() &&
         !tensor._is_zerotensor() && !tensor.is_inference() && !has_names(lend(tensor));
}

bool has_hooks(const at::Tensor& leaf) {
  const auto* meta = torch::autograd::impl::get_autograd_meta(leaf);
  if (!meta) return false;
  const HostHooks* ours = HostHooks::among(meta->hooks_);
  return (ours && !ours->by_id.empty()) || meta->post_acc_grad_hooks_ != nullptr;
}

Standing standing_of(const at::Tensor& tensor) {
  const auto* meta = torch::autograd::impl::get_autograd_meta(tensor);
  if (!meta) return Standing::kStops;
  if (tensor.grad_fn()) return meta->retains_grad_ ? Standing::kRetains : Standing::kPassesOn;
  // A view that was made with gradients off requires one only in name.
  return meta->requires_grad_ ? Standing::kAccumulates : Standing::kStops;
}

Recorder* Recorder::current() { return running; }

Recorder::Recorder(const std::vector<at::Tensor>& given) : given_count(given.size()) {
  if (running) fail(LANTERN_ERROR_RUNTIME, "a recording is already running");
  intercept_operators();
  // A copy that autocast made earlier would look like a constant.
  forget_autocast_copies();
  std::vector<at::Tensor> all = given;
  for (const at::Tensor& tensor : given) {
    log.add_input(tensor);
    gradients_.push_back(tensor.defined() ? gradient_of(tensor) : at::Tensor());
  }
  all.insert(all.end(), gradients_.begin(), gradients_.end());
  for (const at::Tensor& tensor : all) {
    if (tensor.defined()) input_numbers_.try_emplace(tensor.unsafeGetTensorImpl(), inputs.size());
    Input& input = inputs.emplace_back(Input{tensor, std::nullopt, false, {}, nullptr, 0});
    if (!is_plain(tensor)) continue;
    input = {tensor,           add_input(tensor), tensor.requires_grad(), standing_of(tensor),
             tensor.grad_fn(), tensor._version()};
  }
  input_buffer_count = tape.buffers.size();
  first_node = at::sequence_number::peek();
  running = this;
  check_observer = this;
  c10::impl::tls_set_dispatch_key_included(kRecordingKey, true);
}

Recorder::~Recorder() {
  c10::impl::tls_set_dispatch_key_included(kRecordingKey, false);
  check_observer = nullptr;
  running = nullptr;
}

void Recorder::refuse(const std::string& reason) {
  if (refusal.empty()) refusal = reason;
}

// What follows would go unwatched.
void Recorder::end_refused_rehearsal() const {
  TORCH_CHECK(!rehearsal || refusal.empty(), "The function ", refusal, ".");
}

Recorder::Known* Recorder::find(const at::Tensor& tensor) {
  const auto found = known_.find(tensor.storage().unsafeGetStorageImpl());
  return found == known_.end() ? nullptr : &found->second;
}

Recorder::Known& Recorder::add_buffer(const at::Tensor& tensor, Origin origin) {
  const c10::Storage& storage = tensor.storage();
  tape.buffers.push_back({origin, tensor.device(), storage.nbytes(), {}});
  is_adopted_.resize(tape.buffers.size(), true);
  const Known known{storage.getWeakStorageImpl(), tape.buffers.size() - 1, true, false};
  return known_.emplace(storage.unsafeGetStorageImpl(), known).first->second;
}

View Recorder::add_input(const at::Tensor& tensor) {
  const Known* known = find(tensor);
  return View::of(tensor, (known ? *known : add_buffer(tensor, Origin::kInput)).buffer);
}

void Recorder::accept_unfilled(const at::Tensor& tensor) {
  Known* known = is_plain(tensor) ? find(tensor) : nullptr;
  if (known && !known->is_filled) known->is_filled = known->is_constant = true;
}

// Each call gets a copy that it may change. Unless it does, a pass takes the copying away.
void Recorder::add_constant(const at::Tensor& tensor) {
  const size_t bytes = tensor.storage().nbytes();
  tape.buffers.push_back({Origin::kConstant, tensor.device(), bytes, copy_of(tensor.storage())});
  const BufferId source = tape.buffers.size() - 1;
  Known& copy = add_buffer(tensor, Origin::kComputed);
  copy.is_constant = true;
  tape.buffers[copy.buffer].value = tape.buffers[source].value;
  tape.steps.push_back(Step::writing(
      "aten::copy_", {View::of_bytes(copy.buffer, bytes), View::of_bytes(source, bytes)}));
}

std::optional<View> Recorder::find_view(const at::Tensor& tensor) const {
  if (!is_plain(tensor)) return std::nullopt;
  const auto found = known_.find(tensor.storage().unsafeGetStorageImpl());
  if (found == known_.end()) return std::nullopt;
  return View::of(tensor, found->second.buffer);
}

std::optional<View> Recorder::known_view(const at::Tensor& tensor) {
  if (!is_known(tensor)) return std::nullopt;
  if (!find(tensor)->is_filled && tensor.numel() > 0) refuse(kUnfilled);
  return find_view(tensor);
}

bool Recorder::is_known(const at::Tensor& tensor) {
  if (is_plain(tensor) && find(tensor)) return true;
  refuse(is_plain(tensor) ? "uses a tensor that none of its arguments and variables holds"
                          : kNotPlain);
  return false;
}

bool Recorder::is_constant(const at::Tensor& tensor) const {
  if (!is_plain(tensor)) return false;
  const auto found = known_.find(tensor.storage().unsafeGetStorageImpl());
  return found != known_.end() && found->second.is_constant;
}

std::optional<size_t> Recorder::input_number(const at::Tensor& tensor) const {
  const auto found = input_numbers_.find(tensor.unsafeGetTensorImpl());
  return found == input_numbers_.end() ? std::nullopt : std::optional(found->second);
}

// libtorch makes tensors of single numbers without its dispatcher.
bool Recorder::meet(const at::Tensor& tensor) {
  if (is_plain(tensor) && !find(tensor) && tensor.is_cpu() && tensor.dim() == 0) {
    add_constant(tensor);
  }
  return is_known(tensor);
}

void Recorder::follow_growth(const at::Tensor& tensor) {
  const Known* known = is_known(tensor) ? find(tensor) : nullptr;
  if (!known || tensor.storage().nbytes() <= tape.buffers[known->buffer].bytes) return;
  Buffer& buffer = tape.buffers[known->buffer];
  if (is_adopted_[known->buffer]) refuse("resizes a tensor in place");
  buffer.bytes = tensor.storage().nbytes();
  buffer.value = {};
}

bool Recorder::has_effect(const Step& step, const Call& call) {
  bool found = step.is_random();
  for_each_tensor(call.stack, [&](const at::Tensor& tensor, size_t position, size_t /*item*/) {
    const bool is_written = writes_argument(call, position) && !only_reshapes(step.op.value());
    found = found || (is_written && find(tensor)->buffer < rehearsal);
  });
  return found;
}

void Recorder::observe(const c10::OperatorHandle& op, c10::DispatchKeySet keys,
                       torch::jit::Stack& stack) {
  const c10::FunctionSchema& schema = op.schema();
  torch::jit::Stack given = torch::jit::last(stack, schema.arguments().size()).vec();
  // cuDNN's recurrent layers are given it once any has used dropout. Those that use it are refused.
  if (const auto state = schema.argumentIndexWithName("dropout_state")) given[*state] = IValue();
  const Call call{schema, given};
  for_each_tensor(
      given, [&](const at::Tensor& tensor, size_t /*position*/, size_t /*item*/) { meet(tensor); });
  const auto is_fixed = [&](const at::Tensor& tensor) { return is_constant(tensor); };
  if (const char* obstacle = obstacle_in_kernel(op, call, is_fixed)) refuse(obstacle);

  Step step;
  step.op = op;
  step.arguments = without_tensors(given);
  step.grad_mode = c10::GradMode::is_enabled();
  step.autocast = autocast_below();
  if (rehearsal && is_active() && has_effect(step, call)) refuse(kBackwardActs);
  end_refused_rehearsal();
  try {
    op.redispatchBoxed(keys, &stack);
  } catch (...) {
    refuse(kMeetsError);
    throw;
  }
  if (is_active()) {
    add_operator(op, call, torch::jit::last(stack, schema.returns().size()), std::move(step));
  }
}

// Views are taken after the call, which may have resized what it wrote to.
void Recorder::add_operator(const c10::OperatorHandle& op, const Call& call,
                            c10::ArrayRef<IValue> returned, Step step) {
  bool is_fixed = !step.is_random();
  bool reads_unfilled = false;
  std::vector<Known*> written;
  for_each_tensor(call.stack, [&](const at::Tensor& tensor, size_t position, size_t item) {
    follow_growth(tensor);
    if (!is_active()) return;
    Known& known = *find(tensor);
    const Operand operand{position,
                          item,
                          View::of(tensor, known.buffer),
                          reads_argument(call.schema, position),
                          writes_argument(call, position),
                          tensor.requires_grad()};
    if (operand.is_written) written.push_back(&known);
    // A write may leave a part as it was.
    const bool matters = operand.is_read || (operand.is_written && known.is_filled);
    is_fixed = is_fixed && (!matters || known.is_constant);
    reads_unfilled |=
        operand.is_read && !operand.is_written && !known.is_filled && tensor.numel() > 0;
    step.operands.push_back(operand);
  });
  if (!is_active() || only_reshapes(op)) return;

  const BufferId first_new = tape.buffers.size();
  for_each_tensor(returned, [&](const at::Tensor& tensor, size_t position, size_t item) {
    if (!is_plain(tensor)) return refuse(kNotPlain);
    Known* known = find(tensor);
    if (!known) written.push_back(known = &add_buffer(tensor, Origin::kComputed));
    if (known->buffer < first_new) return;
    step.results.push_back({position, item, View::of(tensor, known->buffer), false, true});
    if (only_allocates(call.schema)) {
      known->is_filled = is_adopted_[known->buffer] = false;
    } else if (is_fixed && tensor.storage().nbytes() <= kLargestFolded) {
      tape.buffers[known->buffer].value = copy_of(tensor.storage());
    }
  });
  const bool is_view_or_query = written.empty() && !returned.empty();
  if (is_view_or_query || only_allocates(call.schema)) return;
  if (reads_unfilled) return refuse(kUnfilled);
  for (Known* known : written) {
    known->is_filled = true;
    known->is_constant = is_fixed;
  }
  tape.steps.push_back(std::move(step));
}

Step& Recorder::add_step(Step::Kind kind, const std::vector<at::Tensor>& operands) {
  Step step;
  step.kind = kind;
  for (const at::Tensor& tensor : operands) {
    const std::optional<View> view = known_view(tensor);
    if (!view) continue;
    step.operands.push_back({step.operands.size(), Operand::kWhole, *view});
    // The host may change what it gets.
    if (kind == Step::kHostActs || kind == Step::kSetGradient) find(tensor)->is_constant = false;
  }
  if (rehearsal && step.is_host()) refuse(kBackwardActs);
  return tape.steps.emplace_back(std::move(step));
}

void Recorder::add_result(Step& step, const at::Tensor& result, bool is_fixed) {
  Known& known = add_buffer(result, Origin::kComputed);
  known.is_constant = is_fixed;
  if (is_fixed) tape.buffers[known.buffer].value = copy_of(result.storage());
  step.results.push_back({0, Operand::kWhole, View::of(result, known.buffer), false, true});
}

void Recorder::saw_preconditions(const std::vector<Precondition>& preconditions, const Call& call) {
  if (!is_active()) return;
  Step step;
  step.kind = Step::kPreconditions;
  step.checked = &call.schema;
  step.grad_mode = c10::GradMode::is_enabled();
  for_each_tensor(call.stack, [&](const at::Tensor& tensor, size_t position, size_t item) {
    if (!meet(tensor)) return;
    Operand operand{position, item, View::of(tensor, find(tensor)->buffer), false};
    operand.requires_grad = tensor.requires_grad();
    for (const Precondition each : preconditions) {
      if (!reads_values(each, tensor.scalar_type())) continue;
      operand.is_read = true;
      const bool is_listed =
          std::count(step.preconditions.begin(), step.preconditions.end(), each) > 0;
      if (!is_listed && !is_constant(tensor)) step.preconditions.push_back(each);
    }
    step.operands.push_back(operand);
  });
  if (!is_active() || step.preconditions.empty()) return;
  step.arguments = without_tensors(call.stack);
  tape.steps.push_back(std::move(step));
}

void Recorder::saw_bounds(const at::Tensor& tensor, int64_t lowest, int64_t highest) {
  if (!is_active() || is_constant(tensor)) return;
  Step& step = add_step(Step::kBounds, {tensor});
  step.lowest = lowest;
  step.highest = highest;
}

void Recorder::note_new_gradients() {
  for (size_t i = 0; i < given_count && is_active(); ++i) {
    if (!inputs[i].tensor.defined() || input_number(inputs[i].tensor) != i) continue;
    const at::Tensor gradient = gradient_of(inputs[i].tensor);
    if (gradient.is_same(gradients_[i])) continue;
    gradients_[i] = gradient;
    Step& step = add_step(Step::kSetGradient,
                          gradient.defined() ? std::vector{gradient} : std::vector<at::Tensor>());
    step.number = i;
    for (const Operand& operand : step.operands) {
      Buffer& buffer = tape.buffers[operand.view.buffer];
      buffer.escapes = true;
      if (buffer.origin == Origin::kInput) refuse("makes an older tensor the gradient of another");
      if (gradient.requires_grad()) refuse("leaves a gradient that has a history");
    }
  }
}

}  // namespace lantern::compile
