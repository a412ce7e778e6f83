#include "kernels/special_functions.h"

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>

#include <cmath>

#include "checks/call.h"
#include "kernels/replace.h"

namespace lantern {
namespace {

// libtorch adds 1 to erf(), which cancels in the lower tail.
at::Tensor normal_cdf(const at::Tensor& self) { return self.mul(-std::sqrt(0.5)).erfc().mul(0.5); }

// libtorch takes their results for constants. With this, a backward pass that reaches one fails.
void refuse_missing_derivatives() {
  auto& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    if (name.name.rfind("aten::special_", 0) != 0) continue;
    const auto op = dispatcher.findSchema(name);
    if (!op || op->schema().is_mutable()) continue;
    if (!is_among("*_airy_* *_bessel_* *_polynomial_*", op->schema())) continue;
    replace_kernel(c10::toString(name).c_str(),
                   torch::dispatch(c10::DispatchKey::Autograd,
                                   torch::autograd::autogradNotImplementedFallback()));
  }
}

}  // namespace

void mend_special_functions() {
  replace_composite("special_ndtr", TORCH_FN(normal_cdf));
  refuse_missing_derivatives();
}

}  // namespace lantern
