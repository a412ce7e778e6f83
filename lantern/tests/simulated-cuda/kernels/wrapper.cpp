// Takes the place of each CUDA operator when this library is loaded.

#include <ATen/core/dispatch/Dispatcher.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <utility>

#include "host_run.h"

// Its header takes long to compile.
namespace torch::jit {
void overrideCanFuseOnGPU(bool value);
}

namespace simulated {
namespace {

constexpr c10::DispatchKey kCuda = c10::DispatchKey::CUDA;

// Whether the host code of another operator is the caller. The arguments may then come from a
// kernel that never ran.
thread_local bool is_inner_call = false;

class TemporaryFlag {
 public:
  TemporaryFlag(bool& flag, bool value) : flag_(flag), before_(std::exchange(flag, value)) {}
  TemporaryFlag(const TemporaryFlag&) = delete;
  ~TemporaryFlag() { flag_ = before_; }

 private:
  bool& flag_;
  bool before_;
};

bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

std::string bare_name(const c10::OperatorName& name) {
  return name.name.substr(name.name.rfind(':') + 1);
}

// These libraries have no stand-in, and fail as they start.
bool is_from_absent_library(const std::string& message) {
  return contains(message, "cusolver error") || contains(message, "cuFFT error") ||
         contains(message, "cusparseCreate");
}

// A GPU gives some result here, which the stand-in cannot know.
void log_lack_of_values(const std::string& name, const std::string& reason) {
  const char* path = std::getenv("SIMULATED_CUDA_LOG");
  if (!path || is_inner_call) return;
  std::ofstream(path, std::ios::app) << name << '\t' << reason.substr(0, reason.find('\n')) << '\n';
}

class Wrapper : public c10::OperatorKernel {
 public:
  explicit Wrapper(const c10::OperatorHandle& op)
      : real_(op.operatorDef_->op.lookup(c10::DispatchKeySet(kCuda))),
        name_(bare_name(op.operator_name())) {
    const std::string whole_name = c10::toString(op.operator_name());
    for (const auto find : {attention_kernel, cuda_only_kernel, cudnn_kernel}) {
      if (!host_kernel_) host_kernel_ = find(whole_name);
    }
    has_values_ = host_kernel_ || op.hasComputedKernelForDispatchKey(c10::DispatchKey::CPU);
  }

  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, Stack* stack) {
    fail_if_asked(name_);
    // It is wrapped for the fault's sake: _convolution, which it calls, has the values.
    if (name_ == "convolution") return real_.callBoxed(op, keys, stack);

    const Stack arguments = torch::jit::last(*stack, op.schema().arguments().size()).vec();
    if (is_capturing()) return capture_call(op, keys, stack, arguments);
    const Status status = is_inner_call ? kSuccess : kernel_status(op.schema(), arguments);
    if (status != kSuccess) {
      run_host_code(op, keys, stack);
      fail_in_kernel(status);
    } else if (name_ == "copy_") {
      run_host_code(op, keys, stack);
      finish_copy(arguments[0].toTensor(), arguments[1].toTensor());
    } else if (has_values_) {
      run_with_values(op, keys, stack, arguments);
    } else {
      run_host_code(op, keys, stack);
      log_lack_of_values(name_, "the CPU has no such kernel");
    }
  }

 private:
  void run_host_code(const c10::OperatorHandle& op, c10::DispatchKeySet keys, Stack* stack) const {
    const TemporaryFlag inner(is_inner_call, true);
    // These size their results by a count that a kernel should have left.
    const TemporaryFlag blind(reads_zeros(),
                              contains(name_, "nonzero") || contains(name_, "unique"));
    real_.callBoxed(op, keys, stack);
  }

  // The runtime has made any copy to or from the host. One within the devices may be a kernel.
  static void finish_copy(const Tensor& to, const Tensor& from) {
    if (!to.is_cuda() || !from.is_cuda() || to.is_quantized() || from.is_quantized()) return;
    if (from.has_storage()) host_view(to).copy_(host_view(from));
  }

  // The CPU goes first, as the host code may overwrite an argument.
  void run_with_values(const c10::OperatorHandle& op, c10::DispatchKeySet keys, Stack* stack,
                       const Stack& arguments) const {
    const size_t start = stack->size() - arguments.size();
    const HostRun host(op, host_kernel_, arguments, Draws(op, arguments));
    try {
      run_host_code(op, keys, stack);
    } catch (const c10::Error& error) {
      if (!is_from_absent_library(error.msg())) throw;
      TORCH_CHECK(!host.refusal(), host.refusal().value());
      stack->resize(start);
      for (c10::IValue& result : host.make_results()) stack->push_back(std::move(result));
    }
    deliver(host, stack->data() + start);
  }

  void deliver(const HostRun& host, c10::IValue* results) const {
    if (!host.refusal()) return host.deliver(results);
    if (asserts_what_cpu_checks(name_)) return fail_in_kernel(kAssert);
    log_lack_of_values(name_, host.refusal().value());
  }

  // The host code runs now. Each launch computes the values, does what that code queued, and then
  // delivers them.
  void capture_call(const c10::OperatorHandle& op, c10::DispatchKeySet keys, Stack* stack,
                    const Stack& arguments) const {
    struct Call {
      Stack arguments;
      Stack results;
      std::optional<HostRun> host;
    };
    const auto call = std::make_shared<Call>();
    const size_t start = stack->size() - arguments.size();
    const size_t first_work = capture().work.size();
    const Draws draws(op, arguments);
    run_host_code(op, keys, stack);
    call->arguments = as_captured(arguments);
    call->results = as_captured(c10::ArrayRef(*stack).slice(start));

    auto& work = capture().work;
    if (is_left_out_of_graphs(name_)) return work.resize(first_work);
    work.insert(work.begin() + first_work, [this, op, call, draws, is_inner = is_inner_call] {
      const Status status = is_inner ? kSuccess : kernel_status(op.schema(), call->arguments);
      if (status != kSuccess) return fail_in_kernel(status);
      if (has_values_ && name_ != "copy_")
        call->host.emplace(op, host_kernel_, call->arguments, draws);
    });
    work.emplace_back([this, call, is_inner = is_inner_call] {
      const TemporaryFlag inner(is_inner_call, is_inner);
      if (name_ == "copy_")
        finish_copy(call->arguments[0].toTensor(), call->arguments[1].toTensor());
      if (call->host) deliver(*call->host, call->results.data());
      call->host.reset();
    });
  }

  c10::KernelFunction real_;
  std::string name_;
  HostKernel host_kernel_ = nullptr;
  bool has_values_ = false;
};

bool needs_wrapper(const c10::OperatorHandle& op) {
  // These choose a kernel by device themselves, behind the dispatcher's back.
  static const std::set<std::string> self_dispatching{"copy_",         "convolution",
                                                      "_convolution",  "conj_physical_",
                                                      "kaiser_window", "convolution_backward"};
  // The host code of these does all of their work.
  static const std::set<std::string> without_kernel{"empty",
                                                    "empty_strided",
                                                    "resize_",
                                                    "set_",
                                                    "is_set_to",
                                                    "record_stream",
                                                    "is_pinned",
                                                    "_pin_memory",
                                                    "_local_scalar_dense",
                                                    "_efficientzerotensor",
                                                    "_cudnn_rnn_flatten_weight",
                                                    "_cudnn_init_dropout_state"};
  const c10::OperatorName& name = op.operator_name();
  if (name.name != "aten::" + bare_name(name) || without_kernel.count(bare_name(name)))
    return false;
  const auto& results = op.schema().returns();
  const c10::AliasInfo* alias = results.empty() ? nullptr : results[0].alias_info();
  const bool is_view = alias && !alias->isWrite();
  const bool dispatches_itself =
      self_dispatching.count(bare_name(name)) && name.overload_name != "out";
  return !is_view && (op.hasKernelForDispatchKey(kCuda) || dispatches_itself);
}

struct NoWarnings : c10::WarningHandler {
  void process(const c10::Warning& /*warning*/) override {}
};

// Never destroyed: that would take the kernels away while the process exits.
[[maybe_unused]] const auto* const registrations = [] {
  auto* handles = new std::vector<c10::RegistrationHandleRAII>;
  // A kernel that TorchScript fuses is no operator, so nothing would supply its values.
  torch::jit::overrideCanFuseOnGPU(false);
  // The dispatcher warns when a kernel is replaced.
  NoWarnings silence;
  const c10::WarningUtils::WarningHandlerGuard quietly(&silence);
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const std::optional<c10::OperatorHandle> op = dispatcher.findSchema(name);
    if (!op || !needs_wrapper(*op)) continue;
    handles->push_back(dispatcher.registerImpl(
        name, kCuda, c10::KernelFunction::makeFromBoxedFunctor(std::make_unique<Wrapper>(*op)),
        std::nullopt, nullptr, "the simulated device"));
  }
  return handles;
}();

}  // namespace
}  // namespace simulated
