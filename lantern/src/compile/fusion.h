// Runs consecutive elementwise steps on the CPU in one pass over memory, a tile at a time.
//
// Only operations that IEEE 754 rounds exactly are fused, and each has a loop of its own. So the
// bits are those of libtorch's kernels.
#pragma once

#include <array>

#include "compile/tape.h"

namespace lantern::compile {

class Fusion {
 public:
  // Takes the step if it can run in this pass, after those taken so far.
  bool add(const Tape& tape, const Step& step);

  // For a buffer that no other step uses. Gives whether it can do without memory.
  bool keep_in_tiles(BufferId buffer);

  // Whether `result` may lie in the memory of `operand`, which nothing reads later.
  bool may_overwrite(BufferId operand, BufferId result) const;

  // `memory` has the address of each buffer.
  void run(void* const* memory) const;

  enum class Operation : uint8_t {
    kCopy,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kNegate,
    kAbsolute,
    kRelu,
    kReluBackward,
    kSigmoidBackward,
  };

  struct Place {
    enum Kind : uint8_t { kNumber, kElement, kElements, kTile };
    Kind kind = kNumber;
    double number = 0;
    BufferId buffer = 0;
    int64_t offset = 0;  // in elements, or the number of a tile

    bool is_in(BufferId other) const {
      return (kind == kElement || kind == kElements) && buffer == other;
    }
  };

  struct Instruction {
    Operation operation;
    std::array<Place, 3> places;  // the result, then the operands
  };

 private:
  bool conflicts_with(const Instruction& added) const;

  template <typename Number>
  void run_range(void* const* memory, int64_t begin, int64_t end) const;

  std::vector<Instruction> instructions_;
  c10::ScalarType dtype_ = at::kFloat;
  int64_t count_ = 0;
  int64_t tiles_ = 0;
};

}  // namespace lantern::compile
