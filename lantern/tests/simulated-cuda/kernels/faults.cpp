// The ways in which a driver or cuDNN ends a process, on demand:
// SIMULATED_CUDA_FAULT=<abort|segfault|hang|error>:<operator>[:cudnn]

#include <ATen/Context.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "kernels.h"

namespace simulated {

void fail_if_asked(const std::string& name) {
  const char* request = std::getenv("SIMULATED_CUDA_FAULT");
  if (!request || !*request) return;
  std::istringstream parts(request);
  std::string manner, target, condition;
  for (std::string* part : {&manner, &target, &condition}) std::getline(parts, *part, ':');
  if (target != name) return;
  if (condition == "cudnn" && !at::globalContext().userEnabledCuDNN()) return;

  const std::string message = "Simulated fault in " + target + ": " + manner;
  TORCH_CHECK(manner != "error", "CUDA error: ", message);
  std::fprintf(stderr, "%s\n", message.c_str());
  if (manner == "abort") std::abort();
  if (manner == "segfault") std::raise(SIGSEGV);
  while (manner == "hang") pause();
  TORCH_CHECK(false, "SIMULATED_CUDA_FAULT must start with abort, segfault, hang or error");
}

}  // namespace simulated
