#include "compile/segment_graph.h"

#include <ATen/ops/_foreach_copy.h>
#include <ATen/ops/empty.h>
#include <c10/util/ScopeExit.h>

#include <algorithm>

#include "base/recording.h"
#include "checks/known_ranges.h"
#include "compile/graph_check.h"
#include "device/allocator.h"
#include "device/cuda_graph.h"
#include "device/kept_graphs.h"
#include "tensor/index.h"

namespace lantern::compile {
namespace {

// Each cut costs a trial.
constexpr int kMostCuts = 16;
// A graph has paid for its trial after this many launches.
constexpr int64_t kWorthwhileLaunches = 32;
constexpr int64_t kLongestPause = 1024;

// Runs of bytes, which stay the same tensors from launch to launch.
struct Copies {
  std::vector<at::Tensor> to;
  std::vector<at::Tensor> from;

  void add(const at::Tensor& target, const at::Tensor& source) {
    to.push_back(target);
    from.push_back(source);
  }

  void run() const {
    if (to.size() > 2) return at::_foreach_copy_(to, from);
    for (size_t i = 0; i < to.size(); ++i) to[i].copy_(from[i]);
  }
};

template <typename Tasks>
size_t task_from(const Tasks& tasks, size_t step) {
  const auto is_earlier = [&](const auto& task) { return task.step < step; };
  return std::partition_point(tasks.begin(), tasks.end(), is_earlier) - tasks.begin();
}

void end_loan(void* owner) { delete static_cast<c10::Storage*>(owner); }

// The same memory, marked so that a later segment knows that its address lasts.
c10::Storage as_loan(const c10::Storage& owner) {
  return {c10::Storage::use_byte_size_t(), owner.nbytes(),
          c10::DataPtr(owner.mutable_data(), new c10::Storage(owner), end_loan, owner.device())};
}

bool is_loan(const c10::Storage& owner) {
  return owner && owner.data_ptr().get_deleter() == end_loan;
}

}  // namespace

struct SegmentGraph::Captured {
  std::unique_ptr<CudaGraph> graph;
  Copies before;
  Copies after;
  std::vector<c10::Storage> loans;  // as the segment lists them

  bool is_lent() const {
    return std::any_of(loans.begin(), loans.end(),
                       [](const c10::Storage& loan) { return loan.use_count() > 1; });
  }
};

std::unique_ptr<Plan> SegmentGraph::plan_for(Tape tape) {
  auto plan = std::make_unique<Plan>(std::move(tape));
  add_to(*plan, 0, plan->tape_.steps.size(), 0);
  return plan;
}

void SegmentGraph::add_to(Plan& plan, size_t begin, size_t end, int cuts) {
  for (Segment& segment : find_segments(plan.tape_, begin, end)) {
    const auto made = std::make_shared<SegmentGraph>(plan, std::move(segment), cuts);
    plan.tasks_[made->first_task_].shortcut = made;
  }
}

SegmentGraph::SegmentGraph(Plan& plan, Segment segment, int cuts)
    : plan_(plan),
      segment_(std::move(segment)),
      cuts_(cuts),
      first_task_(task_from(plan.tasks_, segment_.begin)),
      tasks_(&plan.tasks_[first_task_], task_from(plan.tasks_, segment_.end) - first_task_),
      proof_(plan, segment_),
      tracks_(segment_.entering.size()) {
  for (const Plan::Task& task : tasks_) {
    acts_ = acts_ || task.acts;
    std::copy_if(task.released.begin(), task.released.end(), std::back_inserter(released_),
                 [&](BufferId id) {
                   return !std::binary_search(segment_.made.begin(), segment_.made.end(), id);
                 });
  }
}

size_t SegmentGraph::run() {
  // A check that failed in the last run was rightly doubted.
  obstacle_.reset();
  if (!launch_or_capture()) run_plainly();
  if (obstacle_ || is_given_up_) plan_.tasks_[first_task_].shortcut.reset();
  if (obstacle_ && cuts_ < kMostCuts) {
    add_to(plan_, segment_.begin, *obstacle_, cuts_ + 1);
    add_to(plan_, *obstacle_ + 1, segment_.end, cuts_ + 1);
  }
  return tasks_.size();
}

void SegmentGraph::run_plainly() {
  for (const Plan::Task& task : tasks_) plan_.run_task(task, nullptr);
}

bool SegmentGraph::launch_or_capture() {
  // A profiler or a recording must see the operators.
  if (is_profiling || is_recording()) return false;
  if (!is_on_default_stream(segment_.device)) return false;
  std::shared_ptr<Captured> captured = captured_.lock();
  const bool is_spoiled = follow_addresses(captured != nullptr);
  if (launches_ > 0 && (!captured || is_spoiled)) {
    captured.reset();
    pause();
  }
  if (!captured) return calls_to_wait_-- <= 0 && capture_on_trial();
  if (captured->is_lent()) return false;
  try {
    place_results(*captured);
  } catch (const c10::OutOfMemoryError&) {
    pause();
    return false;
  }
  obstacle_ = proof_.find_doubt();
  if (!obstacle_) launch(*captured);
  return !obstacle_;
}

// Gives whether the graph no longer suits the addresses.
bool SegmentGraph::follow_addresses(bool has_graph) {
  bool is_spoiled = false;
  for (size_t i = 0; i < tracks_.size(); ++i) {
    const BufferId id = segment_.entering[i];
    Track& track = tracks_[i];
    const bool moves = track.address && track.address != plan_.addresses_[id];
    track.address = plan_.addresses_[id];
    track.has_moved = !has_graph && (track.has_moved || moves);
    const bool spoils =
        track.is_copied ? track.graphs_spoiled < 2 && is_loan(plan_.slots_[id].owner) : moves;
    if (!has_graph || !spoils) continue;
    ++track.graphs_spoiled;
    is_spoiled = true;
  }
  return is_spoiled;
}

// Pauses double, so that graphs which never last cost next to nothing.
void SegmentGraph::pause() {
  keeper_.reset();
  captured_.reset();
  if (std::exchange(launches_, 0) >= kWorthwhileLaunches) next_pause_ = 1;
  calls_to_wait_ = std::exchange(next_pause_, std::min(2 * next_pause_, kLongestPause));
}

// Gives whether the device has room for them and the rest of the graph.
bool SegmentGraph::choose_copies() {
  int64_t bytes = segment_.peak_bytes;
  for (size_t i = 0; i < tracks_.size(); ++i) {
    const BufferId id = segment_.entering[i];
    Track& track = tracks_[i];
    const bool moves = track.has_moved || plan_.tape_.buffers[id].origin == Origin::kComputed;
    track.is_copied = track.graphs_spoiled >= 2 || (moves && !is_loan(plan_.slots_[id].owner));
    if (track.is_copied) bytes += static_cast<int64_t>(plan_.tape_.buffers[id].bytes);
  }
  return has_room_for_graph(segment_.device, bytes);
}

bool SegmentGraph::capture_on_trial() {
  is_given_up_ = !offers_graphs(segment_.device);
  if (is_given_up_ || !choose_copies()) {
    pause();
    return false;
  }
  std::vector<at::Tensor> overwritten;
  for (const BufferId id : segment_.overwritten) overwritten.push_back(plan_.slots_[id].window);
  const auto forget_overwritten = [&] {
    for (const at::Tensor& window : overwritten) forget_range(window);
  };
  obstacle_ = proof_.find_doubt();
  forget_overwritten();
  if (obstacle_) return false;

  std::vector<at::Tensor> outcomes;
  for (const View& view : segment_.outcomes) outcomes.push_back(plan_.through_window(view));
  std::vector<c10::Storage> owners;
  for (const BufferId id : released_) owners.push_back(plan_.slots_[id].owner);
  Checkpoint checkpoint(overwritten, segment_.device);
  const auto go_back = [&] {
    checkpoint.restore();
    forget_overwritten();
    for (const BufferId id : segment_.made) plan_.slots_[id].owner = {};
    for (size_t i = 0; i < owners.size(); ++i) plan_.slots_[released_[i]].owner = owners[i];
  };

  run_plainly();
  try {
    const Outcome expected(outcomes, segment_.device);
    go_back();
    if (const std::shared_ptr<Captured> captured = capture()) {
      place_results(*captured);
      launch(*captured);
      if (expected.agrees_with({outcomes, segment_.device})) return true;
    }
    is_given_up_ = true;
  } catch (const c10::OutOfMemoryError&) {
    drop_graphs();
  }
  pause();
  go_back();
  return false;
}

// Null if it fails, perhaps with an obstacle.
std::shared_ptr<SegmentGraph::Captured> SegmentGraph::capture() {
  auto captured = std::make_shared<Captured>();
  int64_t bytes = 0;
  // Swapped in and out behind the plan's back, which would forget the buffers' ranges.
  std::vector<std::pair<c10::Storage, c10::DataPtr>> places;
  for (size_t i = 0; i < tracks_.size(); ++i) {
    if (!tracks_[i].is_copied) continue;
    const BufferId id = segment_.entering[i];
    const at::Tensor& window = plan_.slots_[id].window;
    const at::Tensor place = at::empty(window.sizes(), window.options());
    captured->before.add(place, window);
    if (std::binary_search(segment_.overwritten.begin(), segment_.overwritten.end(), id)) {
      captured->after.add(window, place);
    }
    places.emplace_back(window.storage(), c10::DataPtr(place.mutable_data_ptr(), segment_.device));
    bytes += place.numel();
  }
  const auto swap_places = [&] {
    for (auto& [window, place] : places) place = window.set_data_ptr(std::move(place));
  };

  std::exception_ptr shortage;
  const auto pool = segment_.lent.empty() ? CudaGraph::Pool::kShared : CudaGraph::Pool::kOwn;
  swap_places();
  auto swapping_back = c10::make_scope_exit(swap_places);
  captured->graph = CudaGraph::capture(segment_.device, pool, [&] {
    try {
      for (const Plan::Task& task : tasks_) {
        obstacle_ = task.step;
        capture_task(task);
      }
    } catch (const c10::OutOfMemoryError&) {
      shortage = std::current_exception();
    }
    obstacle_.reset();
  });
  if (shortage) std::rethrow_exception(shortage);
  if (!captured->graph) return nullptr;

  for (const BufferId id : segment_.lent)
    captured->loans.push_back(as_loan(plan_.slots_[id].owner));
  for (const BufferId id : segment_.given) {
    const size_t size = plan_.tape_.buffers[id].bytes;
    c10::Storage place(c10::Storage::use_byte_size_t(), size,
                       c10::DataPtr(plan_.addresses_[id], segment_.device));
    captured->after.add(plan_.slots_[id].window, View::of_bytes(id, size).on(std::move(place)));
  }
  keeper_ = keep_graph(segment_.device, captured, bytes);
  captured_ = captured;
  return captured;
}

void SegmentGraph::capture_task(const Plan::Task& task) {
  const Step& step = plan_.tape_.steps[task.step];
  for (const BufferId id : task.allocated) plan_.allocate(id);
  if (step.kind == Step::kFromOneBased) {
    plan_.adopt(step.results[0].view, any_from_one_based(task.arguments[0].toTensor()));
  } else if (step.op) {
    Plan::Task bare;
    bare.step = task.step;
    bare.arguments = task.arguments;
    for (const Operand& operand : step.operands) {
      // In a graph, attention has made its seed on the device.
      const c10::Storage& owner = plan_.slots_[operand.view.buffer].owner;
      if (owner && owner.device() != plan_.tape_.buffers[operand.view.buffer].device) {
        bare.arguments[operand.position] = operand.view.on(owner);
      }
    }
    plan_.run_kernel(bare);
  }
  for (const BufferId id : task.released) {
    if (std::binary_search(segment_.made.begin(), segment_.made.end(), id)) {
      plan_.slots_[id].owner = {};
    }
  }
}

void SegmentGraph::place_results(const Captured& captured) {
  for (const auto* buffers : {&segment_.given, &segment_.blank}) {
    for (const BufferId id : *buffers) plan_.allocate(id);
  }
  for (size_t i = 0; i < captured.loans.size(); ++i) {
    plan_.place(segment_.lent[i], captured.loans[i], captured.loans[i].mutable_data());
  }
}

void SegmentGraph::launch(const Captured& captured) {
  ++launches_;
  captured.before.run();
  plan_.has_acted_ = plan_.has_acted_ || acts_;
  captured.graph->launch();
  captured.after.run();
  for (const BufferId id : segment_.overwritten) forget_range(plan_.slots_[id].window);
  for (const BufferId id : released_) plan_.slots_[id].owner = {};
}

}  // namespace lantern::compile
