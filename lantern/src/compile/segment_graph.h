// Note [Replays as graphs]
//
// On a GPU, a run of steps that needs nothing of the host is a segment. It runs plainly once, and
// then becomes a CUDA graph: Note [CUDA graphs]. A graph's addresses are fixed, so each buffer that
// crosses the segment's ends needs a rule:
//
//   enters, and stays put (a weight)       used where it is; if it moves, the graph is made again
//   enters, and moves (a batch)            copied to a place of the graph's, and back if written
//   leaves for the host (a loss)           copied to new memory
//   leaves for later steps (activations)   lent; the segment runs plainly until it comes back
//
// A graph holds no check. range_proof.h makes them before each launch.
//
// A new graph is trusted only after a trial: the steps run plainly, what they wrote is put back,
// and the graph must then give the same. Whatever goes wrong, the steps can still run plainly:
//
//   a step cannot be captured, or a check cannot be made in advance   the segment is cut there
//   the trial finds other values                                      it is no segment any more
//   memory is short, or a buffer has moved                            a new try, after a pause
#pragma once

#include "compile/range_proof.h"

namespace lantern::compile {

class SegmentGraph final : public Plan::Shortcut {
 public:
  // A plan that has one of these for each of its segments.
  static std::unique_ptr<Plan> plan_for(Tape tape);

  SegmentGraph(Plan& plan, Segment segment, int cuts);
  size_t run() override;

 private:
  struct Captured;

  // Where an entering buffer has been.
  struct Track {
    void* address = nullptr;
    bool has_moved = false;  // since there last was a graph
    bool is_copied = false;
    int graphs_spoiled = 0;
  };

  static void add_to(Plan& plan, size_t begin, size_t end, int cuts);

  // Each gives false if the tasks are still to be run.
  bool launch_or_capture();
  bool capture_on_trial();

  void run_plainly();
  bool follow_addresses(bool has_graph);
  void pause();
  bool choose_copies();
  std::shared_ptr<Captured> capture();
  void capture_task(const Plan::Task& task);
  void place_results(const Captured& captured);
  void launch(const Captured& captured);

  Plan& plan_;
  Segment segment_;
  int cuts_;  // that have led to this segment
  size_t first_task_;
  c10::ArrayRef<Plan::Task> tasks_;
  RangeProof proof_;
  std::vector<Track> tracks_;
  std::vector<BufferId> released_;  // among the entering buffers
  bool acts_ = false;

  std::shared_ptr<void> keeper_;  // Note [Room for graphs]
  std::weak_ptr<Captured> captured_;
  int64_t launches_ = 0;
  int64_t calls_to_wait_ = 1;
  int64_t next_pause_ = 1;
  std::optional<size_t> obstacle_;  // the step at which to cut
  bool is_given_up_ = false;
};

}  // namespace lantern::compile
