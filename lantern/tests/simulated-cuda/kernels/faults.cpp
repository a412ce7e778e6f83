// The ways in which a driver or cuDNN ends a process, or a graph goes wrong, on demand:
// SIMULATED_CUDA_FAULT=<abort|segfault|hang|error|wait|skip>:<operator>[:cudnn]

#include <ATen/Context.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "kernels.h"

namespace simulated {

namespace {

// Empty if no fault is asked of this operator.
std::string manner_for(const std::string& name) {
  const char* request = std::getenv("SIMULATED_CUDA_FAULT");
  if (!request || !*request) return "";
  std::istringstream parts(request);
  std::string manner, target, condition;
  for (std::string* part : {&manner, &target, &condition}) std::getline(parts, *part, ':');
  const bool is_spared = condition == "cudnn" && !at::globalContext().userEnabledCuDNN();
  return target == name && !is_spared ? manner : "";
}

}  // namespace

bool is_left_out_of_graphs(const std::string& name) { return manner_for(name) == "skip"; }

void fail_if_asked(const std::string& name) {
  const std::string manner = manner_for(name);
  if (manner.empty() || manner == "skip") return;
  if (manner == "wait") {
    const Status status = wait_for_device();
    TORCH_CHECK(status == kSuccess, "CUDA error: ", describe(status));
    return;
  }

  const std::string message = "Simulated fault in " + name + ": " + manner;
  TORCH_CHECK(manner != "error", "CUDA error: ", message);
  std::fprintf(stderr, "%s\n", message.c_str());
  if (manner == "abort") std::abort();
  if (manner == "segfault") std::raise(SIGSEGV);
  while (manner == "hang") pause();
  TORCH_CHECK(false,
              "SIMULATED_CUDA_FAULT must start with abort, segfault, hang, error, "
              "wait or skip");
}

}  // namespace simulated
