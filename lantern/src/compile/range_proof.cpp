#include "compile/range_proof.h"

#include <algorithm>

#include "base/error.h"
#include "checks/known_ranges.h"
#include "tensor/index.h"

namespace lantern::compile {
namespace {

bool contains(const std::vector<BufferId>& sorted, BufferId id) {
  return std::binary_search(sorted.begin(), sorted.end(), id);
}

void forget_ranges(const std::vector<at::Tensor>& tensors) {
  for (const at::Tensor& tensor : tensors) forget_range(tensor);
}

}  // namespace

RangeProof::RangeProof(Plan& plan, const Segment& segment) : plan_(plan) {
  std::vector<bool> is_wanted(plan.slots_.size());
  std::vector<bool> is_source(plan.slots_.size());
  // Later checks count too, as they would otherwise have to measure what the segment leaves.
  for (auto task = plan.tasks_.rbegin(); task != plan.tasks_.rend(); ++task) {
    if (task->step < segment.begin) break;
    const Step& step = plan.tape_.steps[task->step];
    const std::vector<BufferId> written = step.written();
    const bool feeds =
        std::any_of(written.begin(), written.end(), [&](auto id) { return is_wanted[id]; });
    if (!feeds && !step.is_check()) continue;
    const bool is_inside = task->step < segment.end;
    const bool has_rule = step.is_check() || (task->ranges && task->ranges->has_rule());
    for (const Operand& operand : step.operands) {
      const BufferId id = operand.view.buffer;
      if (!has_rule || !operand.is_read) continue;
      is_wanted[id] = true;
      if (is_inside && plan.slots_[id].is_checked && contains(segment.entering, id) &&
          !is_source[id]) {
        is_source[id] = true;
        sources_.push_back(plan.through_window(operand.view));
      }
    }
    if (!is_inside) continue;

    Link link{&*task, {at::Tensor(), at::Tensor()}};
    if (step.op && step.results.empty()) link.results[0] = task->arguments[0];
    for (const Operand& result : step.results) {
      if (result.item != Operand::kWhole || result.position >= link.results.size()) continue;
      link.results[result.position] = plan.through_window(result.view);
    }
    links_.push_back(std::move(link));
    for (const BufferId id : written) {
      (contains(segment.made, id) ? made_ : overwritten_).push_back(plan.slots_[id].window);
    }
  }
  std::reverse(links_.begin(), links_.end());
}

void RangeProof::follow(const Link& link) {
  const Plan::Task& task = *link.task;
  const Step& step = plan_.tape_.steps[task.step];
  if (task.ranges) {
    task.ranges->after(task.ranges->before({step.op.value().schema(), task.arguments}),
                       link.results);
  } else if (step.kind != Step::kFromOneBased) {
    plan_.run_kernel(task);
  } else if (const at::Tensor& positions = task.arguments[0].toTensor(); has_range(positions)) {
    note_range(link.results[0].toTensor(), range_from_one_based(positions));
  }
}

std::optional<size_t> RangeProof::follow_links() {
  const WithoutMeasuring blind;
  forget_ranges(made_);
  for (const Link& link : links_) {
    try {
      follow(link);
    } catch (const Failure&) {
      // They have not been written after all.
      forget_ranges(overwritten_);
      return link.task->step;
    }
  }
  return std::nullopt;
}

std::optional<size_t> RangeProof::find_doubt() {
  if (!follow_links()) return std::nullopt;
  for (const at::Tensor& source : sources_) {
    if (has_range(source)) measured_range(source);
  }
  return follow_links();
}

}  // namespace lantern::compile
