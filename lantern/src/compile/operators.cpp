#include "compile/operators.h"

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <array>

namespace lantern::compile {
namespace {

constexpr const char* kShapeFromValues = "makes a tensor whose shape depends on values";

bool is_mask(const c10::IValue& index) {
  return index.isTensor() && index.toTensor().defined() &&
         (index.toTensor().scalar_type() == at::kBool ||
          index.toTensor().scalar_type() == at::kByte);
}

bool has_fixed_shape(const Call& call) {
  if (is_among("index", call.schema)) {
    const auto indices = call["indices"].toListRef();
    return std::none_of(indices.begin(), indices.end(), is_mask);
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

const char* obstacle_in_kernel(const c10::OperatorHandle& op, const Call& call) {
  if (call.schema.name().rfind("aten::", 0) != 0) return "calls an operator of another library";
  if (op.hasTag(at::Tag::data_dependent_output)) return kReadsValues;
  if (op.hasTag(at::Tag::dynamic_output_shape) && !has_fixed_shape(call)) return kShapeFromValues;
  // libtorch omits the tag from these.
  if (is_among("_unique* unique_* *histogramdd* segment_reduce masked_select", call.schema)) {
    return kShapeFromValues;
  }
  if (is_among("_cudnn_rnn", call.schema) && call["dropout"].toDouble() > 0 &&
      call["train"].toBool()) {
    return "uses dropout inside one of cuDNN's recurrent layers, which keeps its own random state";
  }
  return nullptr;
}

const char* obstacle_in_composite(std::string_view name, std::string_view overload) {
  // These read their arguments' memory before any kernel runs.
  constexpr std::array<std::string_view, 3> kReaders{"aten::_pad_packed_sequence", "aten::ctc_loss",
                                                     "aten::_pack_padded_sequence"};
  const bool reads = std::find(kReaders.begin(), kReaders.end(), name) != kReaders.end() ||
                     overload == "data" || overload == "tensor_indices_or_sections";
  if (reads) return kReadsValues;
  const bool counts_from_storage = name.rfind("aten::as_strided", 0) == 0 || name == "aten::set_";
  return counts_from_storage ? "addresses a tensor's storage directly" : nullptr;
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
