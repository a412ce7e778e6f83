// libtorch leaves some rules for batches and forward derivatives to PyTorch's Python, and gets a
// few wrong. Each of ours computes the operator from others that have both.
#pragma once

namespace lantern::transform {

void add_missing_rules();

}  // namespace lantern::transform
