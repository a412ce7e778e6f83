// A default for each function of the real library. CMakeLists.txt lists them and chooses by name.

#include "library.h"

#define DEFAULT(name, status) \
  extern "C" __attribute__((weak)) int name() { return status; }

#define SUCCEEDS(name) DEFAULT(name, 0)
#define NEEDS_CONTEXT(name) DEFAULT(name, simulated::use_context())
#define LAUNCHES(name) DEFAULT(name, launch_in_library(#name, library_stream))
// A library with a CUDA runtime of its own, such as cuSOLVER or NCCL, then finds no driver.
#define IS_ABSENT(name) DEFAULT(name, simulated::kNotFound)

#include "functions.inc"
