// Lets a recording see the checks that passed, so that a replay can make them again.
#pragma once

#include <ATen/core/Tensor.h>

#include "checks/call.h"

namespace lantern {

class CheckObserver {
 public:
  virtual void saw_preconditions(const std::vector<Precondition>& preconditions,
                                 const Call& call) = 0;
  virtual void saw_bounds(const at::Tensor& tensor, int64_t lowest, int64_t highest) = 0;

 protected:
  ~CheckObserver() = default;
};

inline CheckObserver* check_observer = nullptr;

}  // namespace lantern
