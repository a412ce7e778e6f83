#include "kernels/large_products.h"

#include <ATen/Context.h>
#include <ATen/Version.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/addmm_cpu_dispatch.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/mm_cpu_dispatch.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "kernels/replace.h"
#include "kernels/transposing_copy.h"

namespace lantern {
namespace {

bool is_amd() {
#if defined(_WIN32)
  const char* processor = std::getenv("PROCESSOR_IDENTIFIER");
  return processor && std::strstr(processor, "AuthenticAMD");
#elif defined(__x86_64__)
  return __builtin_cpu_is("amd");
#else
  return false;
#endif
}

const std::optional<c10::OperatorHandle>& onednn_linear() {
  static const auto found =
      is_amd() && at::hasMKL() && at::get_cpu_capability() == "AVX512"
          ? c10::Dispatcher::singleton().findSchema({"mkldnn::_linear_pointwise", ""})
          : std::nullopt;
  return found;
}

bool suits_onednn(const at::Tensor& left, const at::Tensor& right) {
  return left.dim() == 2 && right.dim() == 2 &&
         is_product_for_onednn(left.size(0), left.size(1), right.size(1)) &&
         left.size(1) == right.size(0) && is_plain_float(left, 2) && is_plain_float(right, 2);
}

at::Tensor in_row_order(const at::Tensor& matrix) {
  if (matrix.is_contiguous()) return matrix;
  at::Tensor copy = at::empty(matrix.sizes(), matrix.options());
  copy_across_orders(copy, matrix);
  return copy;
}

at::Tensor through_onednn(const at::Tensor& left, const at::Tensor& right, c10::IValue bias) {
  const at::Tensor weight = right.is_contiguous() ? right.t() : in_row_order(right.t());
  torch::jit::Stack stack{in_row_order(left),
                          weight,
                          std::move(bias),
                          "none",
                          c10::List<std::optional<at::Scalar>>(),
                          ""};
  onednn_linear().value().callBoxed(stack);
  return std::move(stack.front()).toTensor();
}

at::Tensor mm(const at::Tensor& left, const at::Tensor& right) {
  return suits_onednn(left, right) ? through_onednn(left, right, {}) : at::cpu::mm(left, right);
}

at::Tensor addmm(const at::Tensor& bias, const at::Tensor& left, const at::Tensor& right,
                 const at::Scalar& beta, const at::Scalar& alpha) {
  const bool is_linear = suits_onednn(left, right) && is_plain_float(bias, 1) &&
                         bias.size(0) == right.size(1) && beta.equal(1) && alpha.equal(1);
  return is_linear ? through_onednn(left, right, bias.contiguous())
                   : at::cpu::addmm(bias, left, right, beta, alpha);
}

}  // namespace

bool is_product_for_onednn(int64_t rows, int64_t inner, int64_t columns) {
  // oneDNN takes 15 us to start, and generates code for each new shape.
  constexpr double kFewestTerms = 1 << 24;
  constexpr int64_t kShortestSide = 16;
  return static_cast<double>(rows) * static_cast<double>(inner) * static_cast<double>(columns) >=
             kFewestTerms &&
         std::min({rows, inner, columns}) >= kShortestSide && onednn_linear();
}

void speed_up_large_products() {
  if (!onednn_linear()) return;
  replace_kernel("mm", torch::dispatch(c10::kCPU, TORCH_FN(mm)));
  replace_kernel("addmm", torch::dispatch(c10::kCPU, TORCH_FN(addmm)));
}

}  // namespace lantern
