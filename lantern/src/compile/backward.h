// The history of a replay's results: one node, which replays their backward pass.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "compile/derivative.h"
#include "compile/plan.h"
#include "compile/recomputation.h"

namespace lantern::compile {

class Backward {
 public:
  // Takes the derivative's steps off the tape, and has the buffers that they read escape.
  Backward(Derivative derivative, Tape& forward, std::unique_ptr<Recomputation> recomputation);

  // What one replay keeps for its backward pass.
  struct Saved {
    struct Memory {
      c10::Storage owner;
      int64_t start;  // not an address, as a storage moves when it grows
    };
    std::vector<Memory> buffers;  // as saved_buffers() lists them
    std::vector<std::pair<c10::VariableVersion, uint32_t>> versions;
    Recomputation::Start start;

    void watch(const at::Tensor& tensor);
  };

  const std::vector<BufferId>& saved_buffers() const { return saved_; }

  // A bit for each root.
  using Roots = uint64_t;
  Roots all_roots() const { return all_roots_; }
  // These and the roots that share a saved tensor with them. The others can have a pass of their
  // own.
  Roots tied_to(Roots used) const;

  // Before the replay.
  Saved begin_saving(const std::vector<at::Tensor>& inputs) const;

  // Gives `roots` their history.
  static void attach(std::shared_ptr<Backward> backward, Saved saved,
                     const std::vector<at::Tensor>& inputs, const std::vector<at::Tensor>& roots);

  std::vector<at::Tensor> run(std::vector<Saved::Memory> saved, std::vector<at::Tensor> seeds);
  // The gradients get histories. `edges` are the node's.
  std::vector<at::Tensor> run_with_graph(const Saved& saved,
                                         const torch::autograd::edge_list& edges,
                                         const std::vector<at::Tensor>& seeds) const;

  const std::string& failure() const { return derivative_.failure; }

 private:
  struct Variant {
    std::vector<bool> is_zero;  // by buffer
    std::unique_ptr<Plan> plan;
  };

  void find_ties();
  Variant& variant_for(const std::vector<bool>& is_absent);

  Derivative derivative_;
  std::unique_ptr<Recomputation> recomputation_;
  Tape tape_;
  std::vector<BufferId> saved_;
  Roots all_roots_ = 0;
  std::set<Roots> ties_;  // those that reach each step which uses a saved tensor
  std::map<std::vector<bool>, Variant> variants_;  // by which roots have no gradient
};

}  // namespace lantern::compile
