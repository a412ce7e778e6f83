#include "compile/passes.h"

#include <algorithm>

#include "compile/operators.h"
#include "kernels/large_products.h"

namespace lantern::compile {
namespace {

template <typename Items, typename Test>
bool all(const Items& items, Test test) {
  return std::all_of(items.begin(), items.end(), test);
}

std::vector<size_t> count_writes(const Tape& tape) {
  std::vector<size_t> counts(tape.buffers.size());
  for (const Step& step : tape.steps) {
    for (const BufferId id : step.written()) ++counts[id];
  }
  return counts;
}

void keep_steps(Tape& tape, const std::vector<bool>& is_kept) {
  std::vector<Step> kept;
  for (size_t i = 0; i < tape.steps.size(); ++i) {
    if (is_kept[i]) kept.push_back(std::move(tape.steps[i]));
  }
  tape.steps = std::move(kept);
}

// For each buffer, the steps that touch it.
std::vector<std::vector<size_t>> find_uses(const Tape& tape) {
  std::vector<std::vector<size_t>> uses(tape.buffers.size());
  for (size_t i = 0; i < tape.steps.size(); ++i) {
    if (tape.steps[i].kind == Step::kOwedZeros) continue;
    for (const auto* operands : {&tape.steps[i].operands, &tape.steps[i].results}) {
      for (const Operand& operand : *operands) {
        std::vector<size_t>& own = uses[operand.view.buffer];
        if (own.empty() || own.back() != i) own.push_back(i);
      }
    }
  }
  return uses;
}

// For each step, how many before it pass the test.
std::vector<size_t> count_before(const Tape& tape, bool (*test)(const Step&)) {
  std::vector<size_t> counts;
  size_t count = 0;
  for (const Step& step : tape.steps) {
    counts.push_back(count);
    count += test(step);
  }
  return counts;
}

// The host may read and write any input.
bool is_pause(const Step& step) { return step.kind == Step::kHostActs; }

// A step that is no operator or that writes nothing is taken for a check.
bool may_fail_on_values(const Step& step) {
  if (!step.op || step.written().empty()) return true;
  const auto is_fractional = [](const Operand& x) {
    return !x.is_written || !c10::isIntegralType(x.view.dtype, /*includeBool=*/true);
  };
  const bool is_whole = !all(step.operands, is_fractional) || !all(step.results, is_fractional);
  return checks_values(step.op->schema(), is_whole);
}

// A replay that fails before it has acted is done again by the host, which then gives its own
// error. So labels and indices are checked before anything else.
void check_inputs_first(Tape& tape) {
  const std::vector<size_t> writes = count_writes(tape);
  std::vector<bool> is_ready;
  for (const Buffer& buffer : tape.buffers) is_ready.push_back(buffer.origin != Origin::kComputed);
  std::vector<Step> early;
  std::vector<Step> late;
  bool has_paused = false;
  for (Step& step : tape.steps) {
    has_paused = has_paused || step.kind == Step::kHostActs;
    const bool is_early =
        !has_paused && !step.is_host() && !tape.acts(step) && step.kind != Step::kOwedZeros &&
        all(step.operands,
            [&](const Operand& x) {
              return !x.is_written && (!x.is_read || is_ready[x.view.buffer]);
            }) &&
        all(step.results, [&](const Operand& x) {
          return c10::isIntegralType(x.view.dtype, false) && writes[x.view.buffer] == 1;
        });
    for (const BufferId id : step.written()) is_ready[id] = is_early;
    (is_early ? early : late).push_back(std::move(step));
  }
  tape.steps = std::move(early);
  std::move(late.begin(), late.end(), std::back_inserter(tape.steps));
}

// Zeroing a gradient and then adding to it becomes one copy.
void assign_first_gradients(Tape& tape) {
  const auto uses = find_uses(tape);
  const std::vector<size_t> pauses = count_before(tape, is_pause);
  for (size_t i = 0; i < tape.steps.size(); ++i) {
    if (tape.steps[i].kind != Step::kZeroGradient) continue;
    const View gradient = tape.steps[i].operands[0].view;
    // Another may have no memory when a failure comes to zero it.
    if (tape.buffers[gradient.buffer].origin != Origin::kInput) continue;
    const auto is_involved = [&](size_t use) {
      return !all(tape.steps[use].operands,
                  [&](const Operand& x) { return !x.view.overlaps(gradient); });
    };
    const std::vector<size_t>& own = uses[gradient.buffer];
    const auto next =
        std::find_if(std::upper_bound(own.begin(), own.end(), i), own.end(), is_involved);
    if (next == own.end() || pauses[*next] != pauses[i]) continue;
    Step& sum = tape.steps[*next];
    if (!sum.is("aten::add_") || sum.operands.size() != 2) continue;
    const View addend = sum.operands[1].view;
    if (sum.operands[0].view.is_same(gradient) && addend.buffer != gradient.buffer &&
        addend.dtype == gradient.dtype && sum.arguments[2].toScalar().equal(1)) {
      sum = Step::writing("aten::copy_", {gradient, addend});
      tape.steps[i].kind = Step::kOwedZeros;
    }
  }
}

bool fills(const View& view, const Buffer& buffer) {
  return view.count() > 0 && view.is_dense() && view.offset == 0 &&
         view.end_byte() == static_cast<int64_t>(buffer.bytes) && !view.is_conj && !view.is_neg;
}

bool is_large_product(const Step& step) {
  if (!step.is("aten::mm") && !step.is("aten::addmm")) return false;
  const at::DimVector& right = step.operands.back().view.sizes;
  return is_product_for_onednn(step.operands.rbegin()[1].view.sizes[0], right[0], right[1]);
}

// The plan then chooses the results' memory.
void use_out_variants(Tape& tape) {
  for (Step& step : tape.steps) {
    if (!step.op || step.autocast || step.results.empty()) continue;
    const bool is_simple = step.results.size() == step.op->schema().returns().size() &&
                           all(step.results, [&](const Operand& x) {
                             return x.item == Operand::kWhole && !x.view.is_number &&
                                    fills(x.view, tape.buffers[x.view.buffer]);
                           });
    const bool is_on_cpu = tape.buffers[step.results[0].view.buffer].device.is_cpu();
    const auto variant = is_simple ? out_variant_of(*step.op, is_on_cpu) : std::nullopt;
    if (!variant || (is_on_cpu && is_large_product(step))) continue;
    step.op = variant;
    for (Operand& result : std::exchange(step.results, {})) {
      result.position = step.arguments.size();
      step.arguments.emplace_back();
      step.operands.push_back(std::move(result));
    }
  }
}

// A result whose last use is to be copied to an input is computed there in the first place,
// unless an error could come between the two.
void write_in_place(Tape& tape) {
  const auto uses = find_uses(tape);
  const std::vector<size_t> checks = count_before(tape, may_fail_on_values);
  std::vector<bool> is_kept(tape.steps.size(), true);
  for (size_t i = 0; i < tape.steps.size(); ++i) {
    if (!tape.steps[i].is("aten::copy_")) continue;
    const View target = tape.steps[i].operands[0].view;
    const View source = tape.steps[i].operands[1].view;
    const Buffer& from = tape.buffers[source.buffer];
    const Buffer& to = tape.buffers[target.buffer];
    const std::vector<size_t>& own = uses[source.buffer];
    const bool fits = from.origin == Origin::kComputed && !from.escapes &&
                      to.origin == Origin::kInput && from.device == to.device &&
                      source.is_arranged_like(target) && fills(source, from) && fills(target, to);
    if (!fits || own.back() != i || checks[own.front()] != checks[i]) continue;
    const std::vector<size_t>& others = uses[target.buffer];
    const bool is_free = *std::lower_bound(others.begin(), others.end(), own.front()) == i;
    if (!is_free || !tape.steps[own.front()].results.empty()) continue;
    for (const size_t use : own) {
      for (Operand& operand : tape.steps[use].operands) {
        if (operand.view.buffer == source.buffer) operand.view.buffer = target.buffer;
      }
    }
    is_kept[i] = false;
  }
  keep_steps(tape, is_kept);
}

}  // namespace

void fold_constants(Tape& tape) {
  const std::vector<size_t> writes = count_writes(tape);
  std::vector<bool> is_kept;
  for (const Step& step : tape.steps) {
    const std::vector<BufferId> written = step.written();
    const bool folds = !written.empty() && all(written, [&](BufferId id) {
      return tape.buffers[id].value && writes[id] == 1 && !tape.buffers[id].escapes;
    });
    for (const BufferId id : written) {
      if (folds) tape.buffers[id].origin = Origin::kConstant;
    }
    is_kept.push_back(!folds);
  }
  keep_steps(tape, is_kept);
  for (Buffer& buffer : tape.buffers) {
    if (buffer.origin != Origin::kConstant) buffer.value = {};
  }
}

void drop_dead_steps(Tape& tape) {
  std::vector<bool> is_needed;
  for (const Buffer& buffer : tape.buffers) is_needed.push_back(buffer.escapes);
  std::vector<bool> is_kept(tape.steps.size());
  for (size_t i = tape.steps.size(); i-- > 0;) {
    const Step& step = tape.steps[i];
    const std::vector<BufferId> written = step.written();
    is_kept[i] = may_fail_on_values(step) || tape.acts(step) ||
                 !all(written, [&](BufferId id) { return !is_needed[id]; });
    for (const Operand& operand : step.operands) {
      if (is_kept[i] && (operand.is_read || operand.is_written)) {
        is_needed[operand.view.buffer] = true;
      }
    }
  }
  keep_steps(tape, is_kept);
  for (size_t id = 0; id < tape.buffers.size(); ++id) {
    if (!is_needed[id]) tape.buffers[id].value = {};
  }
}

std::vector<bool> drop_absent(Tape& tape, const std::vector<View>& seeds,
                              const std::vector<bool>& is_absent) {
  enum Source : uint8_t { kNoSeed, kAbsentSeeds, kPresentSeed };
  std::vector<Source> sources(tape.buffers.size(), kNoSeed);
  std::vector<Step> steps;
  const auto add_zeros = [&](const View& view) {
    steps.push_back(Step::writing("aten::zero_", {view}));
  };
  for (size_t i = 0; i < seeds.size(); ++i) {
    sources[seeds[i].buffer] = is_absent[i] ? kAbsentSeeds : kPresentSeed;
    if (!is_absent[i]) continue;
    tape.buffers[seeds[i].buffer].origin = Origin::kComputed;
    add_zeros(seeds[i]);
  }
  for (Step& step : tape.steps) {
    Source source = kNoSeed;
    for (const Operand& operand : step.operands) {
      source = std::max(source, sources[operand.view.buffer]);
    }
    for (const BufferId id : step.written()) sources[id] = source;
    if (source != kAbsentSeeds) {
      steps.push_back(std::move(step));
      continue;
    }
    // Not computed from zeros, which an infinite factor would turn into NaN.
    for (const Operand& operand : step.operands) {
      if (operand.is_written) add_zeros(operand.view);
    }
    for (const Operand& result : step.results) {
      add_zeros(View::of_bytes(result.view.buffer, tape.buffers[result.view.buffer].bytes));
    }
  }
  tape.steps = std::move(steps);
  std::vector<bool> is_zero;
  for (const Source source : sources) is_zero.push_back(source == kAbsentSeeds);
  return is_zero;
}

void optimize(Tape& tape) {
  drop_dead_steps(tape);
  check_inputs_first(tape);
  assign_first_gradients(tape);
  use_out_variants(tape);
  write_in_place(tape);
}

}  // namespace lantern::compile
