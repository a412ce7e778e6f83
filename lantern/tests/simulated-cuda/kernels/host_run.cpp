#include "host_run.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Context.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <c10/core/CPUAllocator.h>

#include <cstring>
#include <map>

// Its header takes long to compile.
namespace torch::autograd {
std::vector<at::Tensor> grad(const std::vector<at::Tensor>& outputs,
                             const std::vector<at::Tensor>& inputs,
                             const std::vector<at::Tensor>& grad_outputs,
                             std::optional<bool> retain_graph, bool create_graph,
                             bool allow_unused);
}

namespace simulated {
namespace {

using c10::IValue;

const c10::DispatchKeySet kAboveKernels =
    c10::autocast_dispatch_keyset | c10::autograd_dispatch_keyset_with_ADInplaceOrView;

bool is_sparse(const Tensor& tensor) { return tensor.defined() && tensor.layout() != at::kStrided; }

// Batch normalization changes its running statistics without saying so.
bool is_written(const c10::Argument& argument) {
  return (argument.alias_info() && argument.alias_info()->isWrite()) ||
         argument.name().rfind("running_", 0) == 0;
}

// Copies of the storages that an operator writes to, so that arguments which overlap still do.
class Copies {
 public:
  void add(const Tensor& tensor) {
    if (!is_plain(tensor) || tensor.is_meta()) return;
    const c10::Storage& original = tensor.storage();
    c10::Storage& copy = copies_[original.unsafeGetStorageImpl()];
    if (copy) return;
    copy = c10::Storage({}, original.nbytes(), c10::GetCPUAllocator(), /*resizable=*/true);
    if (!original.data()) return;
    std::memcpy(copy.mutable_data(), host_address(original.data()), copy.nbytes());
  }

  Tensor twin_of(const Tensor& tensor) const {
    if (!is_plain(tensor)) return tensor.is_cuda() ? tensor.cpu() : tensor;
    const auto copy = copies_.find(tensor.storage().unsafeGetStorageImpl());
    return copy == copies_.end() ? host_view(tensor) : laid_over(tensor, copy->second);
  }

 private:
  std::map<const void*, c10::Storage> copies_;
};

c10::Device device_of(const Stack& arguments) {
  c10::Device device(c10::kCUDA);
  for (const IValue& argument : arguments) {
    if (argument.isDevice()) device = argument.toDevice();
    map_tensors(argument, [&](const Tensor& tensor) {
      if (tensor.is_cuda()) device = tensor.device();
      return tensor;
    });
  }
  return device;
}

void write_values(const IValue& to, const IValue& from) {
  if (to.isList() && from.isList()) {
    const size_t size = std::min(to.toListRef().size(), from.toListRef().size());
    for (size_t i = 0; i < size; ++i) write_values(to.toListRef()[i], from.toListRef()[i]);
  }
  if (!to.isTensor() || !from.isTensor()) return;
  const Tensor& target = to.toTensor();
  const Tensor& source = from.toTensor();
  if (!is_plain(target) || !is_plain(source) || target.is_meta()) return;
  // The host code could not know a shape that depends on values.
  if (source.dim() > 0 && target.sizes() != source.sizes()) target.resize_(source.sizes());
  // An operator such as fill_ may write where several elements share their bytes.
  Tensor view = host_view(target);
  Tensor values = source.dim() > 0 ? source : source.expand_as(view);
  for (int64_t dim = 0; dim < view.dim(); ++dim) {
    if (view.stride(dim) != 0 || view.size(dim) < 2) continue;
    view = view.narrow(dim, 0, 1);
    values = values.narrow(dim, 0, 1);
  }
  view.copy_(values);
}

}  // namespace

Tensor laid_over(const Tensor& tensor, c10::Storage storage) {
  const c10::DispatchKeySet keys(storage.device().is_cuda() ? c10::DispatchKey::CUDA
                                                            : c10::DispatchKey::CPU);
  Tensor result =
      at::detail::make_tensor<c10::TensorImpl>(std::move(storage), keys, tensor.dtype());
  result.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(),
                                                      tensor.storage_offset());
  result._set_conj(tensor.is_conj());
  result._set_neg(tensor.is_neg());
  return result;
}

Tensor host_view(const Tensor& tensor) {
  if (!tensor.is_cuda()) return tensor;
  const c10::Storage& storage = tensor.storage();
  c10::DataPtr bytes(host_address(storage.data()), c10::kCPU);
  return laid_over(tensor, c10::Storage({}, storage.nbytes(), std::move(bytes), nullptr, false));
}

Stack call(const char* name, const char* overload, Stack arguments) {
  c10::Dispatcher::singleton().findSchemaOrThrow(name, overload).callBoxed(&arguments);
  return arguments;
}

Tensors gradients(const Tensors& outputs, const Tensors& inputs, const Tensors& output_grads) {
  return torch::autograd::grad(outputs, inputs, output_grads, false, false, true);
}

Draws::Draws(const c10::OperatorHandle& op, const Stack& arguments) {
  if (!op.hasTag(at::Tag::nondeterministic_seeded)) return;
  const c10::Device device = device_of(arguments);
  at::Generator generator =
      at::globalContext().defaultGenerator(device.is_cuda() ? device : c10::kCUDA);
  for (const IValue& argument : arguments) {
    if (!argument.isGenerator()) continue;
    const at::Generator given = argument.toGenerator();
    if (given.defined() && given.device().is_cuda()) generator = given;
  }
  state_ = generator.get<at::CUDAGeneratorImpl>()->philox_cuda_state(0);
}

uint64_t Draws::seed() const {
  const auto value = [&](const at::PhiloxCudaState::Payload& part) {
    return state_.captured_ ? *static_cast<uint64_t*>(host_address(part.ptr)) : part.val;
  };
  const uint64_t offset = value(state_.offset_) + state_.offset_intragraph_;
  return value(state_.seed_) * 1000003 + offset * 7919 + 12345;
}

BorrowedGenerator::BorrowedGenerator(uint64_t seed) {
  at::Generator generator = at::detail::getDefaultCPUGenerator();
  state_ = generator.get_state();
  generator.set_current_seed(seed);
}

BorrowedGenerator::~BorrowedGenerator() {
  at::Generator generator = at::detail::getDefaultCPUGenerator();
  generator.set_state(state_);
}

HostRun::HostRun(const c10::OperatorHandle& op, HostKernel kernel, const Stack& arguments,
                 const Draws& draws)
    : schema_(op.schema()), arguments_(arguments), device_(device_of(arguments)) {
  try {
    run(op, kernel, draws);
  } catch (const std::exception& error) {
    refusal_ = error.what();
  }
}

void HostRun::run(const c10::OperatorHandle& op, HostKernel kernel, const Draws& draws) {
  const c10::impl::ExcludeDispatchKeyGuard below(kAboveKernels);
  Copies copies;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    map_tensors(arguments_[i], [&](const Tensor& tensor) {
      if (is_written(schema_.arguments()[i])) copies.add(tensor);
      return tensor;
    });
  }
  for (const IValue& argument : arguments_) {
    twins_.push_back(map_tensors(argument, [&](const Tensor& x) { return copies.twin_of(x); }));
    if (argument.isGenerator()) twins_.back() = IValue();
    if (argument.isDevice()) twins_.back() = c10::Device(c10::kCPU);
  }

  std::optional<BorrowedGenerator> generator;
  if (op.hasTag(at::Tag::nondeterministic_seeded)) generator.emplace(draws.seed());
  values_ = twins_;
  if (kernel) {
    kernel(values_);
  } else {
    op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &values_);
  }
  // A result must not stay a view of the device, where the host code is yet to run.
  for (IValue& value : values_) {
    value = map_tensors(value, [](const Tensor& x) {
      return is_plain(x) && !x.storage().resizable() ? x.clone() : x;
    });
  }
}

void HostRun::deliver(IValue* results) const {
  const c10::impl::ExcludeDispatchKeyGuard below(kAboveKernels);
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (is_written(schema_.arguments()[i])) write_values(arguments_[i], twins_[i]);
  }
  for (size_t i = 0; i < std::min(values_.size(), schema_.returns().size()); ++i) {
    if (results[i].isScalar()) {
      results[i] = values_[i];
    } else if (schema_.returns()[i].alias_info()) {
      continue;
    } else if (values_[i].isTensor() && is_sparse(values_[i].toTensor())) {
      results[i] = values_[i].toTensor().to(device_);
    } else {
      write_values(results[i], values_[i]);
    }
  }
}

Stack HostRun::make_results() const {
  const auto& formals = schema_.arguments();
  Stack results;
  for (size_t i = 0; i < values_.size(); ++i) {
    const c10::AliasInfo* alias = schema_.returns()[i].alias_info();
    const auto same = std::find_if(formals.begin(), formals.end(), [&](const auto& formal) {
      return alias && formal.alias_info() && *formal.alias_info() == *alias;
    });
    results.push_back(same != formals.end() ? arguments_[same - formals.begin()]
                                            : map_tensors(values_[i], [&](const Tensor& x) {
                                                return x.to(device_);
                                              }));
  }
  return results;
}

}  // namespace simulated
