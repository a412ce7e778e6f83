// libtorch leaves some rules for batches and forward derivatives to PyTorch's Python, and a few of
// its own are wrong or slow. Each of ours computes the operator from others that have both.
#pragma once

namespace lantern::transform {

void add_missing_rules();

}  // namespace lantern::transform
