// What a recording must know of an operator, and its schema does not say.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <c10/util/FunctionRef.h>

#include "checks/call.h"

namespace lantern::compile {

// Why a call that reaches its kernel cannot be replayed, or null.
const char* obstacle_in_kernel(const c10::OperatorHandle& op, const Call& call,
                               c10::function_ref<bool(const at::Tensor&)> is_constant);

// The same for an operator that the host calls.
const char* obstacle_in_composite(const c10::FunctionSchema& schema, bool has_storage_offset);

// Whether to record a composite operator as one step, because its parts cannot be recorded.
bool is_recorded_whole(const c10::FunctionSchema& schema, bool needs_derivative);

// Whether its kernel refuses some values, which none of our own checks has done before it.
bool checks_values(const c10::FunctionSchema& schema, bool has_whole_result);

bool writes_argument(const Call& call, size_t position);
bool reads_argument(const c10::FunctionSchema& schema, size_t position);

// Whether its result has no values yet.
bool only_allocates(const c10::FunctionSchema& schema);

// Whether it changes a tensor's shape or storage, and none of the values.
bool only_reshapes(const c10::OperatorHandle& op);

// An overload that writes the same bits to memory that it is given.
std::optional<c10::OperatorHandle> out_variant_of(const c10::OperatorHandle& op, bool is_on_cpu);

inline constexpr const char* kReadsValues = "reads a tensor's values";

}  // namespace lantern::compile
