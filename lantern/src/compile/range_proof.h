// Makes a segment's checks before it is launched, from known ranges alone. See Note [Known ranges].
#pragma once

#include "compile/plan.h"
#include "compile/segments.h"

namespace lantern::compile {

class RangeProof {
 public:
  RangeProof(Plan& plan, const Segment& segment);

  // The first check that it cannot show to pass, if any. It waits only to measure entering buffers
  // whose known ranges do not serve. Those that leave get the ranges that they will have.
  std::optional<size_t> find_doubt();

 private:
  // A check, or a step on whose ranges one depends.
  struct Link {
    const Plan::Task* task;
    torch::jit::Stack results;
  };

  std::optional<size_t> follow_links();
  void follow(const Link& link);

  Plan& plan_;
  std::vector<Link> links_;
  std::vector<at::Tensor> sources_;  // of the ranges, among the entering buffers
  std::vector<at::Tensor> made_;
  std::vector<at::Tensor> overwritten_;
};

}  // namespace lantern::compile
