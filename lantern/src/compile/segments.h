// The runs of steps that can be CUDA graphs, and the buffers that cross their ends.
#pragma once

#include "compile/tape.h"

namespace lantern::compile {

struct Segment {
  size_t begin;
  size_t end;
  c10::Device device;

  std::vector<BufferId> entering;     // but for constants
  std::vector<BufferId> overwritten;  // among those
  std::vector<BufferId> made;         // those that a step of the segment is the first to touch

  // Those of `made` that outlast the segment.
  std::vector<BufferId> given;  // to the host, which may keep them
  std::vector<BufferId> lent;   // to later steps, or to a compiled backward pass
  std::vector<BufferId> blank;  // with no values that matter

  std::vector<View> outcomes;  // all that it leaves with defined values
  int64_t peak_bytes = 0;      // of `made`
};

// Those among the steps from `begin` to before `end`.
std::vector<Segment> find_segments(const Tape& tape, size_t begin, size_t end);

}  // namespace lantern::compile
