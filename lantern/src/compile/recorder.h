// Writes a tape of the operators that run on this thread. See Note [Replays].
#pragma once

#include <string>
#include <unordered_map>

#include "autograd/host_callback.h"
#include "checks/observer.h"
#include "compile/call_log.h"
#include "compile/modes.h"
#include "compile/tape.h"

namespace lantern::compile {

// Whether a tape can hold it.
bool is_plain(const at::Tensor& tensor);

// Whether something else runs when a backward pass reaches this leaf.
bool has_hooks(const at::Tensor& leaf);

// What a backward pass does when it reaches a tensor.
enum class Standing : uint8_t { kStops, kAccumulates, kPassesOn, kRetains };
Standing standing_of(const at::Tensor& tensor);

class Recorder final : public CheckObserver {
 public:
  // A tensor as it was when the recording began.
  struct Input {
    at::Tensor tensor;
    std::optional<View> view;  // none unless it is plain
    bool requires_grad;
    Standing standing;
    NodePointer history;
    int64_t version;
  };

  // The one that exists, if any.
  static Recorder* current();

  explicit Recorder(const std::vector<at::Tensor>& given);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  bool is_active() const { return refusal.empty() && !is_paused && !is_in_one_step; }
  // The first reason stands. It completes "The function ...".
  void refuse(const std::string& reason);
  void end_refused_rehearsal() const;

  // Runs the operator, whose arguments are on the stack.
  void observe(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack& stack);
  void saw_preconditions(const std::vector<Precondition>& preconditions, const Call& call) override;
  void saw_bounds(const at::Tensor& tensor, int64_t lowest, int64_t highest) override;

  // For a tensor from the host, which must be an input or come from one of the steps.
  std::optional<View> known_view(const at::Tensor& tensor);
  std::optional<View> find_view(const at::Tensor& tensor) const;
  bool is_constant(const at::Tensor& tensor) const;
  std::optional<size_t> input_number(const at::Tensor& tensor) const;

  void add_constant(const at::Tensor& tensor);
  View add_input(const at::Tensor& tensor);
  // The host has asked for this tensor without values, so any will do.
  void accept_unfilled(const at::Tensor& tensor);
  // A step that the dispatcher has not shown.
  Step& add_step(Step::Kind kind, const std::vector<at::Tensor>& operands);
  void add_result(Step& step, const at::Tensor& result, bool is_fixed);
  // Adds a step for each input that has been given another gradient.
  void note_new_gradients();

  Tape tape;
  CallLog log;
  // Those that were given, and then the gradient of each.
  std::vector<Input> inputs;
  size_t given_count;
  size_t input_buffer_count = 0;  // Their buffers come first.
  Modes modes = current_modes(false);
  uint64_t first_node = 0;  // the sequence number from which autograd's nodes are new
  std::string refusal;
  bool is_paused = false;
  bool is_in_one_step = false;  // See branching_derivatives.h.
  size_t pause_count = 0;
  bool uses_gradients = false;
  bool runs_backward = false;
  bool adds_hooks = false;
  // Set while a backward pass runs that the host has not asked for. It must change no buffer before
  // this one, and draw no random number.
  std::optional<BufferId> rehearsal;

 private:
  struct Known {
    // Weak, so that memory is freed as usual and yet no other storage gets this address.
    c10::weak_intrusive_ptr<c10::StorageImpl> storage;
    BufferId buffer;
    bool is_filled;
    bool is_constant;
  };

  Known* find(const at::Tensor& tensor);
  Known& add_buffer(const at::Tensor& tensor, Origin origin);
  bool is_known(const at::Tensor& tensor);
  bool meet(const at::Tensor& tensor);
  void add_operator(const c10::OperatorHandle& op, const Call& call,
                    c10::ArrayRef<c10::IValue> returned, Step step);
  bool has_effect(const Step& step, const Call& call);
  void follow_growth(const at::Tensor& tensor);

  std::unordered_map<const c10::StorageImpl*, Known> known_;
  std::unordered_map<const c10::TensorImpl*, size_t> input_numbers_;
  std::vector<at::Tensor> gradients_;  // as the steps so far leave them
  std::vector<bool> is_adopted_;       // by buffer: whether an operator allocates it
};

// The host may catch it and go on in another way, which holds only for these values.
inline constexpr const char* kMeetsError = "goes on after an error";
inline constexpr const char* kBackwardActs =
    "has a backward pass that changes something or draws random numbers";

}  // namespace lantern::compile
