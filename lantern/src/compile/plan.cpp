#include "compile/plan.h"

#include <ATen/ops/empty.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/GradMode.h>

#include <map>

#include "base/handles.h"
#include "checks/known_ranges.h"
#include "checks/value_checks.h"
#include "compile/passes.h"
#include "runtime/autocast.h"
#include "tensor/index.h"

namespace lantern::compile {
namespace {

// The allocator keeps larger blocks by itself, and shares them with the rest of the process.
constexpr size_t kLargestKept = size_t{64} << 10;

constexpr size_t kNever = SIZE_MAX;

c10::Storage new_storage(const Buffer& buffer) {
  if (buffer.device.is_cpu()) {
    return c10::Storage({}, buffer.bytes, c10::GetCPUAllocator(), true);
  }
  const auto size = static_cast<int64_t>(buffer.bytes);
  return at::empty({size}, at::dtype(at::kByte).device(buffer.device)).storage();
}

struct BelowAutograd {
  c10::impl::ExcludeDispatchKeyGuard keys{c10::autograd_dispatch_keyset_with_ADInplaceOrView |
                                          c10::autocast_dispatch_keyset};
  c10::AutoGradMode grad_mode{false};
};

class AutocastAs {
 public:
  explicit AutocastAs(Step::Autocast wanted) : device_(static_cast<int32_t>(wanted.device)) {
    autocast_get(device_, &before_);
    const lantern_autocast state{1, static_cast<int32_t>(wanted.dtype), 0, before_.depth};
    autocast_set(device_, &state);
  }
  AutocastAs(const AutocastAs&) = delete;
  AutocastAs& operator=(const AutocastAs&) = delete;
  ~AutocastAs() { autocast_set(device_, &before_); }

 private:
  int32_t device_;
  lantern_autocast before_{};
};

}  // namespace

Plan::Plan(Tape tape) : tape_(std::move(tape)) {
  optimize(tape_);
  slots_.resize(tape_.buffers.size());
  addresses_.resize(tape_.buffers.size());
  make_tasks();
  for (Task& task : tasks_) {
    if (!task.fusion) build_arguments(task);
  }
  lay_out_memory();
}

void Plan::make_tasks() {
  for (size_t i = 0; i < tape_.steps.size(); ++i) {
    const Step& step = tape_.steps[i];
    if (step.kind == Step::kOwedZeros) continue;
    Fusion* open =
        tasks_.empty() || !tasks_.back().fusion ? nullptr : &tasks_.back().fusion.value();
    if (!open || !open->add(tape_, step)) {
      Task& task = tasks_.emplace_back();
      task.step = i;
      if (!task.fusion.emplace().add(tape_, step)) task.fusion.reset();
    }
    tasks_.back().acts = tasks_.back().acts || tape_.acts(step);
  }
}

at::Tensor Plan::through_window(const View& view) {
  const Buffer& buffer = tape_.buffers[view.buffer];
  at::Tensor& window = slots_[view.buffer].window;
  if (!window.defined()) {
    window = View::of_bytes(view.buffer, buffer.bytes)
                 .on({c10::Storage::use_byte_size_t(), buffer.bytes,
                      c10::DataPtr(addresses_[view.buffer], buffer.device)});
  }
  return view.on(window.storage());
}

void Plan::build_arguments(Task& task) {
  const Step& step = tape_.steps[task.step];
  if (step.leaves_kernels()) return;
  task.arguments = step.arguments;
  task.arguments.resize(std::max(task.arguments.size(), size_t{!step.operands.empty()}));
  for (c10::IValue& argument : task.arguments) {
    if (argument.isList()) argument = argument.toList().copy();
  }
  bool is_on_gpu = false;
  for (const Operand& operand : step.operands) {
    c10::IValue& argument = task.arguments[operand.position];
    const at::Tensor tensor = through_window(operand.view);
    if (operand.requires_grad) tensor.set_requires_grad(true);
    if (operand.item == Operand::kWhole) {
      argument = tensor;
    } else {
      argument.toList().set(operand.item, tensor);
    }
    is_on_gpu = is_on_gpu || !tape_.buffers[operand.view.buffer].device.is_cpu();
    const bool is_whole = c10::isIntegralType(operand.view.dtype, /*includeBool=*/false);
    slots_[operand.view.buffer].is_checked |= operand.is_read && (is_whole || !step.op);
  }
  for (const Operand& result : step.results) {
    through_window(result.view);
    is_on_gpu = is_on_gpu || !tape_.buffers[result.view.buffer].device.is_cpu();
  }
  if (step.op && is_on_gpu) task.ranges.emplace(step.op->schema());
}

void Plan::lay_out_memory() {
  std::vector<size_t> first(slots_.size(), kNever);
  std::vector<size_t> last(slots_.size(), kNever);
  std::vector<bool> is_adopted(slots_.size());
  for (size_t i = 0, task = 0; i < tape_.steps.size(); ++i) {
    const Step& step = tape_.steps[i];
    if (step.kind == Step::kOwedZeros) continue;
    if (task + 1 < tasks_.size() && tasks_[task + 1].step == i) ++task;
    for (const auto* operands : {&step.operands, &step.results}) {
      for (const Operand& operand : *operands) {
        if (!operand.is_read && !operand.is_written) continue;
        const BufferId id = operand.view.buffer;
        first[id] = std::min(first[id], task);
        last[id] = task;
        if (operands == &step.results && !tasks_[task].fusion) is_adopted[id] = true;
      }
    }
  }

  std::vector<std::vector<BufferId>> small_from(tasks_.size());
  std::vector<std::vector<BufferId>> small_until(tasks_.size());
  for (BufferId id = 0; id < slots_.size(); ++id) {
    const Buffer& buffer = tape_.buffers[id];
    const bool is_computed = buffer.origin == Origin::kComputed;
    if (buffer.value) {
      place(id, {}, buffer.value.mutable_data());
      continue;
    }
    if (first[id] == kNever) {
      if (is_computed && buffer.escapes) unwritten_.push_back(id);
      if (buffer.escapes || buffer.origin == Origin::kInput) borrowed_.push_back(id);
      continue;
    }
    Task& start = tasks_[first[id]];
    const bool is_private = is_computed && !buffer.escapes && !is_adopted[id];
    if (is_private && first[id] == last[id] && start.fusion && start.fusion->keep_in_tiles(id)) {
      continue;
    }
    if (is_private && buffer.device.is_cpu() && buffer.bytes <= kLargestKept) {
      small_from[first[id]].push_back(id);
      small_until[last[id]].push_back(id);
      continue;
    }
    borrowed_.push_back(id);
    if (is_computed && !is_adopted[id]) start.allocated.push_back(id);
    if (!buffer.escapes) tasks_[last[id]].released.push_back(id);
  }

  std::multimap<size_t, void*> spare;
  for (size_t i = 0; i < tasks_.size(); ++i) {
    for (const BufferId id : small_from[i]) {
      auto block = spare.extract(tape_.buffers[id].bytes);
      if (!block) blocks_.push_back(new_storage(tape_.buffers[id]));
      place(id, {}, block ? block.mapped() : blocks_.back().mutable_data());
    }
    for (const BufferId id : small_until[i]) spare.emplace(tape_.buffers[id].bytes, addresses_[id]);

    // A result goes where an operand was, which is in the processor's cache.
    Task& task = tasks_[i];
    for (const BufferId old : task.fusion ? task.released : std::vector<BufferId>()) {
      if (tape_.buffers[old].origin != Origin::kComputed || first[old] == i) continue;
      const auto heir = std::find_if(task.allocated.begin(), task.allocated.end(), [&](auto id) {
        return tape_.buffers[id].bytes == tape_.buffers[old].bytes &&
               task.fusion->may_overwrite(old, id);
      });
      if (heir == task.allocated.end()) continue;
      task.taken.emplace_back(*heir, old);
      task.allocated.erase(heir);
    }
  }
  for (const Step& step : tape_.steps) {
    for (const Operand& operand : step.operands) {
      const Buffer& buffer = tape_.buffers[operand.view.buffer];
      if (buffer.value && buffer.device.is_cuda() && slots_[operand.view.buffer].is_checked) {
        const at::Tensor constant = through_window(operand.view);
        if (has_range(constant) && !known_range(constant)) measured_range(constant);
      }
    }
  }
}

void Plan::place(BufferId buffer, c10::Storage owner, void* data) {
  Slot& slot = slots_[buffer];
  slot.owner = std::move(owner);
  addresses_[buffer] = data;
  if (!slot.window.defined()) return;
  const c10::Device device = tape_.buffers[buffer].device;
  slot.window.storage().set_data_ptr_noswap({data, device});
  if (!device.is_cpu()) forget_range(slot.window);
}

void Plan::place_range(BufferId buffer, const at::Tensor& tensor) {
  if (!slots_[buffer].is_checked || !is_on_gpu(tensor)) return;
  const auto count = static_cast<int64_t>(tape_.buffers[buffer].bytes / tensor.itemsize());
  const at::Tensor window = through_window({buffer, tensor.scalar_type(), {count}, {1}});
  // It is the range of the tensor's whole storage.
  note_range(window, known_range(tensor));
  ranged_.push_back({tensor, window, tensor._version()});
}

// So an input is measured only once. The caller forgets the ranges of those that were written.
void Plan::return_ranges() {
  for (const auto& [input, window, version] : ranged_) {
    const bool is_whole = window.nbytes() == input.storage().nbytes();
    if (is_whole && input._version() == version) note_range(input, known_range(window));
  }
}

void Plan::allocate(BufferId buffer) {
  c10::Storage storage = new_storage(tape_.buffers[buffer]);
  void* data = storage.mutable_data();
  place(buffer, std::move(storage), data);
}

void Plan::adopt(const View& view, const at::Tensor& result) {
  if (!result.defined() || result.scalar_type() != view.dtype ||
      !result.sizes().equals(view.sizes)) {
    fail(LANTERN_ERROR_RUNTIME, "a compiled function made a tensor of another shape than it had ",
         "recorded. Call it without `torch_compile()`.");
  }
  if (view.describes(result) && (view.count() == 0 || view.offset == result.storage_offset()) &&
      result.storage().nbytes() >= tape_.buffers[view.buffer].bytes) {
    return place(view.buffer, result.storage(), result.storage().mutable_data());
  }
  // A few kernels lay out their results by the values, or by an operand's whole storage.
  allocate(view.buffer);
  through_window(view).copy_(result);
}

void Plan::run_operator(const Task& task, const Step& step) {
  std::optional<AutocastAs> autocast;
  if (step.autocast) autocast.emplace(*step.autocast);
  RangeRules::Forecast forecast;
  const c10::OperatorHandle& op = step.op.value();
  if (task.ranges) forecast = task.ranges->before({op.schema(), task.arguments});
  stack_ = task.arguments;
  op.callBoxed(stack_);
  for (const Operand& result : step.results) {
    c10::IValue& value = stack_[result.position];
    if (result.item != Operand::kWhole) {
      adopt(result.view, value.toListRef()[result.item].toTensor());
      continue;
    }
    adopt(result.view, value.toTensor());
    if (forecast.results[0] || forecast.results[1]) value = through_window(result.view);
  }
  if (task.ranges) task.ranges->after(forecast, stack_);
  stack_.clear();
}

void Plan::run_kernel(const Task& task) {
  if (task.fusion) return task.fusion->run(addresses_.data());
  const Step& step = tape_.steps[task.step];
  c10::GradMode::set_enabled(step.grad_mode);
  if (step.op) return run_operator(task, step);
  if (step.kind == Step::kPreconditions) {
    for (const Precondition check : step.preconditions) check({*step.checked, task.arguments});
    return;
  }
  const at::Tensor& operand = task.arguments[0].toTensor();
  if (step.kind == Step::kBounds) return check_bounds(operand, step.lowest, step.highest);
  lantern_tensor handle = nullptr;
  tensor_from_one_based(lend(operand), &handle);
  const at::Tensor shifted = take_over(handle);
  adopt(step.results[0].view, shifted);
  if (is_on_gpu(shifted)) note_range(through_window(step.results[0].view), known_range(shifted));
}

void Plan::run_on_host(const Step& step, Host& host) {
  std::vector<at::Tensor> tensors;
  tensors.reserve(step.operands.size());
  for (const Operand& operand : step.operands) {
    const Buffer& buffer = tape_.buffers[operand.view.buffer];
    tensors.push_back(buffer.origin == Origin::kComputed ? show(operand.view)
                                                         : through_window(operand.view).clone());
  }
  if (!step.is_host()) {
    return host.set_gradient(step.number, tensors.empty() ? at::Tensor() : std::move(tensors[0]));
  }
  host.repeat(step.number, tensors);
  for (const Ranged& each : ranged_) {
    if (each.input._version() != each.version) forget_range(each.window);
  }
}

void Plan::run_task(const Task& task, Host* host) {
  const Step& step = tape_.steps[task.step];
  try {
    for (const BufferId id : task.allocated) allocate(id);
    for (const auto& [heir, old] : task.taken) place(heir, slots_[old].owner, addresses_[old]);
    has_acted_ = has_acted_ || task.acts;
    step.leaves_kernels() ? run_on_host(step, *host) : run_kernel(task);
  } catch (...) {
    stack_.clear();
    if (has_acted_ || step.leaves_kernels()) pay_owed_zeros(task.step);
    throw;
  }
  for (const BufferId id : task.released) slots_[id].owner = {};
}

void Plan::run(Host* host) {
  has_acted_ = false;
  std::optional<BelowAutograd> below;
  for (const BufferId id : unwritten_) allocate(id);
  for (size_t next = 0; next < tasks_.size();) {
    const Task& task = tasks_[next];
    if (tape_.steps[task.step].leaves_kernels()) {
      below.reset();
    } else if (!below) {
      below.emplace();
    }
    // A copy, as a shortcut may remove itself.
    if (const std::shared_ptr<Shortcut> shortcut = task.shortcut) {
      next += shortcut->run();
    } else {
      run_task(task, host);
      ++next;
    }
  }
  return_ranges();
}

void Plan::pay_owed_zeros(size_t failed_step) {
  const BelowAutograd below;
  std::vector<View> owed;
  for (size_t i = 0; i < failed_step; ++i) {
    const Step& step = tape_.steps[i];
    if (step.kind == Step::kOwedZeros) owed.push_back(step.operands[0].view);
    for (const Operand& operand : step.operands) {
      if (!operand.is_written || step.kind == Step::kOwedZeros) continue;
      const auto is_paid = [&](const View& view) { return view.overlaps(operand.view); };
      owed.erase(std::remove_if(owed.begin(), owed.end(), is_paid), owed.end());
    }
  }
  for (const View& view : owed) through_window(view).zero_();
}

at::Tensor Plan::show(const View& view) {
  Slot& slot = slots_[view.buffer];
  at::Tensor tensor = view.on(slot.owner);
  if (!slot.shown.defined()) {
    slot.shown = tensor;
  } else {
    tensor.unsafeGetTensorImpl()->set_version_counter(
        slot.shown.unsafeGetTensorImpl()->version_counter());
  }
  return tensor;
}

void Plan::let_go() {
  ranged_.clear();
  for (const BufferId id : borrowed_) {
    slots_[id].owner = {};
    slots_[id].shown.reset();
  }
}

}  // namespace lantern::compile
