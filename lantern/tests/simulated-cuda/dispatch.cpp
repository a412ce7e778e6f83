// Gives every operator that has a CPU kernel a CUDA one, which runs the CPU's on twin tensors.

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <c10/core/DefaultDtype.h>
#include <c10/core/DeviceGuard.h>

#include "placement.h"
#include "simulated.h"
#include "twins.h"

namespace simulated {
namespace {

using Stack = std::vector<c10::IValue>;

std::string short_name(const c10::OperatorName& name) {
  return name.name.substr(name.name.rfind(':') + 1);
}

// Lends the CPU's generator to one random operator, and gives it back as it was.
class DeviceDraws {
 public:
  DeviceDraws(c10::Device device, Stack& arguments) : state_(generator_.get_state()) {
    std::optional<at::Generator> given;
    for (c10::IValue& argument : arguments) {
      if (argument.isGenerator()) given = std::exchange(argument, {}).toGenerator();
    }
    generator_.set_current_seed(next_seed(device, given && given->defined() ? &*given : nullptr));
  }
  DeviceDraws(const DeviceDraws&) = delete;
  DeviceDraws& operator=(const DeviceDraws&) = delete;
  ~DeviceDraws() { generator_.set_state(state_); }

 private:
  at::Generator generator_ = at::detail::getDefaultCPUGenerator();
  at::Tensor state_;
};

// (size, [stride,] dtype, layout, device, pin_memory, [memory_format])
at::Tensor allocate(const Stack& arguments, bool has_strides) {
  const c10::IValue* options = &arguments[has_strides ? 2 : 1];
  TORCH_CHECK(!options[3].toOptional<bool>().value_or(false),
              "Only dense CPU tensors can be pinned");
  const auto dtype =
      options[0].isNone() ? c10::get_default_dtype_as_scalartype() : options[0].toScalarType();
  const c10::DispatchKeySet keys(c10::DispatchKey::CUDA);
  const std::vector<int64_t> sizes = arguments[0].toIntVector();
  if (has_strides) {
    return at::detail::empty_strided_generic(sizes, arguments[1].toIntVector(), device_allocator(),
                                             keys, dtype);
  }
  return at::detail::empty_generic(sizes, device_allocator(), keys, dtype,
                                   options[4].toOptional<c10::MemoryFormat>());
}

void run_on_host(const c10::OperatorHandle& op, c10::Device device, Stack& values) {
  const c10::impl::ExcludeDispatchKeyGuard below(c10::autocast_dispatch_keyset |
                                                 c10::autograd_dispatch_keyset);
  std::optional<DeviceDraws> draws;
  if (op.hasTag(at::Tag::nondeterministic_seeded)) draws.emplace(device, values);
  if (const HostKernel kernel = cuda_only_kernel(c10::toString(op.operator_name()))) {
    kernel(values);
  } else {
    op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &values);
  }
}

void cuda_kernel(const c10::OperatorHandle& op, Stack* stack) {
  const std::string name = short_name(op.operator_name());
  Stack values = torch::jit::pop(*stack, op.schema().arguments().size());
  const c10::Device device = Placement(op, name, values).device();
  const c10::DeviceGuard on_device(device);
  fail_if_asked(name);
  if (name == "empty" || name == "empty_strided") {
    stack->emplace_back(allocate(values, name == "empty_strided"));
    return;
  }

  const c10::IValue self = values.front();
  Twins twins;
  for (c10::IValue& value : values) {
    value = value.isDevice() ? c10::Device(c10::kCPU) : twins.to_host(value);
  }
  run_on_host(op, device, values);
  twins.update_originals();
  // The target of a copy may be on the CPU, and must stay there.
  for (const c10::IValue& result : values) {
    stack->push_back(name == "copy_" ? self : twins.to_device(result));
  }
}

bool needs_kernel(const c10::OperatorHandle& op) {
  // These choose a kernel by device themselves, behind the dispatcher's back.
  static const std::set<std::string> self_dispatching{"aten::copy_",
                                                      "aten::convolution",
                                                      "aten::_convolution",
                                                      "aten::convolution_backward",
                                                      "aten::conj_physical_",
                                                      "aten::kaiser_window",
                                                      "aten::kaiser_window.periodic",
                                                      "aten::kaiser_window.beta"};
  static const std::set<std::string> absent_from_gpus{
      "histogram",  "_histogramdd_bin_edges", "_histogramdd_from_bin_cts",    "_add_relu",
      "_add_relu_", "_fused_adagrad_",        "_histogramdd_from_bin_tensors"};
  const std::string name = short_name(op.operator_name());
  if (op.operator_name().name != "aten::" + name || absent_from_gpus.count(name)) return false;
  const std::string overload = c10::toString(op.operator_name());
  return op.hasKernelForDispatchKey(c10::DispatchKey::CPU) || self_dispatching.count(overload) ||
         cuda_only_kernel(overload);
}

}  // namespace

void register_kernels() {
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  // Never destroyed: that would take the kernels away while the process exits.
  static auto* const registrations = new std::vector<c10::RegistrationHandleRAII>;
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const std::optional<c10::OperatorHandle> op = dispatcher.findSchema(name);
    if (!op || !needs_kernel(*op)) continue;
    registrations->push_back(dispatcher.registerImpl(
        name, c10::DispatchKey::CUDA, c10::KernelFunction::makeFromBoxedFunction<cuda_kernel>(),
        std::nullopt, nullptr, "the simulated device"));
  }
  c10::SetAllocator(c10::kCUDA, device_allocator());
}

}  // namespace simulated
