// Note [Replays]
//
// A compiled function runs once as usual while a Recorder watches the operators that reach their
// kernels, those of a backward pass too. It writes them on a Tape. Later calls replay the tape.
//
// A tape knows no tensors. It has buffers, which stand for storages, and views of them. Shapes are
// fixed, so a view is a constant, and the operators that only make views leave no step:
//
//   y = relu(x.t() @ w)        mm      (view of 0, view of 1) -> 2
//                              relu    (view of 2)            -> 3
//
// From a recording to a replay:
//
//   recorder.h     writes the tape, or gives the reason why there can be none
//   derivative.h   adds the backward pass of results that have a history
//   passes.h       drops what is dead, and folds what is constant
//   plan.h         chooses kernels and memory once, and runs the steps
//   program.h      decides whether a call is like the recorded one, and makes its results
//
// A replay uses the kernels that the recording used, or loops that round as they do. So it gives
// the same bits.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <optional>
#include <vector>

#include "checks/call.h"

namespace lantern::compile {

using BufferId = size_t;

struct View {
  BufferId buffer = 0;
  c10::ScalarType dtype = at::kByte;
  at::DimVector sizes;
  at::DimVector strides;
  int64_t offset = 0;
  bool is_conj = false;
  bool is_neg = false;
  bool is_number = false;  // a weak scalar

  static View of(const at::Tensor& tensor, BufferId buffer);
  static View of_bytes(BufferId buffer, size_t bytes);

  int64_t count() const { return c10::multiply_integers(sizes); }
  int64_t item_bytes() const { return static_cast<int64_t>(c10::elementSize(dtype)); }
  int64_t first_byte() const { return offset * item_bytes(); }
  int64_t end_byte() const;
  // Whether its elements fill a stretch of memory, each in a place of its own.
  bool is_dense() const;
  // Whether both keep the same elements in the same order in memory.
  bool is_arranged_like(const View& other) const;
  bool is_same(const View& other) const;
  // Whether the stretches of memory between their first and last elements meet.
  bool overlaps(const View& other) const;
  // By dtype, sizes and strides.
  bool describes(const at::Tensor& tensor) const;

  at::Tensor on(c10::Storage storage) const;
};

enum class Origin : uint8_t { kInput, kConstant, kComputed };

struct Buffer {
  Origin origin;
  c10::Device device;
  size_t bytes;
  // A constant's. For a computed buffer, what its first step gives at every call, if that is known.
  c10::Storage value;
  bool escapes = false;        // Something outside the tape gets its memory.
  bool is_only_saved = false;  // That is a compiled backward pass, and nothing else.
};

struct Operand {
  static constexpr size_t kWhole = SIZE_MAX;

  size_t position;  // among the arguments or the results
  size_t item;      // in a list, or kWhole
  View view;
  bool is_read = true;  // Some operators want only the shape.
  bool is_written = false;
  bool requires_grad = false;  // Some kernels and checks ask.
};

struct Step {
  enum Kind : uint8_t {
    kOperator,
    kPreconditions,
    kBounds,
    kFromOneBased,
    kZeroGradient,
    kOwedZeros,  // a kZeroGradient that a later step overwrites; only a failure needs it
    kSetGradient,
    kHostChecks,
    kHostActs,
  };
  struct Autocast {
    c10::DeviceType device;
    c10::ScalarType dtype;
  };

  Kind kind = kOperator;
  std::optional<c10::OperatorHandle> op;
  std::vector<c10::IValue> arguments;  // with no tensor where an operand goes
  std::vector<Operand> operands;
  std::vector<Operand> results;  // only those in new buffers

  // What kernels can see of the modes.
  bool grad_mode = false;
  std::optional<Autocast> autocast;

  const c10::FunctionSchema* checked = nullptr;
  std::vector<Precondition> preconditions;
  int64_t lowest = 0;
  int64_t highest = 0;
  size_t number = 0;  // of the pause, or of the input whose gradient is set

  // `name` is as in "aten::copy_". The first view is written and the rest are read.
  static Step writing(const char* name, const std::vector<View>& views);

  bool is(std::string_view name) const { return op && op->schema().name() == name; }
  bool is_random() const;
  bool is_host() const { return kind == kHostChecks || kind == kHostActs; }
  bool leaves_kernels() const { return is_host() || kind == kSetGradient; }
  bool is_check() const {
    return kind == kPreconditions || kind == kBounds || kind == kFromOneBased;
  }
  std::vector<BufferId> written() const;  // results too
};

struct Tape {
  std::vector<Buffer> buffers;
  std::vector<Step> steps;

  // Whether it changes something that outlasts a replay.
  bool acts(const Step& step) const;
};

}  // namespace lantern::compile
