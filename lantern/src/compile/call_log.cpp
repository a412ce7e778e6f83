#include "compile/call_log.h"

#include <c10/util/ScopeExit.h>

#include <list>
#include <memory>
#include <string>

#include "base/handles.h"
#include "base/recording.h"
#include "base/value.h"
#include "runtime/autocast.h"
#include "runtime/process.h"
#include "tensor/index.h"
#include "tensor/operator.h"

namespace lantern::compile {
namespace {

template <typename Visit>
void for_each_tensor(c10::ArrayRef<lantern_value> values, const Visit& visit) {
  for (const lantern_value& value : values) {
    if (value.kind == LANTERN_KIND_TENSOR) visit(value.as.tensor);
    if (value.kind != LANTERN_KIND_LIST) continue;
    for_each_tensor({value.as.list.items, value.as.list.size}, visit);
  }
}

}  // namespace

// A value, with copies of what it points to.
struct CallLog::Argument {
  lantern_value value;
  size_t tensor = 0;
  std::string text{};
  std::shared_ptr<lantern_generator_s> generator{};
  std::vector<Argument> items{};

  lantern_value with(const Tensors& tensors, std::list<std::vector<lantern_value>>& lists) const {
    lantern_value made = value;
    if (value.kind == LANTERN_KIND_TENSOR) made.as.tensor = lend(tensors[tensor]);
    if (value.kind == LANTERN_KIND_STRING) made.as.string.data = text.data();
    if (value.kind == LANTERN_KIND_GENERATOR) made.as.generator = generator.get();
    if (value.kind != LANTERN_KIND_LIST) return made;
    std::vector<lantern_value>& list = lists.emplace_back();
    for (const Argument& item : items) list.push_back(item.with(tensors, lists));
    made.as.list.items = list.data();
    return made;
  }
};

CallLog::State CallLog::State::now() {
  State state{};
  setting_get(LANTERN_SETTING_GRAD_MODE, &state.grad_mode);
  setting_get(LANTERN_SETTING_DEFAULT_DTYPE, &state.default_dtype);
  autocast_get(LANTERN_CPU, &state.on_cpu);
  autocast_get(LANTERN_CUDA, &state.on_gpu);
  return state;
}

void CallLog::State::apply() const {
  setting_set(LANTERN_SETTING_GRAD_MODE, grad_mode);
  setting_set(LANTERN_SETTING_DEFAULT_DTYPE, default_dtype);
  autocast_set(LANTERN_CPU, &on_cpu);
  autocast_set(LANTERN_CUDA, &on_gpu);
}

size_t CallLog::new_number(lantern_tensor tensor) {
  const WeakTensor weak(optional_tensor_of(tensor).getIntrusivePtr());
  numbers_.try_emplace(tensor, is_used_.size(), weak);
  is_used_.push_back(false);
  return is_used_.size() - 1;
}

size_t CallLog::number_of(lantern_tensor tensor) {
  if (!optional_tensor_of(tensor).defined()) return new_number(tensor);
  const auto found = numbers_.find(tensor);
  is_whole = is_whole && found != numbers_.end();
  if (!is_whole) return 0;
  is_used_[found->second.first] = true;
  return found->second.first;
}

CallLog::Argument CallLog::keep(const lantern_value& value) {
  Argument kept{value};
  if (value.kind == LANTERN_KIND_TENSOR) kept.tensor = number_of(value.as.tensor);
  if (value.kind == LANTERN_KIND_STRING) kept.text = {value.as.string.data, value.as.string.size};
  if (value.kind == LANTERN_KIND_GENERATOR) {
    kept.generator = std::make_shared<lantern_generator_s>(*value.as.generator);
  }
  for (size_t i = 0; value.kind == LANTERN_KIND_LIST && i < value.as.list.size; ++i) {
    kept.items.push_back(keep(value.as.list.items[i]));
  }
  return kept;
}

std::function<std::vector<lantern_index>(const CallLog::Tensors&)> CallLog::keep(
    c10::ArrayRef<lantern_index> all) {
  std::vector<size_t> numbers;
  for (const lantern_index& index : all) {
    numbers.push_back(index.kind == LANTERN_INDEX_TENSOR ? number_of(index.tensor) : 0);
  }
  return [numbers, kept = all.vec()](const Tensors& tensors) {
    std::vector<lantern_index> indices = kept;
    for (size_t i = 0; i < indices.size(); ++i) indices[i].tensor = lend(tensors[numbers[i]]);
    return indices;
  };
}

void CallLog::add(std::function<void(Tensors&)> call) {
  if (is_whole) calls_.emplace_back(State::now(), std::move(call));
}

void CallLog::add_input(const at::Tensor& tensor) { new_number(lend(tensor)); }

void CallLog::add_operator(const lantern_operator* op, const lantern_value* arguments,
                           const lantern_value* results) {
  std::vector<Argument> kept;
  for (size_t i = 0; i < op->parameter_count; ++i) kept.push_back(keep(arguments[i]));
  const size_t first = is_used_.size();
  for_each_tensor({results, op->result_count}, [&](lantern_tensor each) { new_number(each); });
  add([op, kept, first](Tensors& tensors) {
    std::list<std::vector<lantern_value>> lists;
    std::vector<lantern_value> given;
    for (const Argument& argument : kept) given.push_back(argument.with(tensors, lists));
    std::vector<lantern_value> made(op->result_count);
    operator_call(op, given.data(), given.size(), made.data());
    size_t next = first;
    for_each_tensor(made, [&](lantern_tensor x) { tensors.at(next++) = optional_tensor_of(x); });
    for (lantern_value& value : made) value_release(&value);
  });
}

void CallLog::add_constant(lantern_tensor tensor) {
  const Unrecorded unrecorded;
  add([constant = tensor_of(tensor).clone(), number = new_number(tensor)](Tensors& tensors) {
    tensors[number] = constant.clone();
  });
}

void CallLog::add_from_one_based(lantern_tensor positions, lantern_tensor shifted) {
  add([from = number_of(positions), to = new_number(shifted)](Tensors& tensors) {
    lantern_tensor made = nullptr;
    tensor_from_one_based(lend(tensors[from]), &made);
    tensors[to] = take_over(made);
  });
}

void CallLog::add_index(lantern_tensor tensor, c10::ArrayRef<lantern_index> indices,
                        lantern_tensor result) {
  add([from = number_of(tensor), kept = keep(indices), to = new_number(result)](Tensors& tensors) {
    const std::vector<lantern_index> given = kept(tensors);
    lantern_tensor made = nullptr;
    tensor_index(lend(tensors[from]), given.data(), given.size(), &made);
    tensors[to] = take_over(made);
  });
}

void CallLog::add_index_put(lantern_tensor tensor, c10::ArrayRef<lantern_index> indices,
                            lantern_tensor value) {
  add([to = number_of(tensor), kept = keep(indices), from = number_of(value)](Tensors& tensors) {
    const std::vector<lantern_index> given = kept(tensors);
    tensor_index_put(lend(tensors[to]), given.data(), given.size(), lend(tensors[from]));
  });
}

void CallLog::finish(const Tensors& roots) {
  for (const at::Tensor& root : roots) roots_.push_back(number_of(lend(root)));
  numbers_.clear();
}

CallLog::Tensors CallLog::run(Tensors inputs) const {
  const auto restoring = c10::make_scope_exit([before = State::now()] { before.apply(); });
  Tensors tensors = std::move(inputs);
  tensors.resize(is_used_.size());
  for (const auto& [state, call] : calls_) {
    state.apply();
    call(tensors);
  }
  Tensors roots;
  for (const size_t number : roots_) roots.push_back(tensors[number]);
  return roots;
}

}  // namespace lantern::compile
