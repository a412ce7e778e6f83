#include "compile/branching_derivatives.h"

#include <torch/csrc/autograd/variable.h>
#include <torch/library.h>

namespace lantern::compile {
namespace {

namespace autograd = torch::autograd;
using autograd::variable_list;

// Calls the operator again, for a node that is like the recorded one.
void differentiate(const c10::OperatorHandle& /*own*/, torch::jit::Stack* stack) {
  const c10::impl::ForceDispatchKeyGuard with_autograd(c10::default_included_set,
                                                       c10::default_excluded_set);
  torch::jit::Stack call = torch::jit::pop(*stack).toTupleRef().elements().vec();
  at::Tensor gradient, self;
  std::string name, overload;
  torch::jit::pop(*stack, gradient, self, name, overload);
  const c10::AutoGradMode with_history(true);
  call[0] = self.detach().requires_grad_();
  c10::Dispatcher::singleton().findSchemaOrThrow(name.c_str(), overload.c_str()).callBoxed(call);
  const c10::NoGradGuard without_history;
  const variable_list found = (*call[0].toTensor().grad_fn())({gradient});
  stack->emplace_back(found[0].to(self.scalar_type()));
}

c10::OperatorHandle derivative_operator() {
  static const c10::OperatorHandle op = [] {
    auto& library =
        *new torch::Library(torch::Library::FRAGMENT, "lantern", std::nullopt, __FILE__, __LINE__);
    library.def(
        "derivative(Tensor gradient, Tensor self, str name, str overload, Any call) -> Tensor",
        torch::CppFunction::makeFromBoxedFunction<differentiate>());
    return c10::Dispatcher::singleton().findSchemaOrThrow("lantern::derivative", "");
  }();
  return op;
}

// The hooks outlive their recording, but a later one refuses to go through an older node. With
// `create_graph`, the formula's parts need histories of their own.
Recorder* recorder_for(const variable_list& gradients) {
  return gradients[0].defined() && !c10::GradMode::is_enabled() ? Recorder::current() : nullptr;
}

struct Pause final : autograd::FunctionPreHook {
  variable_list operator()(const variable_list& gradients) override {
    Recorder* recorder = recorder_for(gradients);
    if (recorder && recorder->is_active()) recorder->is_in_one_step = true;
    return gradients;
  }
};

struct AddStep final : autograd::FunctionPostHook {
  explicit AddStep(Step step) : forward(std::move(step)) {}

  variable_list operator()(const variable_list& found, const variable_list& gradients) override {
    Recorder* recorder = recorder_for(gradients);
    if (!recorder || !std::exchange(recorder->is_in_one_step, false)) return found;
    // For some shapes the gradient passes through as it is.
    if (!found[0].defined() || recorder->find_view(found[0])) return found;
    Step& step = recorder->add_step(Step::kOperator, {gradients[0]});
    if (!recorder->is_active()) return found;
    const c10::FunctionSchema& schema = forward.op.value().schema();
    step.op = derivative_operator();
    step.arguments = {c10::IValue(), c10::IValue(), schema.name(), schema.overload_name(),
                      c10::ivalue::Tuple::create(forward.arguments)};
    step.operands.push_back({1, Operand::kWhole, forward.operands[0].view});
    recorder->add_result(step, found[0], /*is_fixed=*/false);
    return found;
  }

  Step forward;
};

}  // namespace

bool has_branching_derivative(const c10::FunctionSchema& schema, const at::Tensor& self) {
  if (is_among("prod cumprod", schema)) return !schema.is_mutable();
  // On a GPU, one formula serves these.
  return is_among("max min median nanmedian", schema) && schema.overload_name().empty() &&
         self.is_cpu();
}

void record_derivative_as_one_step(Recorder& recorder, const at::Tensor& self,
                                   const at::Tensor& result) {
  const NodePointer& node = result.grad_fn();
  // Autocast may have converted `self`.
  if (!node || node->next_edge(0) != autograd::impl::gradient_edge(self)) return;
  node->add_pre_hook(std::make_unique<Pause>());
  node->add_post_hook(std::make_unique<AddStep>(recorder.tape.steps.back()));
}

}  // namespace lantern::compile
