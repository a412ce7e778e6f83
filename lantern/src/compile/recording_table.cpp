#include "compile/recording_table.h"

#include <ATen/core/LegacyTypeDispatch.h>
#include <torch/csrc/autograd/functions/accumulate_grad.h>

#include "autograd/autograd.h"
#include "base/guarded.h"
#include "base/recording.h"
#include "checks/known_ranges.h"
#include "compile/branching_derivatives.h"
#include "compile/derivative.h"
#include "compile/operators.h"
#include "compile/recorder.h"
#include "runtime/process.h"
#include "tensor/index.h"
#include "tensor/operator.h"
#include "tensor/tensor.h"

namespace lantern::compile {
namespace {

lantern_api ordinary;
lantern_api table;

Recorder& recorder() { return *Recorder::current(); }

void require_known(lantern_tensor handle) {
  const at::Tensor tensor = optional_tensor_of(handle);
  if (tensor.defined()) recorder().known_view(tensor);
}

void require_known(const lantern_value& value) {
  if (value.kind == LANTERN_KIND_TENSOR) require_known(value.as.tensor);
  if (value.kind != LANTERN_KIND_LIST) return;
  for (size_t i = 0; i < value.as.list.size; ++i) require_known(value.as.list.items[i]);
}

void require_known(lantern_tensors tensors) {
  for (size_t i = 0; i < tensors.size; ++i) require_known(tensors.items[i]);
}

void require_known(const lantern_index* indices, size_t count) {
  for (const lantern_index& index : c10::ArrayRef(indices, count)) {
    if (index.kind == LANTERN_INDEX_TENSOR) require_known(index.tensor);
  }
}

void recorded_operator_call(const lantern_operator* op, const lantern_value* arguments,
                            size_t count, lantern_value* results) {
  if (!op) return operator_call(op, arguments, count, results);
  for (size_t i = 0; i < count; ++i) require_known(arguments[i]);
  const auto handle = c10::Dispatcher::singleton().findSchemaOrThrow(op->name, op->overload);
  const c10::FunctionSchema& schema = handle.schema();
  const auto kind_of = [&](size_t i) { return i < count ? arguments[i].kind : LANTERN_KIND_NONE; };
  const bool has_offset =
      kind_of(schema.argumentIndexWithName("storage_offset").value_or(-1)) == LANTERN_KIND_INT;
  if (const char* obstacle = obstacle_in_composite(schema, has_offset)) recorder().refuse(obstacle);

  const at::Tensor self =
      kind_of(0) == LANTERN_KIND_TENSOR ? optional_tensor_of(arguments[0].as.tensor) : at::Tensor();
  const bool needs_derivative = self.requires_grad() && c10::GradMode::is_enabled();
  std::optional<at::AutoDispatchBelowAutograd> whole;
  if (is_recorded_whole(schema, needs_derivative)) whole.emplace();
  operator_call(op, arguments, count, results);
  recorder().log.add_operator(op, arguments, results);

  if (!recorder().is_active() || op->result_count != 1) return;
  if (only_allocates(schema)) recorder().accept_unfilled(tensor_of(results[0].as.tensor));
  if (needs_derivative && has_branching_derivative(schema, self)) {
    record_derivative_as_one_step(recorder(), self, tensor_of(results[0].as.tensor));
  }
}

void recorded_property(lantern_tensor tensor, int32_t property, lantern_value* value) {
  if (property == LANTERN_PROPERTY_GRAD) {
    require_known(tensor);
    recorder().uses_gradients = true;
  } else if (property == LANTERN_PROPERTY_TEXT || property == LANTERN_PROPERTY_HOST_ADDRESS) {
    recorder().refuse(kReadsValues);
  } else if (property == LANTERN_PROPERTY_STORAGE_OFFSET) {
    recorder().refuse("asks where a tensor lies in its storage");
  } else if (property == LANTERN_PROPERTY_STORAGE_ID && !is_on_gpu(tensor_of(tensor))) {
    // On a GPU, recurrent layers ask whether their weights share a storage, as a replay does too.
    recorder().refuse("asks for the address of a tensor");
  }
  tensor_property(tensor, property, value);
}

void recorded_from_host(const lantern_buffer* source, const int64_t* sizes, size_t rank,
                        int32_t dtype, lantern_device device, lantern_tensor* tensor) {
  const Unrecorded unrecorded;
  tensor_from_host(source, sizes, rank, dtype, device, tensor);
  if (!is_plain(tensor_of(*tensor))) return;
  recorder().add_constant(tensor_of(*tensor));
  recorder().log.add_constant(*tensor);
}

void recorded_to_host(lantern_tensor tensor, const lantern_buffer* target) {
  if (!recorder().is_constant(tensor_of(tensor))) recorder().refuse(kReadsValues);
  const Unrecorded unrecorded;
  tensor_to_host(tensor, target);
}

void recorded_bounds(lantern_tensor tensor, int32_t measure, lantern_bounds* bounds) {
  const at::Tensor self = tensor_of(tensor);
  // What is known on a GPU only ever chooses between two ways to the same result.
  const bool reads = measure || !is_on_gpu(self);
  if (reads && !recorder().is_constant(self)) recorder().refuse(kReadsValues);
  tensor_bounds(tensor, measure, bounds);
}

void recorded_from_one_based(lantern_tensor positions, lantern_tensor* shifted) {
  require_known(positions);
  const Unrecorded unrecorded;
  tensor_from_one_based(positions, shifted);
  if (!recorder().is_active()) return;
  const at::Tensor self = tensor_of(positions);
  Step& step = recorder().add_step(Step::kFromOneBased, {self});
  recorder().add_result(step, tensor_of(*shifted), recorder().is_constant(self));
  recorder().log.add_from_one_based(positions, *shifted);
}

void recorded_index(lantern_tensor tensor, const lantern_index* indices, size_t count,
                    lantern_tensor* result) {
  require_known(tensor);
  require_known(indices, count);
  tensor_index(tensor, indices, count, result);
  recorder().log.add_index(tensor, {indices, count}, *result);
}

void recorded_index_put(lantern_tensor tensor, const lantern_index* indices, size_t count,
                        lantern_tensor value) {
  require_known(tensor);
  require_known(value);
  require_known(indices, count);
  tensor_index_put(tensor, indices, count, value);
  recorder().log.add_index_put(tensor, {indices, count}, value);
}

void recorded_grad_set(lantern_tensor tensor, lantern_tensor grad) {
  require_known(tensor);
  require_known(grad);
  recorder().uses_gradients = true;
  grad_set(tensor, grad);
}

// Always in place, so that a replay finds each gradient where the last one left it.
void recorded_grad_zero(lantern_tensors tensors, int32_t drop) {
  require_known(tensors);
  recorder().uses_gradients = true;
  if (drop || !recorder().is_active()) return grad_zero(tensors, drop);
  drop_frozen_gradients(tensors);
  for (size_t i = 0; i < tensors.size; ++i) {
    const at::Tensor tensor = tensor_of(tensors.items[i]);
    at::Tensor& grad = tensor.mutable_grad();
    if (!grad.defined()) continue;
    if (grad.requires_grad()) grad = grad.detach();
    grad.zero_();
    if (recorder().is_active()) recorder().tape.steps.back().kind = Step::kZeroGradient;
  }
}

void recorded_backward(lantern_tensors roots, lantern_tensors gradients, lantern_tensors inputs,
                       uint32_t flags, lantern_tensor* results) {
  Recorder& recording = recorder();
  for (const lantern_tensors tensors : {roots, gradients, inputs}) require_known(tensors);
  if (recording.rehearsal && !results) recording.refuse(kBackwardActs);
  recording.runs_backward = true;
  recording.uses_gradients = recording.uses_gradients || !results;
  for (size_t i = 0; i < roots.size; ++i) {
    torch::autograd::Edge root = torch::autograd::impl::gradient_edge(tensor_of(roots.items[i]));
    for (const torch::autograd::Edge* edge : edges_to_older({&root}, recording.first_node)) {
      const auto* leaf = dynamic_cast<torch::autograd::AccumulateGrad*>(edge->function.get());
      if (!leaf) {
        recording.refuse("runs a backward pass through a tensor that was computed before the call");
      } else if (recording.input_number(leaf->variable) && has_hooks(leaf->variable)) {
        recording.refuse("runs a backward pass to a tensor that has a hook or is replicated");
      }
    }
  }
  backward(roots, gradients, inputs, flags, results);
}

void recorded_hook_add(lantern_tensor tensor, lantern_callback hook, int64_t* id) {
  recorder().adds_hooks = true;
  if (recorder().input_number(optional_tensor_of(tensor))) {
    recorder().refuse("adds a hook to an older tensor");
  }
  hook_add(tensor, hook, id);
}

void recorded_function(const lantern_function_record* record, lantern_callback backward,
                       lantern_tensor* results) {
  recorder().log.is_whole = false;
  function_record(record, backward, results);
}

void recorded_setting_set(int32_t setting, int64_t value) {
  // Of the settings that kernels see, a step keeps only the gradient mode.
  const bool keeps_dtype = setting == LANTERN_SETTING_DEFAULT_DTYPE &&
                           value == static_cast<int64_t>(c10::get_default_dtype_as_scalartype());
  if (setting != LANTERN_SETTING_GRAD_MODE && !keeps_dtype) recorder().refuse("changes a setting");
  setting_set(setting, value);
}

template <auto Slot, auto Recorded, typename... Arguments>
lantern_status recording(Arguments... arguments) noexcept {
  if (!Recorder::current() || !recorder().is_active()) return (ordinary.*Slot)(arguments...);
  lantern_status status = Guarded<Recorded>::call(arguments...);
  if (status) recorder().refuse(kMeetsError);
  return status;
}

constexpr char kGenerators[] = "seeds, makes or reads a generator of random numbers";
constexpr char kDevices[] = "gives a command to a GPU";
constexpr char kHooks[] = "removes a hook";
constexpr char kOptimizers[] = "steps an optimizer from compiled code";

template <auto Slot, const char* Reason, typename... Arguments>
lantern_status refusing(Arguments... arguments) noexcept {
  if (Recorder::current() && recorder().is_active()) recorder().refuse(Reason);
  return (ordinary.*Slot)(arguments...);
}

}  // namespace

const lantern_api& recording_table() { return table; }

void make_recording_table(const lantern_api& shared) {
  using Api = lantern_api;
  table = ordinary = shared;
  table.operator_call = recording<&Api::operator_call, recorded_operator_call>;
  table.tensor_property = recording<&Api::tensor_property, recorded_property>;
  table.tensor_from_host = recording<&Api::tensor_from_host, recorded_from_host>;
  table.tensor_to_host = recording<&Api::tensor_to_host, recorded_to_host>;
  table.tensor_bounds = recording<&Api::tensor_bounds, recorded_bounds>;
  table.tensor_from_one_based = recording<&Api::tensor_from_one_based, recorded_from_one_based>;
  table.tensor_index = recording<&Api::tensor_index, recorded_index>;
  table.tensor_index_put = recording<&Api::tensor_index_put, recorded_index_put>;
  table.grad_set = recording<&Api::grad_set, recorded_grad_set>;
  table.grad_zero = recording<&Api::grad_zero, recorded_grad_zero>;
  table.backward = recording<&Api::backward, recorded_backward>;
  table.hook_add = recording<&Api::hook_add, recorded_hook_add>;
  table.function_record = recording<&Api::function_record, recorded_function>;
  table.setting_set = recording<&Api::setting_set, recorded_setting_set>;

  table.hook_remove = refusing<&Api::hook_remove, kHooks>;
  table.optimizer_step = refusing<&Api::optimizer_step, kOptimizers>;
  table.optimizer_step_unless = refusing<&Api::optimizer_step_unless, kOptimizers>;
  table.seed_all = refusing<&Api::seed_all, kGenerators>;
  table.generator_new = refusing<&Api::generator_new, kGenerators>;
  table.generator_seed_get = refusing<&Api::generator_seed_get, kGenerators>;
  table.generator_seed_set = refusing<&Api::generator_seed_set, kGenerators>;
  table.generator_state_get = refusing<&Api::generator_state_get, kGenerators>;
  table.generator_state_set = refusing<&Api::generator_state_set, kGenerators>;
  table.device_command = refusing<&Api::device_command, kDevices>;
}

}  // namespace lantern::compile
