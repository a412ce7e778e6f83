#include "script/tracing_table.h"

#include <ATen/ops/scalar_tensor.h>
#include <torch/csrc/jit/frontend/function_schema_parser.h>

#include <algorithm>
#include <limits>

#include "autograd/autograd.h"
#include "base/guarded.h"
#include "base/handles.h"
#include "base/value.h"
#include "script/reads.h"
#include "tensor/index.h"
#include "tensor/operator.h"
#include "tensor/tensor.h"

namespace lantern::script {
namespace {

namespace jit = torch::jit;
using c10::IValue;
using jit::Node;
using jit::Value;

bool is_number(int32_t kind) { return kind >= LANTERN_KIND_BOOL && kind <= LANTERN_KIND_COMPLEX; }

// The numbers that the host has announced for one call. Those that find no place are frozen.
class FollowedNumbers {
 public:
  FollowedNumbers() : waiting_(std::exchange(trace().followed, {})) {}
  FollowedNumbers(const FollowedNumbers&) = delete;
  FollowedNumbers& operator=(const FollowedNumbers&) = delete;
  ~FollowedNumbers() {
    for (const Followed& followed : waiting_) trace().numbers.freeze(followed.number);
  }

  bool awaits(size_t slot) const {
    return std::any_of(waiting_.begin(), waiting_.end(),
                       [&](const Followed& each) { return each.slot == slot; });
  }

  // Null if `given` is a constant.
  Value* take(size_t slot, size_t item, const IValue& given) {
    const auto found = std::find_if(waiting_.begin(), waiting_.end(), [&](const Followed& each) {
      return each.slot == slot && each.item == item;
    });
    if (found == waiting_.end()) return nullptr;
    const Followed followed = *found;
    waiting_.erase(found);
    return trace().numbers.as_argument(followed.number, given, followed.is_position);
  }

  // Puts a number in place of the constant that libtorch has recorded as an input of `node`.
  void replace_input(Node* node, size_t input, size_t slot, size_t item) {
    const std::optional<IValue> given = jit::toIValue(node->input(input));
    const jit::WithInsertPoint before(node);
    if (Value* value = given ? take(slot, item, *given) : nullptr) node->replaceInput(input, value);
  }

 private:
  std::vector<Followed> waiting_;
};

// A saved graph cannot hold a weak number, so it makes a tensor of the result's dtype at each call.
at::Tensor weak_number(const IValue& number, Value* followed, const at::Tensor& peer) {
  at::Tensor tensor;
  {
    const Untraced untraced;
    tensor = at::scalar_tensor(number.toScalar(), at::TensorOptions(number.toScalar().type()));
    tensor.unsafeGetTensorImpl()->set_wrapped_number(true);
  }
  Value* scalar =
      followed ? followed : value_for(number.isBool() ? number.toScalar().toLong() : number);
  Value* dtype = peer.defined() && !number.isBool()
                     ? graph().insert(c10::aten::result_type, {value_for(peer), scalar})
                     : value_for(number.isDouble() ? IValue() : IValue(tensor.scalar_type()));
  trace().state->setValue(tensor,
                          graph().insert(c10::aten::scalar_tensor, {scalar}, {{"dtype", dtype}}));
  return tensor;
}

// For a tensor that the host has made of one number.
void follow_into_tensor(FollowedNumbers& followed, size_t slot, const at::Tensor& tensor) {
  IValue given;
  if (const Untraced untraced; tensor.numel() == 1 && !tensor.is_meta()) given = tensor.item();
  if (Value* number = followed.take(slot, 0, given)) {
    trace().state->setValue(tensor,
                            graph().insert(c10::aten::full_like, {value_for(tensor), number}));
  }
}

// TorchScript takes no bool for a scalar. An int gives the same, unless the result is a bool
// tensor.
void replace_bool_scalars(const lantern_operator& op, Node* node, const lantern_value* results) {
  const bool is_tensor = op.result_count == 1 && results[0].kind == LANTERN_KIND_TENSOR;
  const at::Tensor result = optional_tensor_of(is_tensor ? results[0].as.tensor : nullptr);
  const bool is_bool = result.defined() && result.scalar_type() == at::kBool;
  for (size_t i = 0; i < op.parameter_count; ++i) {
    const std::optional<IValue> flag = jit::toIValue(node->input(i));
    if (op.parameters[i].kind != LANTERN_KIND_SCALAR || !flag || !flag->isBool()) continue;
    std::optional<jit::WithInsertPoint> before(node);
    Value* number = graph().insertConstant(flag->toScalar().toLong());
    node->replaceInput(i, number);
    if (!is_bool) continue;
    if (std::string_view(op.parameters[i].name) == "other") {
      Value* tensor = graph().insert(c10::aten::scalar_tensor, {number}, {{"dtype", at::kBool}});
      node->replaceInput(i, tensor);
    } else if (!(op.parameters[0].flags & LANTERN_PARAMETER_WRITTEN)) {
      before.reset();
      trace().state->setValue(result, graph().insert(c10::aten::ne, {value_for(result), 0}));
    }
  }
}

// These may return their input, which their schemas do not say. A write to the result would then
// seem to reach nothing else, and be dropped.
void show_unchanged_input(std::string_view name, Node* node, const at::Tensor& input,
                          const lantern_value* results) {
  const bool is_dropout = name.find("dropout") != std::string_view::npos && name.back() != '_';
  if ((!is_dropout && name != "aten::type_as") || !c10::GradMode::is_enabled()) return;
  if (!input.is_same(tensor_of(results[0].as.tensor)) || input.numel() == 0) return;
  Value* same = node->input(0);
  trace().state->setValue(
      input, is_dropout ? same : graph().insert(c10::aten::to, {same, node->input(1)}));
}

// Null for the few operators that libtorch records as the ones that they call.
Node* node_of_operator(const lantern_operator& op, const Node* last) {
  for (Node* node = graph().return_node()->prev(); node != last; node = node->prev()) {
    const bool is_alike = node->inputs().size() == op.parameter_count;
    if (is_alike && std::string_view(node->kind().toQualString()) == op.name) return node;
  }
  return nullptr;
}

void freeze_plain_result(const lantern_operator& op, const std::vector<lantern_value>& arguments,
                         const lantern_value& result) {
  const c10::FunctionSchema schema = jit::parseSchema(op.schema);
  std::vector<IValue> stack;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_default = arguments[i].kind == LANTERN_KIND_DEFAULT;
    stack.push_back(
        box(is_default ? op.parameters[i].default_value : arguments[i], op.parameters[i]));
  }
  freeze_result(schema, stack, infer(result));
}

// The host may catch the failure and go on in another way, which holds only for these values.
template <typename Call>
void record_attempt(const std::vector<IValue>& inputs, Call call) {
  try {
    record(call);
  } catch (const c10::NotImplementedError&) {
    throw;
  } catch (const c10::OutOfMemoryError&) {
    throw;
  } catch (...) {
    for (const IValue& input : inputs) freeze_values(input.toTensor());
    throw;
  }
}

void add_tensors(const lantern_value& value, std::vector<IValue>& tensors) {
  if (value.kind == LANTERN_KIND_TENSOR) tensors.emplace_back(optional_tensor_of(value.as.tensor));
  if (value.kind != LANTERN_KIND_LIST) return;
  for (size_t i = 0; i < value.as.list.size; ++i) add_tensors(value.as.list.items[i], tensors);
}

void traced_operator_call(const lantern_operator* op, const lantern_value* given, size_t count,
                          lantern_value* results) {
  FollowedNumbers followed;
  if (!op || count != op->parameter_count) return operator_call(op, given, count, results);
  const std::string_view name = op->name;
  if (name == "aten::set_data") {
    fail(LANTERN_ERROR_NOT_IMPLEMENTED, "A trace cannot record `$set_data()`. Use `$copy_()`.");
  }
  at::Tensor peer;
  std::vector<IValue> inputs;
  for (size_t i = 0; i < count; ++i) {
    add_tensors(given[i], inputs);
    if (given[i].kind != LANTERN_KIND_TENSOR) continue;
    const at::Tensor tensor = optional_tensor_of(given[i].as.tensor);
    if (followed.awaits(i)) follow_into_tensor(followed, i, tensor);
    if (!peer.defined() && std::string_view(op->parameters[i].name) != "condition") peer = tensor;
  }

  std::vector<lantern_value> arguments(given, given + count);
  std::vector<at::Tensor> numbers;
  for (size_t i = 0; i < count; ++i) {
    if (!is_number(given[i].kind) || op->parameters[i].kind != LANTERN_KIND_TENSOR) continue;
    const IValue number = infer(given[i]);
    numbers.push_back(weak_number(number, followed.take(i, 0, number), peer));
    arguments[i].kind = LANTERN_KIND_TENSOR;
    arguments[i].as.tensor = lend(numbers.back());
  }
  const Node* last = graph().return_node()->prev();
  record_attempt(inputs, [&] { operator_call(op, arguments.data(), count, results); });

  if (Node* node = node_of_operator(*op, last)) {
    for (size_t i = 0; i < count; ++i) {
      Node* origin = node->input(i)->node();
      const size_t items = origin->kind() == c10::prim::ListConstruct ? origin->inputs().size() : 0;
      for (size_t item = 0; item < items; ++item) followed.replace_input(origin, item, i, item);
      if (items == 0) followed.replace_input(node, i, i, 0);
    }
    replace_bool_scalars(*op, node, results);
    show_unchanged_input(name, node, peer, results);
  }
  if (op->result_count == 1 && is_number(results[0].kind)) {
    freeze_plain_result(*op, arguments, results[0]);
  }
  // libtorch would let this one become a constant.
  if (name == "aten::data" && varies(peer)) {
    bind(tensor_of(results[0].as.tensor), detached(value_for(peer)));
  }
}

// The values become a constant, of which each call gets a copy that it may change.
void traced_from_host(const lantern_buffer* source, const int64_t* sizes, size_t rank,
                      int32_t dtype, lantern_device device, lantern_tensor* tensor) {
  lantern_tensor constant = nullptr;
  {
    const Untraced untraced;
    tensor_from_host(source, sizes, rank, dtype, device, &constant);
  }
  record([&] { *tensor = hand_over(take_over(constant).clone()); });
}

void traced_to_host(lantern_tensor tensor, const lantern_buffer* target) {
  freeze_values(tensor_of(tensor));
  const Untraced untraced;
  tensor_to_host(tensor, target);
}

void traced_property(lantern_tensor tensor, int32_t property, lantern_value* value) {
  const Untraced untraced;
  tensor_property(tensor, property, value);
}

void traced_from_one_based(lantern_tensor positions, lantern_tensor* shifted) {
  {
    const Untraced untraced;
    lantern_tensor checked = nullptr;
    tensor_from_one_based(positions, &checked);
    take_over(checked);
  }
  record([&] {
    const at::Tensor self = tensor_of(positions);
    at::Tensor result = self.sub(self.gt(0).to(self.scalar_type()));
    // In a later call, a 0 must be out of range, and not the first position.
    if (self.element_size() >= 4) {
      result = result.masked_fill(self.eq(0), std::numeric_limits<int32_t>::max());
    }
    *shifted = hand_over(std::move(result));
  });
}

Node* next_of_kind(Node* node, c10::Symbol kind) {
  do {
    node = node->next();
    if (node == graph().return_node()) fail(LANTERN_ERROR_RUNTIME, "an index was not traced");
  } while (node->kind() != kind);
  return node;
}

// The host would turn round a slice whose start has come to lie after its end.
void freeze_direction(Node* slice) {
  if (jit::toIValue(slice->input(2)) && jit::toIValue(slice->input(3))) return;
  const jit::WithInsertPoint before(slice);
  trace().numbers.freeze(graph().insert(c10::aten::lt, {slice->input(2), slice->input(3)}), true,
                         subject_of_read("direction of the slice", LANTERN_TRACE_SIZES));
}

// Indexing records its positions as constants, even one that is a tensor with no dimensions.
template <typename Call>
void record_indexing(lantern_tensor indexed, c10::ArrayRef<lantern_index> indices, Call call) {
  FollowedNumbers followed;
  Node* node = graph().return_node()->prev();
  record_attempt({tensor_of(indexed)}, call);
  for (size_t i = 0; i < indices.size(); ++i) {
    const lantern_index& index = indices[i];
    if (index.kind == LANTERN_INDEX_ELLIPSIS && i + 1 < indices.size()) {
      freeze_rank(tensor_of(indexed));
    } else if (index.kind == LANTERN_INDEX_POSITION) {
      followed.replace_input(node = next_of_kind(node, c10::aten::select), 2, i, 0);
    } else if (index.kind != LANTERN_INDEX_TENSOR && tensor_of(indexed).layout() != at::kStrided) {
      continue;  // A sparse tensor is sliced by other operators.
    } else if (index.kind == LANTERN_INDEX_SLICE && index.step < 0) {
      const bool is_whole = index.start == -1 && index.stop == 0;
      if (!is_whole) node = next_of_kind(node, c10::aten::narrow);
      if (index.step < -1) node = next_of_kind(node, c10::aten::slice);
    } else if (index.kind == LANTERN_INDEX_SINGLE) {
      followed.replace_input(node = next_of_kind(node, c10::aten::narrow), 2, i, 0);
    } else if (index.kind == LANTERN_INDEX_SLICE) {
      if (index.start == 0 && index.step == 1 && index.stop == INT64_MAX) continue;
      followed.replace_input(node = next_of_kind(node, c10::aten::slice), 2, i, 0);
      followed.replace_input(node, 3, i, 1);
      if ((index.start < 0) == (index.stop < 0) && index.stop < INT32_MAX) freeze_direction(node);
    } else if (index.kind == LANTERN_INDEX_TENSOR) {
      const at::Tensor tensor = tensor_of(index.tensor);
      if (indices.size() > 1 || tensor.dtype() != at::kBool) freeze_rank(tensor);
      if (tensor.dim() > 0 || tensor.dtype() != at::kLong) continue;
      const jit::WithInsertPoint before(node = next_of_kind(node, c10::aten::select));
      node->replaceInput(2, graph().insert(c10::aten::Int, {value_for(tensor)}));
    }
  }
}

void traced_index(lantern_tensor tensor, const lantern_index* indices, size_t count,
                  lantern_tensor* result) {
  record_indexing(tensor, {indices, count}, [&] { tensor_index(tensor, indices, count, result); });
}

void traced_index_put(lantern_tensor tensor, const lantern_index* indices, size_t count,
                      lantern_tensor value) {
  // These decide how the value's dimensions are turned and moved.
  const auto rearranges = [&](const lantern_index& index) {
    return index.kind == LANTERN_INDEX_TENSOR ? count > 1 : index.step < 0;
  };
  if (std::any_of(indices, indices + count, rearranges)) {
    freeze_rank(tensor_of(tensor));
    freeze_rank(tensor_of(value));
  }
  record_indexing(tensor, {indices, count},
                  [&] { tensor_index_put(tensor, indices, count, value); });
}

// Makes an entry tell the host that the trace will lack the gradient which it defines.
template <auto Entry>
struct WithGradientNotice;

template <typename... Arguments, void (*Entry)(Arguments...)>
struct WithGradientNotice<Entry> {
  static void call(Arguments... arguments) {
    record([&] { Entry(arguments...); });
    report(LANTERN_TRACE_GRADIENT);
  }
};

template <typename... Arguments>
void refuse_training(Arguments... /*arguments*/) {
  fail(LANTERN_ERROR_NOT_IMPLEMENTED, "A trace cannot record a backward pass or an optimizer's ",
       "step. Trace the forward pass alone, and train the result.");
}

template <typename... Arguments>
void refuse(lantern_status (*&entry)(Arguments...)) {
  entry = Guarded<refuse_training<Arguments...>>::call;
}

lantern_api table;

}  // namespace

const lantern_api& tracing_table() { return table; }

void make_tracing_table(const lantern_api& ordinary) {
  lantern_api api = ordinary;
  api.operator_call = Guarded<traced_operator_call>::call;
  api.tensor_property = Guarded<traced_property>::call;
  api.tensor_from_host = Guarded<traced_from_host>::call;
  api.tensor_to_host = Guarded<traced_to_host>::call;
  api.tensor_from_one_based = Guarded<traced_from_one_based>::call;
  api.tensor_index = Guarded<traced_index>::call;
  api.tensor_index_put = Guarded<traced_index_put>::call;
  api.hook_add = Guarded<WithGradientNotice<hook_add>::call>::call;
  api.function_record = Guarded<WithGradientNotice<function_record>::call>::call;
  refuse(api.backward);
  refuse(api.optimizer_step);
  refuse(api.optimizer_step_unless);
  table = api;
}

}  // namespace lantern::script
