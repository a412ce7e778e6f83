// Kernels of ours that stand in the dispatcher in place of faulty or slow ones of libtorch's.
#pragma once

#include <ATen/core/Tensor.h>
#include <torch/library.h>

namespace lantern {

// Whether it is float32 on the CPU, with no names, lazy sign or other layout.
inline bool is_plain_float(const at::Tensor& x, int64_t rank) {
  constexpr auto kCpu = c10::BackendComponent::CPUBit;
  static const c10::DispatchKeySet plain = c10::DispatchKeySet(c10::DispatchKey::CPU) |
                                           c10::getAutogradRelatedKeySetFromBackend(kCpu) |
                                           c10::getAutocastRelatedKeySetFromBackend(kCpu);
  return x.key_set() == plain && x.dim() == rank && x.scalar_type() == at::kFloat;
}

inline void replace_kernel(const char* name, torch::CppFunction kernel) {
  // The dispatcher warns when a kernel is replaced.
  struct NoWarnings : c10::WarningHandler {
    void process(const c10::Warning& /*warning*/) override {}
  } silence;
  const c10::WarningUtils::WarningHandlerGuard quietly(&silence);
  // Never destroyed: that would take the kernels away while the process exits.
  static auto& library =
      *new torch::Library(torch::Library::IMPL, "aten", std::nullopt, __FILE__, __LINE__);
  library.impl(name, std::move(kernel));
}

// For an operator that is made of others. vmap() keeps a kernel of its own for each of those.
template <typename Function>
void replace_composite(const char* name, Function function) {
  for (const auto key :
       {c10::DispatchKey::CompositeImplicitAutograd, c10::DispatchKey::FuncTorchBatched}) {
    replace_kernel(name, torch::dispatch(key, Function(function)));
  }
}

}  // namespace lantern
