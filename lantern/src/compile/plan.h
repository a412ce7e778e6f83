// A tape that is ready to run: its kernels are chosen, their arguments built and its memory laid
// out. See Note [Replays].
#pragma once

#include "checks/range_rules.h"
#include "compile/fusion.h"
#include "compile/tape.h"

namespace lantern::compile {

class Plan {
 public:
  // Does the steps that leave lantern's kernels.
  class Host {
   public:
    virtual void repeat(size_t pause, const std::vector<at::Tensor>& tensors) = 0;
    virtual void set_gradient(size_t input, at::Tensor gradient) = 0;

   protected:
    ~Host() = default;
  };

  explicit Plan(Tape tape);

  const Tape& tape() const { return tape_; }

  // Before a run, for each input. `owner` is let go after the buffer's last step.
  void place(BufferId buffer, c10::Storage owner, void* data);
  // Passes on what is known of a GPU input's values, if a check may want it.
  void place_range(BufferId buffer, const at::Tensor& tensor);

  void run(Host* host);
  // After a failure, whether anything outside the plan has changed.
  bool has_acted() const { return has_acted_; }

  // These are for buffers that escape. Tensors on one buffer share a version, as views do.
  at::Tensor show(const View& view);
  const c10::Storage& owner_of(BufferId buffer) const { return slots_[buffer].owner; }

  // After a run, whether it has failed or not.
  void let_go();

 private:
  friend class RangeProof;
  friend class SegmentGraph;

  // Another way to do several tasks. See Note [Replays as graphs].
  struct Shortcut {
    virtual ~Shortcut() = default;
    // Gives how many it has done.
    virtual size_t run() = 0;
  };

  // Operators get tensors that are built once. Each buffer has a storage for those, which owns
  // nothing and is pointed at the buffer's memory of the moment.
  struct Slot {
    at::Tensor window;
    c10::Storage owner;
    at::Tensor shown;
    bool is_checked = false;
  };

  // One step, or several that are fused.
  struct Task {
    size_t step;  // the first
    std::optional<Fusion> fusion;
    torch::jit::Stack arguments;
    std::optional<RangeRules> ranges;
    std::vector<BufferId> allocated;                   // before it
    std::vector<std::pair<BufferId, BufferId>> taken;  // the first takes the second's memory
    std::vector<BufferId> released;                    // after it
    bool acts = false;
    std::shared_ptr<Shortcut> shortcut;  // from here on
  };

  // An input on a GPU that a check may look at, as it was placed.
  struct Ranged {
    at::Tensor input;
    at::Tensor window;
    int64_t version;
  };

  void make_tasks();
  void lay_out_memory();
  at::Tensor through_window(const View& view);
  void build_arguments(Task& task);

  void allocate(BufferId buffer);
  void adopt(const View& view, const at::Tensor& result);
  void run_operator(const Task& task, const Step& step);
  void run_kernel(const Task& task);
  void run_on_host(const Step& step, Host& host);
  void run_task(const Task& task, Host* host);
  void return_ranges();
  void pay_owed_zeros(size_t failed_step);

  Tape tape_;
  std::vector<Task> tasks_;
  std::vector<Slot> slots_;
  std::vector<void*> addresses_;
  std::vector<c10::Storage> blocks_;  // the memory of small buffers, kept from run to run
  std::vector<BufferId> unwritten_;   // those that escape and that no step touches
  std::vector<BufferId> borrowed_;    // those that may have an owner
  std::vector<Ranged> ranged_;
  torch::jit::Stack stack_;
  bool has_acted_ = false;
};

}  // namespace lantern::compile
