#include "compile/operators.h"

#include <ATen/core/Tensor.h>

#include <algorithm>

namespace lantern::compile {
namespace {

constexpr const char* kShapeFromValues = "makes a tensor whose shape depends on values";

using TensorTest = c10::function_ref<bool(const at::Tensor&)>;

// Whether it holds for each defined tensor, in lists too.
bool holds_for_all(c10::ArrayRef<c10::IValue> values, TensorTest test) {
  return std::all_of(values.begin(), values.end(), [&](const c10::IValue& value) {
    if (value.isList()) return holds_for_all(value.toListRef(), test);
    return !value.isTensor() || !value.toTensor().defined() || test(value.toTensor());
  });
}

bool has_fixed_shape(const Call& call, TensorTest is_constant) {
  if (is_among("index masked_select", call.schema)) {
    return holds_for_all(call.stack[1], [&](const at::Tensor& index) {
      const bool is_mask = index.scalar_type() == at::kBool || index.scalar_type() == at::kByte;
      return !is_mask || is_constant(index);
    });
  }
  return call["output_size"].isInt() ||
         (call["num_classes"].isInt() && call["num_classes"].toInt() >= 0);
}

bool takes_the_same(const c10::FunctionSchema& out, const c10::FunctionSchema& functional) {
  const auto& own = functional.arguments();
  if (out.arguments().size() != own.size() + functional.returns().size()) return false;
  for (size_t i = 0; i < out.arguments().size(); ++i) {
    const c10::Argument& argument = out.arguments()[i];
    const bool fits = i < own.size()
                          ? argument.name() == own[i].name() && *argument.type() == *own[i].type()
                          : argument.is_out();
    if (!fits) return false;
  }
  return true;
}

}  // namespace

const char* obstacle_in_kernel(const c10::OperatorHandle& op, const Call& call,
                               TensorTest is_constant) {
  if (call.schema.name().rfind("aten::", 0) != 0) return "calls an operator of another library";
  if (is_among("_cudnn_rnn", call.schema) && call["dropout"].toDouble() > 0 &&
      call["train"].toBool()) {
    return "uses dropout inside one of cuDNN's recurrent layers, which keeps its own random state";
  }
  if (holds_for_all(call.stack, is_constant)) return nullptr;
  // libtorch omits its tags from those that are named.
  if (op.hasTag(at::Tag::data_dependent_output) || is_among("*_mask_left_aligned", call.schema)) {
    return kReadsValues;
  }
  const bool has_any_shape = op.hasTag(at::Tag::dynamic_output_shape) ||
                             is_among("_unique* unique_* masked_select", call.schema);
  return has_any_shape && !has_fixed_shape(call, is_constant) ? kShapeFromValues : nullptr;
}

const char* obstacle_in_composite(const c10::FunctionSchema& schema, bool has_storage_offset) {
  // These use their arguments' memory with no kernel in between.
  const bool reads = is_among(
      "_pad_packed_sequence _pack_padded_sequence* ctc_loss _reshape_from_tensor _sobol_engine_* "
      "_rowwise_prune _saturate_weight_to_fp16 choose_qparams_optimized fbgemm_* quantized_* "
      "_wrapped_* _grid_sampler_2d_cpu_fallback_backward",
      schema);
  const std::string& overload = schema.overload_name();
  if (reads || overload == "data" || overload == "tensor_indices_or_sections") return kReadsValues;
  if (is_among("from_file", schema)) return "reads a file";
  const bool counts_from_storage =
      has_storage_offset || is_among("set as_strided_scatter *storage_offset", schema);
  return counts_from_storage ? "addresses a tensor's storage directly" : nullptr;
}

// The parts of one_hot would read values. Without a derivative, max_pool1d fills its result itself.
bool is_recorded_whole(const c10::FunctionSchema& schema, bool needs_derivative) {
  return !needs_derivative && is_among("one_hot max_pool1d", schema);
}

bool checks_values(const c10::FunctionSchema& schema, bool has_whole_result) {
  if (is_among("div floor_divide fmod remainder", schema)) return has_whole_result;
  return is_among(
      "linalg_eig linalg_pinv _linalg_eig* _linalg_svd cholesky* _cholesky_* triangular_solve "
      "lu_unpack linalg_lu_solve binary_cross_entropy *hist* searchsorted segment_reduce "
      "masked_scatter _embedding_bag _embedding_bag_forward_only",
      schema);
}

bool writes_argument(const Call& call, size_t position) {
  const c10::FunctionSchema& schema = call.schema;
  const c10::Argument& argument = schema.arguments()[position];
  if (argument.alias_info() && argument.alias_info()->isWrite()) return true;
  // Schemas do not say that running statistics change.
  return argument.name().rfind("running_", 0) == 0 && !is_among("*backward*", schema) &&
         (!call["training"].isBool() || call["training"].toBool());
}

bool reads_argument(const c10::FunctionSchema& schema, size_t position) {
  if (schema.arguments()[position].is_out()) return false;
  if (position > 0) return true;
  if (is_among("*_like new_*", schema)) return false;
  return schema.name().back() != '_' ||
         !is_among(
             "copy fill zero bernoulli uniform normal random exponential cauchy geometric "
             "log_normal _foreach_zero _foreach_copy",
             schema);
}

bool only_allocates(const c10::FunctionSchema& schema) {
  return is_among("empty empty_* new_empty*", schema);
}

bool only_reshapes(const c10::OperatorHandle& op) {
  return op.hasTag(at::Tag::inplace_view) || is_among("record_stream _resize_output", op.schema());
}

std::optional<c10::OperatorHandle> out_variant_of(const c10::OperatorHandle& op, bool is_on_cpu) {
  const c10::FunctionSchema& schema = op.schema();
  // On a GPU, the range rules know only the functional forms.
  const bool is_wanted =
      (is_on_cpu && (op.hasTag(at::Tag::pointwise) || is_among("_softmax", schema))) ||
      is_among(
          "mm mv addmm bmm baddbmm addmv sum mean _log_softmax _softmax_backward_data "
          "_log_softmax_backward_data nll_loss_forward nll_loss_backward",
          schema);
  if (!is_wanted || schema.is_mutable()) return std::nullopt;
  const std::string own = schema.overload_name() + "_out";
  for (const char* overload : {own.c_str(), "out", "grad_input", "output", "IntList_out"}) {
    auto found = c10::Dispatcher::singleton().findSchema({schema.name(), overload});
    // A generated one calls the functional form and copies.
    if (found && !found->hasTag(at::Tag::generated) && takes_the_same(found->schema(), schema)) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace lantern::compile
