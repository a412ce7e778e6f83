#include "transform/recurrence.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/stack.h>

#include "base/wrappers.h"
#include "checks/call.h"

namespace lantern::transform {
namespace {

using Tensors = std::vector<at::Tensor>;

// The hidden state, and after it an LSTM's cell state.
Tensors state_of(const Call& call) {
  return call["hx"].isTensor() ? Tensors{call["hx"].toTensor()} : call["hx"].toTensorVector();
}

struct Cell {
  at::Tensor from_input(const at::Tensor& input) const { return at::linear(input, w_ih, b_ih); }

  // `given` is from_input() of this step.
  Tensors next(const at::Tensor& given, const Tensors& state) const {
    const at::Tensor recalled = at::linear(state[0], w_hh, b_hh);
    if (is("gru")) {
      const Tensors x = given.chunk(3, -1);
      const Tensors h = recalled.chunk(3, -1);
      const at::Tensor proposed = x[2].add(x[0].add(h[0]).sigmoid().mul(h[2])).tanh();
      return {proposed.add(x[1].add(h[1]).sigmoid().mul(state[0].sub(proposed)))};
    }
    const at::Tensor sum = given.add(recalled);
    if (!is("lstm")) return {is("relu") ? sum.relu() : sum.tanh()};
    const Tensors gates = sum.chunk(4, -1);
    const at::Tensor memory =
        gates[1].sigmoid().mul(state[1]).add(gates[0].sigmoid().mul(gates[2].tanh()));
    const at::Tensor hidden = gates[3].sigmoid().mul(memory.tanh());
    return {projection.defined() ? at::linear(hidden, projection) : hidden, memory};
  }

  bool is(const char* kind) const { return name.find(kind) != std::string::npos; }

  const std::string& name;
  at::Tensor w_ih, w_hh, b_ih, b_hh, projection;
};

// `input` has the rows of each step in turn, `counts` of them. A step with fewer rows than the
// batch leaves the state of the others alone.
at::Tensor run_direction(const Cell& cell, const at::Tensor& input, at::IntArrayRef counts,
                         bool is_reverse, Tensors& state) {
  Tensors steps = cell.from_input(input).split_with_sizes(counts);
  const int64_t batch = state[0].size(0);
  for (size_t done = 0; done < steps.size(); ++done) {
    at::Tensor& step = steps[is_reverse ? steps.size() - 1 - done : done];
    const int64_t rows = step.size(0);
    Tensors active = state;
    for (at::Tensor& part : active) part = rows == batch ? part : part.narrow(0, 0, rows);
    active = cell.next(step, active);
    step = active[0];
    for (size_t i = 0; i < state.size(); ++i) {
      state[i] = rows == batch ? active[i] : at::cat({active[i], state[i].slice(0, rows)});
    }
  }
  return at::cat(steps);
}

// Gives the last layer's output, and replaces `state` with the final one.
at::Tensor run_layers(const Call& call, at::Tensor input, at::IntArrayRef counts, Tensors& state) {
  const Tensors weights = call["params"].toTensorVector();
  const int64_t directions = call["bidirectional"].toBool() ? 2 : 1;
  const int64_t cells = call["num_layers"].toInt() * directions;
  const size_t each = weights.size() / cells;
  std::vector<Tensors> finals(state.size());
  Tensors outputs;
  for (int64_t i = 0; i < cells; ++i) {
    const at::Tensor* own = &weights[i * each];
    Cell cell{call.schema.name(), own[0], own[1], {}, {}, each % 2 ? own[each - 1] : at::Tensor()};
    if (call["has_biases"].toBool()) std::tie(cell.b_ih, cell.b_hh) = std::tie(own[2], own[3]);
    Tensors current = state;
    for (at::Tensor& part : current) part = part.select(0, i);
    outputs.push_back(run_direction(cell, input, counts, i % directions == 1, current));
    for (size_t part = 0; part < state.size(); ++part) finals[part].push_back(current[part]);
    if ((i + 1) % directions != 0) continue;
    input = at::cat(std::exchange(outputs, {}), -1);
    if (i + 1 < cells)
      input = at::dropout(input, call["dropout"].toDouble(), call["train"].toBool());
  }
  for (size_t part = 0; part < state.size(); ++part) state[part] = at::stack(finals[part]);
  return input;
}

// Runs the operator on the numbers of its first argument's rows, which cover `rank` dimensions. Its
// first result then says which rows to take.
at::Tensor rows_taken(const c10::OperatorHandle& op, torch::jit::Stack& stack, int64_t rank) {
  const at::Tensor input = stack[0].toTensor();
  TORCH_CHECK(input.dim() >= rank, "the input has too few dimensions");
  TORCH_CHECK(!differs_by_sample(stack[1].toTensor()),
              "Inside `torch_vmap()`, all samples must have the same lengths. Use a mask.");
  const Untransformed untransformed;
  const at::IntArrayRef rows = input.sizes().slice(0, rank);
  stack[0] = at::arange(c10::multiply_integers(rows)).view(rows);
  stack[1] = at::Tensor(underlying(stack[1].toTensor()));
  op.callBoxed(stack);
  return stack[0].toTensor().to(input.device());
}

}  // namespace

void packing(const c10::OperatorHandle& op, torch::jit::Stack& stack) {
  const at::Tensor padded = stack[0].toTensor();
  const at::Tensor rows = rows_taken(op, stack, 2);
  stack[0] = padded.flatten(0, 1).index_select(0, rows);
}

void padding(const c10::OperatorHandle& op, torch::jit::Stack& stack) {
  const at::Tensor packed = stack[0].toTensor();
  const at::Scalar filler = std::exchange(stack[3], -1).toScalar();
  const at::Tensor rows = rows_taken(op, stack, 1);
  at::Tensor is_filler = rows.lt(0);
  while (is_filler.dim() <= packed.dim()) is_filler = is_filler.unsqueeze(-1);
  const at::Tensor taken = packed.index_select(0, rows.flatten().clamp_min(0));
  stack[0] = taken.unflatten(0, rows.sizes()).masked_fill(is_filler, filler);
}

void recurrent_cell(const c10::OperatorHandle& op, torch::jit::Stack& stack) {
  const Call call{op.schema(), stack};
  const auto weight = [&](const char* name) {
    return call[name].isTensor() ? call[name].toTensor() : at::Tensor();
  };
  const Cell cell{op.schema().name(), weight("w_ih"), weight("w_hh"),
                  weight("b_ih"),     weight("b_hh"), {}};
  const Tensors state = cell.next(cell.from_input(call["input"].toTensor()), state_of(call));
  stack.assign(state.begin(), state.end());
}

void recurrent_layers(const c10::OperatorHandle& op, torch::jit::Stack& stack) {
  const Call call{op.schema(), stack};
  Tensors state = state_of(call);
  at::Tensor output;
  if (call["batch_sizes"].isTensor()) {
    std::vector<int64_t> counts;
    for (const at::Tensor& count : call["batch_sizes"].toTensor().unbind()) {
      counts.push_back(count.item<int64_t>());
    }
    output = run_layers(call, stack[0].toTensor(), counts, state);
  } else {
    const int64_t time = call["batch_first"].toBool() ? 1 : 0;
    const at::Tensor input = stack[0].toTensor().transpose(0, time);
    const std::vector<int64_t> counts(input.size(0), input.size(1));
    output = run_layers(call, input.flatten(0, 1), counts, state);
    output = output.reshape({input.size(0), input.size(1), output.size(1)}).transpose(0, time);
  }
  stack = {output};
  stack.insert(stack.end(), state.begin(), state.end());
}

}  // namespace lantern::transform
