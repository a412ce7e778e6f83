// Note [Known ranges]
//
// A GPU kernel that meets a bad index ruins the device for the rest of the process, so indices are
// checked first. But reading them back makes the host wait for all the work that it has queued. So
// lantern keeps what it can know about a GPU tensor's values without looking:
//
//   y = labels.to(cuda)       seen on the host: 1 to 10
//   k = scores.argmax(1)      by a rule of range_rules.cpp: 0 to scores.size(1) - 1
//   nll_loss(x, y - 1)        0 to 9 fits ten classes, so nothing is read
//
// A range belongs to a storage and so serves its views. It may be wider than the values, never
// narrower: it is dropped at a write, and ignored once the tensor's version has changed. A check
// that the known range does not pass measures the tensor, with one wait.
#pragma once

#include <ATen/core/Tensor.h>
#include <lantern.h>

#include "checks/range.h"

namespace lantern {

// Whether it is a dense tensor of real numbers with at least one value.
bool has_range(const at::Tensor& tensor);

inline bool is_on_gpu(const at::Tensor& tensor) {
  return tensor.defined() && !tensor.is_cpu() && !tensor.is_meta();
}

// Never waits. A tensor on the CPU is scanned if it could be indices or is small.
std::optional<Range> known_range(const at::Tensor& tensor);

// The narrowest range of a tensor that has one. On a GPU it waits.
Range measured_range(const at::Tensor& tensor);

// While one lives, measuring a tensor on a GPU fails.
struct WithoutMeasuring {
  WithoutMeasuring();
  WithoutMeasuring(const WithoutMeasuring&) = delete;
  ~WithoutMeasuring();
};

// The known range if `passes` it, and otherwise the measured one.
template <typename Test>
Range range_for_check(const at::Tensor& tensor, Test passes) {
  const std::optional<Range> known = tensor.is_cpu() ? std::nullopt : known_range(tensor);
  return known && passes(*known) ? *known : measured_range(tensor);
}

// For a new tensor. `range` is that of its values before they were converted to its dtype.
void note_range(const at::Tensor& tensor, const std::optional<Range>& range);

// Call it before writing to a tensor. It gives the range that the whole storage had.
std::optional<Range> forget_range(const at::Tensor& tensor);

// After writing values in `written` to all of a tensor, which may be a part of its storage.
void note_write(const at::Tensor& tensor, const std::optional<Range>& before,
                const std::optional<Range>& written);

void tensor_bounds(lantern_tensor tensor, int32_t measure, lantern_bounds* bounds);

}  // namespace lantern
