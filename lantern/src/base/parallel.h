// Work on libtorch's threads.
#pragma once

#include <c10/util/FunctionRef.h>

#include <cstdint>

namespace lantern {

// Calls `work` with each number below `count`. A thread gets at least `grain` of them.
void in_parallel(int64_t count, int64_t grain, c10::function_ref<void(int64_t)> work);

}  // namespace lantern
