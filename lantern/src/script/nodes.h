// A graph as plain values, for a host that translates it.
#pragma once

#include <torch/csrc/jit/ir/ir.h>

namespace lantern::script {

// As LANTERN_SCRIPT_NODES describes it.
c10::IValue described(const torch::jit::Block& block);

}  // namespace lantern::script
