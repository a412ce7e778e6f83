#include "base/parallel.h"

#include <ATen/TensorIterator.h>
#include <ATen/ops/arange.h>

namespace lantern {

// Through an iterator over the numbers: at::parallel_for() would need this library to be compiled
// for the same OpenMP.
void in_parallel(int64_t count, int64_t grain, c10::function_ref<void(int64_t)> work) {
  const at::Tensor numbers = at::arange(count, at::dtype(at::kLong).device(at::kCPU));
  const auto work_on_each = [&](char** data, const int64_t* strides, int64_t size, int64_t rows) {
    for (int64_t i = 0; i < size * rows; ++i) {
      const char* number = data[0] + i % size * strides[0] + i / size * strides[1];
      work(*reinterpret_cast<const int64_t*>(number));
    }
  };
  at::TensorIteratorConfig().add_const_input(numbers).build().for_each(work_on_each, grain);
}

}  // namespace lantern
