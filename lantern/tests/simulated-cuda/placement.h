// Which device an operator runs on, and which of its arguments a GPU lets stay on the CPU.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/op_registration/adaption.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "simulated.h"

namespace simulated {

class Placement {
 public:
  Placement(const c10::OperatorHandle& op, const std::string& name,
            const std::vector<c10::IValue>& arguments)
      : name_(name), is_elementwise_(is_elementwise(op)) {
    const std::vector<c10::Argument>& parameters = op.schema().arguments();
    for (size_t i = 0; i < arguments.size(); ++i) add(parameters[i], arguments[i]);
  }

  c10::Device device() const {
    TORCH_CHECK(device_, "Expected a 'cpu' device type for generator but found 'cuda'");
    return usable(*device_);
  }

 private:
  // libtorch's unary and binary kernels read a CPU tensor of no dimensions as a number.
  static bool is_elementwise(const c10::OperatorHandle& op) {
    const std::vector<c10::Argument>& parameters = op.schema().arguments();
    const auto inputs = std::count_if(parameters.begin(), parameters.end(), [](const auto& input) {
      return !input.is_out() && input.type()->isSubtypeOf(*c10::OptionalType::ofTensor());
    });
    // Some in-place forms lack the tag.
    c10::OperatorName name = op.operator_name();
    if (name.name.back() == '_') name.name.pop_back();
    const auto functional = c10::Dispatcher::singleton().findSchema(name);
    return inputs <= 2 && (op.hasTag(at::Tag::pointwise) ||
                           (functional && functional->hasTag(at::Tag::pointwise)));
  }

  bool is_free(const c10::Argument& parameter, const at::Tensor& tensor) const {
    static const std::set<std::string> on_cpu{"index indices",
                                              "_index_put_impl_ indices",
                                              "bernoulli_ p",
                                              "_ctc_loss input_lengths",
                                              "_ctc_loss target_lengths",
                                              "_ctc_loss_backward input_lengths",
                                              "_ctc_loss_backward target_lengths"};
    static const std::set<std::string> as_number{
        "where condition",     "where self",        "where other",       "fill_ value",
        "masked_fill_ value",  "index_fill_ value", "floor_divide self", "floor_divide other",
        "floor_divide_ other", "rsub self",         "rsub other",        "_index_put_impl_ values",
        "_fused_adam_ lr",     "_fused_adamw_ lr",  "_fused_sgd_ lr"};
    if (name_ == "copy_" || name_ == "_use_cudnn_ctc_loss") return true;
    if (!tensor.is_cpu()) return false;
    const std::string key = name_ + " " + parameter.name();
    if (on_cpu.count(key)) return true;
    const bool is_written = parameter.alias_info() && parameter.alias_info()->isWrite();
    return tensor.dim() == 0 && !is_written && (is_elementwise_ || as_number.count(key));
  }

  void add(const c10::Argument& parameter, const c10::IValue& value) {
    if (value.isDevice() && value.toDevice().is_cuda()) device_ = value.toDevice();
    if (value.isList()) {
      for (const c10::IValue& item : value.toListRef()) add(parameter, item);
    }
    if (!value.isTensor() || !value.toTensor().defined()) return;
    const at::Tensor& tensor = value.toTensor();
    if (!device_ && tensor.is_cuda()) device_ = tensor.device();
    if (is_free(parameter, tensor)) return;
    if (!common_) common_ = tensor.device();
    if (*common_ == tensor.device()) return;
    TORCH_CHECK(parameter.name() != "indices" || name_.find("index") == std::string::npos,
                "indices should be either on cpu or on the same device as the indexed tensor (",
                *common_, ")");
    TORCH_CHECK(!is_elementwise_,
                "Expected all tensors to be on the same device, but found at least two devices, ",
                *common_, " and ", tensor.device(), "!");
    c10::impl::common_device_check_failure(*common_, tensor, ("wrapper_CUDA_" + name_).c_str(),
                                           parameter.name().c_str());
  }

  const std::string& name_;
  bool is_elementwise_;
  std::optional<c10::Device> device_;
  std::optional<c10::Device> common_;
};

}  // namespace simulated
