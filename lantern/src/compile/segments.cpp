#include "compile/segments.h"

#include <algorithm>
#include <map>

#include "checks/preconditions.h"

namespace lantern::compile {
namespace {

// A launch and the copies around it cost the host as much as five operators.
constexpr size_t kFewestOperators = 8;

template <typename Visit>
void for_each_use(const Step& step, Visit visit) {
  if (step.kind == Step::kOwedZeros) return;
  for (const auto* operands : {&step.operands, &step.results}) {
    for (const Operand& operand : *operands) {
      if (operand.is_read || operand.is_written) visit(operand);
    }
  }
}

bool is_attention(const Step& step) {
  return step.op && is_among("_scaled_dot_product_*", step.op->schema());
}

bool has_dropout(const Step& attention) {
  const auto position = attention.op.value().schema().argumentIndexWithName("dropout_p");
  return !position || attention.arguments[*position].toDouble() > 0;
}

bool can_be_captured(const Step& step) {
  const c10::FunctionSchema& schema = step.op.value().schema();
  // Their libraries may work on the host, or keep memory that they free when they choose.
  const bool is_apart =
      is_among("*linalg_* *cholesky* triangular_solve geqrf ormqr _fft_* *ctc_loss*", schema) &&
      !is_among("linalg_vector_norm linalg_cross", schema);
  const auto is_generator = [](const c10::IValue& argument) { return argument.isGenerator(); };
  // The only operator that is not libtorch's looks at values. See branching_derivatives.h.
  return !is_apart && !step.is("lantern::derivative") &&
         std::none_of(step.arguments.begin(), step.arguments.end(), is_generator);
}

class Finder {
 public:
  explicit Finder(const Tape& tape) : tape_(tape), lives_(tape.buffers.size()) {
    for (size_t i = 0; i < tape.steps.size(); ++i) {
      const Step& step = tape.steps[i];
      for_each_use(step, [&](const Operand& operand) {
        Life& life = lives_[operand.view.buffer];
        life = {std::min(life.first, i), i, life.is_shown || step.is_host()};
      });
    }
  }

  void add_runs(size_t begin, size_t end) {
    std::optional<c10::Device> device;
    for (size_t i = begin; i < end; ++i) {
      if (tape_.steps[i].kind == Step::kOwedZeros) continue;
      const std::optional<c10::Device> own = device_of(tape_.steps[i]);
      if (own == device) continue;
      if (device) add_run(begin, i, *device);
      begin = i;
      device = own;
    }
    if (device) add_run(begin, end, *device);
  }

  std::vector<Segment> found;

 private:
  struct Life {
    size_t first = SIZE_MAX;
    size_t last = 0;
    bool is_shown = false;  // to the host
  };

  // Nothing if no graph can hold the step.
  std::optional<c10::Device> device_of(const Step& step) const {
    if (step.leaves_kernels()) return std::nullopt;
    if (step.op && !can_be_captured(step)) return std::nullopt;
    if (!std::all_of(step.preconditions.begin(), step.preconditions.end(), needs_only_ranges)) {
      return std::nullopt;
    }
    std::optional<c10::Device> device;
    bool fits = true;
    for_each_use(step, [&](const Operand& operand) {
      const Buffer& buffer = tape_.buffers[operand.view.buffer];
      if (buffer.device.is_cpu()) {
        const bool is_constant = buffer.origin == Origin::kConstant;
        fits = fits && operand.view.sizes.empty() && (is_constant || is_attention(step));
      } else {
        fits = fits && device.value_or(buffer.device) == buffer.device;
        device = buffer.device;
      }
    });
    return fits ? device : std::nullopt;
  }

  // Attention gives its backward pass the seed of its dropout on the host, but in a graph on the
  // device. So the two must be in one graph, or both in none.
  bool parts_with_seed(const Step& step, size_t begin, size_t end) const {
    bool parts = false;
    if (!is_attention(step) || !has_dropout(step)) return false;
    for_each_use(step, [&](const Operand& operand) {
      const BufferId id = operand.view.buffer;
      parts =
          parts || (tape_.buffers[id].device.is_cpu() && (enters(id, begin) || leaves(id, end)));
    });
    return parts;
  }

  bool enters(BufferId id, size_t begin) const {
    return tape_.buffers[id].origin != Origin::kComputed || lives_[id].first < begin;
  }

  bool leaves(BufferId id, size_t end) const {
    return tape_.buffers[id].escapes || lives_[id].last >= end;
  }

  void add_run(size_t begin, size_t end, c10::Device device) {
    size_t operators = 0;
    for (size_t i = begin; i < end; ++i) {
      const Step& step = tape_.steps[i];
      if (parts_with_seed(step, begin, end)) {
        add_runs(begin, i);
        return add_runs(i + 1, end);
      }
      operators += step.op && step.kind != Step::kOwedZeros;
    }
    if (operators >= kFewestOperators) found.push_back(describe(begin, end, device));
  }

  Segment describe(size_t begin, size_t end, c10::Device device) const {
    struct Use {
      int64_t first_written = INT64_MAX;  // in bytes; a loss may lie in a far larger storage
      int64_t end_written = 0;
      std::optional<c10::ScalarType> values;  // as its last write has them
    };
    std::map<BufferId, Use> uses;
    for (size_t i = begin; i < end; ++i) {
      const Step& step = tape_.steps[i];
      for_each_use(step, [&](const Operand& operand) {
        Use& use = uses[operand.view.buffer];
        const View& view = operand.view;
        if (!operand.is_written || view.count() == 0) return;
        use = {std::min(use.first_written, view.first_byte()),
               std::max(use.end_written, view.end_byte()),
               has_gaps(step, operand) ? std::nullopt : std::optional(view.dtype)};
      });
    }

    Segment segment{begin, end, device, {}, {}, {}, {}, {}, {}, {}};
    std::vector<int64_t> growth(end - begin + 1);
    for (const auto& [id, use] : uses) {
      const Buffer& buffer = tape_.buffers[id];
      const auto bytes = buffer.device.is_cpu() ? 0 : static_cast<int64_t>(buffer.bytes);
      if (enters(id, begin)) {
        if (buffer.origin == Origin::kConstant || bytes == 0) continue;
        segment.entering.push_back(id);
        if (use.end_written > 0) segment.overwritten.push_back(id);
      } else {
        segment.made.push_back(id);
        growth[lives_[id].first - begin] += bytes;
        if (!leaves(id, end)) {
          growth[lives_[id].last + 1 - begin] -= bytes;
          continue;
        }
        const bool is_given = lives_[id].is_shown || (buffer.escapes && !buffer.is_only_saved);
        (bytes == 0 ? segment.blank : is_given ? segment.given : segment.lent).push_back(id);
      }
      if (!use.values || bytes == 0) continue;
      const auto item = static_cast<int64_t>(c10::elementSize(*use.values));
      const int64_t count = (use.end_written - use.first_written) / item;
      segment.outcomes.push_back({id, *use.values, {count}, {1}, use.first_written / item});
    }
    int64_t live = 0;
    for (const int64_t change : growth)
      segment.peak_bytes = std::max(segment.peak_bytes, live += change);
    return segment;
  }

  // What these keep for their backward passes has parts that no kernel writes.
  static bool has_gaps(const Step& step, const Operand& written) {
    if (!step.op || is_among("*backward*", step.op->schema())) return false;
    return is_attention(step)
               ? written.position > 0
               : written.view.dtype == at::kByte && is_among("*cudnn*", step.op->schema());
  }

  const Tape& tape_;
  std::vector<Life> lives_;
};

}  // namespace

std::vector<Segment> find_segments(const Tape& tape, size_t begin, size_t end) {
  Finder finder(tape);
  finder.add_runs(begin, end);
  return std::move(finder.found);
}

}  // namespace lantern::compile
