// A finished recording, which stands in for the calls that are like the recorded one.
#pragma once

#include <lantern_compile.h>

#include "compile/backward.h"
#include "compile/signature.h"

namespace lantern::compile {

class Program {
 public:
  // Null if the recorder ends with a refusal.
  static std::unique_ptr<Program> from(Recorder& recorder, const std::vector<at::Tensor>& outputs,
                                       bool catches_errors);

  // Gives one of LANTERN_REPLAY*.
  int32_t replay(std::vector<at::Tensor> inputs, lantern_replay_host host,
                 std::vector<at::Tensor>& outputs);

 private:
  struct Output {
    enum Kind : uint8_t { kUndefined, kInput, kGradient, kEarlier, kViewOfInput, kComputed };
    Kind kind;
    size_t number = 0;  // of the input, or of the first output that is it or has its base
    View view{};        // for a view of an input, with its offset from that input's
    bool is_root = false;
    bool is_watched = false;  // A change to it would spoil the backward pass.
    // Without a history yet, it is to autograd a view of its input, or of `base`.
    bool is_linked = false;
    std::optional<View> base{};  // if it has that in common with another output
  };

  static Output describe(Recorder& recorder, const std::vector<at::Tensor>& outputs, size_t i);
  void find_watched();
  std::vector<at::Tensor> make_outputs(const std::vector<at::Tensor>& inputs);
  void add_history(Backward::Saved saved, const std::vector<at::Tensor>& inputs,
                   const std::vector<at::Tensor>& outputs);

  std::vector<Output> outputs_;
  std::unique_ptr<Signature> signature_;
  std::unique_ptr<Plan> plan_;
  std::shared_ptr<Backward> backward_;
  std::vector<size_t> watched_inputs_;
  bool is_running_ = false;
};

}  // namespace lantern::compile
