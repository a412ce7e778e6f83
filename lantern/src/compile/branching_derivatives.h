// libtorch's derivatives of a few operators look at values to choose a formula: that of prod() asks
// whether a factor is zero. Each is recorded as one step, in which a replay chooses afresh.
#pragma once

#include "compile/recorder.h"

namespace lantern::compile {

bool has_branching_derivative(const c10::FunctionSchema& schema, const at::Tensor& self);

// The recorder's last step is such an operator, and has made `result` from `self`.
void record_derivative_as_one_step(Recorder& recorder, const at::Tensor& self,
                                   const at::Tensor& result);

}  // namespace lantern::compile
