// Note [Room for graphs]
//
// A graph holds its memory between launches, where eager work would give it back. So graphs are a
// cache, which takes only what the device can spare:
//
// 1. Together they hold at most a quarter of the device. A new one must leave half of it available.
// 2. All are dropped when the allocator needs a new block and less than a third is available, or an
//    allocation has failed. That one is then tried again: Note [Collection].
// 3. cuda_empty_cache() drops them too.
#pragma once

#include <c10/core/Device.h>

#include <cstdint>
#include <memory>

namespace lantern {

bool has_room_for_graph(c10::Device device, int64_t bytes);

// Keeps whatever owns a graph until the graphs are dropped, or the result is destroyed. Its user
// holds only a weak pointer between launches. `bytes` is what it holds beside the graph's pool.
std::shared_ptr<void> keep_graph(c10::Device device, std::shared_ptr<void> owner, int64_t bytes);

void drop_graphs();

// For when the allocator has no free block.
void drop_graphs_if_short(c10::Device device);

}  // namespace lantern
