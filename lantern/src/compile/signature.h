// What a call's tensors must be like for a tape to hold, and where the tape finds their memory.
#pragma once

#include "compile/plan.h"
#include "compile/recorder.h"

namespace lantern::compile {

class Signature {
 public:
  // Also has each input's buffer begin at the first byte that the tape uses, wherever in its
  // storage that was. So one tape serves every slice of a dataset. It may end in a refusal.
  explicit Signature(Recorder& recorder);

  // Adds the gradients to `inputs`, if the tape uses them.
  bool fits(std::vector<at::Tensor>& inputs) const;

  void place(const std::vector<at::Tensor>& inputs, Plan& plan) const;
  // Does to the inputs what the recorded call did beside writing to them.
  void note_changes(const std::vector<at::Tensor>& inputs) const;

  // The first of the inputs on a buffer.
  size_t owner_of(BufferId buffer) const;
  // In bytes, from the start of that input's storage.
  int64_t start_of(BufferId buffer, const std::vector<at::Tensor>& inputs) const;
  // The inputs on a buffer.
  std::vector<size_t> inputs_on(BufferId buffer) const;

 private:
  struct Expected {
    c10::DispatchKeySet keys;  // empty for an undefined tensor
    c10::Device device{c10::kCPU};
    View view;
    bool is_plain = false;
    bool requires_grad = false;
    Standing standing = Standing::kStops;
    size_t same_as = 0;     // the first input that is this tensor
    size_t owner = 0;       // the first on its storage
    int64_t distance = 0;   // bytes from the start of the buffer to its first element
    int64_t alignment = 1;  // of that start, for the widest dtype as which the tape reads it
    bool is_written = false;
    bool is_versioned = false;
    bool flips_requires_grad = false;
  };

  bool is_like(const at::Tensor& tensor, const Expected& expected) const;

  std::vector<Expected> expected_;
  std::vector<size_t> owners_;  // of buffers
  std::vector<int64_t> bytes_;  // of each owner's buffer, or -1 if the tape does not use it
  size_t given_count_;
  bool forbids_hooks_;
  bool uses_gpu_ = false;
  Modes modes_;
};

}  // namespace lantern::compile
