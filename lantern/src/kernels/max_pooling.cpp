#include "kernels/max_pooling.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/max_pool2d_with_indices_cpu_dispatch.h>
#include <c10/util/bit_cast.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "kernels/replace.h"

namespace lantern {
namespace {

constexpr int64_t kWorthAThread = 32768;  // pixels

bool all_are(at::IntArrayRef sizes, int64_t value) {
  return (sizes.size() == 1 || sizes.size() == 2) && sizes.front() == value &&
         sizes.back() == value;
}

struct Pixel {
  float value;
  int32_t position;
};

// The first of the greatest pixels wins, or the last NaN. The mask lets the compiler use vectors.
Pixel greater(Pixel first, Pixel second) {
  const int32_t mask =
      -static_cast<int32_t>((second.value > first.value) | std::isnan(second.value));
  const auto pick = [mask](int32_t a, int32_t b) { return (a & ~mask) | (b & mask); };
  return {c10::bit_cast<float>(
              pick(c10::bit_cast<int32_t>(first.value), c10::bit_cast<int32_t>(second.value))),
          pick(first.position, second.position)};
}

void pool_row(const float* image, int32_t start, int32_t width, float* values, int64_t* positions) {
  const float* upper = image + start;
  const float* lower = upper + width;
  for (int64_t i = 0; i < width / 2; ++i) {
    const int32_t corner = start + 2 * static_cast<int32_t>(i);
    const Pixel best =
        greater(greater({upper[2 * i], corner}, {upper[2 * i + 1], corner + 1}),
                greater({lower[2 * i], corner + width}, {lower[2 * i + 1], corner + width + 1}));
    values[i] = best.value;
    positions[i] = best.position;
  }
}

// Only for the usual window, 2 by 2 with no overlap.
std::tuple<at::Tensor, at::Tensor> max_pool(const at::Tensor& input, at::IntArrayRef window,
                                            at::IntArrayRef stride, at::IntArrayRef padding,
                                            at::IntArrayRef dilation, bool ceil_mode) {
  const bool is_usual =
      all_are(window, 2) && (stride.empty() || all_are(stride, 2)) && all_are(padding, 0) &&
      all_are(dilation, 1) && !ceil_mode && is_plain_float(input, 4) &&
      input.numel() >= kWorthAThread && input.is_contiguous() &&
      input.suggest_memory_format() == at::MemoryFormat::Contiguous &&
      std::min(input.size(2), input.size(3)) >= 2 && input.size(2) * input.size(3) <= INT32_MAX;
  if (!is_usual) {
    return at::cpu::max_pool2d_with_indices(input, window, stride, padding, dilation, ceil_mode);
  }
  const int64_t height = input.size(2);
  const int64_t width = input.size(3);
  const at::DimVector sizes{input.size(0), input.size(1), height / 2, width / 2};
  const at::Tensor values = at::empty(sizes, input.options());
  const at::Tensor positions = at::empty(sizes, input.options().dtype(at::kLong));
  const auto* images = static_cast<const float*>(input.const_data_ptr());
  auto* all_values = static_cast<float*>(values.data_ptr());
  auto* all_positions = static_cast<int64_t*>(positions.data_ptr());
  const int64_t grain = std::max<int64_t>(1, kWorthAThread / (height * width));
  in_parallel(sizes[0] * sizes[1], grain, [&](int64_t image) {
    for (int64_t row = 0; row < sizes[2]; ++row) {
      const int64_t first = (image * sizes[2] + row) * sizes[3];
      pool_row(images + image * height * width, static_cast<int32_t>(2 * row * width),
               static_cast<int32_t>(width), all_values + first, all_positions + first);
    }
  });
  return {values, positions};
}

}  // namespace

void speed_up_max_pooling() {
  replace_kernel("max_pool2d_with_indices", torch::dispatch(c10::kCPU, TORCH_FN(max_pool)));
}

}  // namespace lantern
