// The host's calls during a recording, as it made them. A tape lies below autograd, so a second
// derivative comes from making these calls again.
#pragma once

#include <ATen/core/Tensor.h>
#include <lantern.h>

#include <functional>
#include <unordered_map>
#include <vector>

namespace lantern::compile {

class CallLog {
 public:
  // Each tensor has a number, and the inputs come first.
  using Tensors = std::vector<at::Tensor>;

  void add_input(const at::Tensor& tensor);

  // Each is for a call that has succeeded.
  void add_operator(const lantern_operator* op, const lantern_value* arguments,
                    const lantern_value* results);
  void add_constant(lantern_tensor tensor);
  void add_from_one_based(lantern_tensor positions, lantern_tensor shifted);
  void add_index(lantern_tensor tensor, c10::ArrayRef<lantern_index> indices,
                 lantern_tensor result);
  void add_index_put(lantern_tensor tensor, c10::ArrayRef<lantern_index> indices,
                     lantern_tensor value);

  void finish(const Tensors& roots);
  bool uses(size_t input) const { return is_used_[input]; }

  // Gives the roots that follow from `inputs`, with their histories.
  Tensors run(Tensors inputs) const;

  // False once the host has done something that is not logged.
  bool is_whole = true;

 private:
  struct Argument;

  struct State {
    int64_t grad_mode;
    int64_t default_dtype;
    lantern_autocast on_cpu;
    lantern_autocast on_gpu;

    static State now();
    void apply() const;
  };

  size_t number_of(lantern_tensor tensor);
  size_t new_number(lantern_tensor tensor);
  Argument keep(const lantern_value& value);
  std::function<std::vector<lantern_index>(const Tensors&)> keep(c10::ArrayRef<lantern_index> all);
  void add(std::function<void(Tensors&)> call);

  // The pointer is weak, so that the address is not used again.
  using WeakTensor = c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>;
  std::unordered_map<lantern_tensor, std::pair<size_t, WeakTensor>> numbers_;
  std::vector<bool> is_used_;  // by number
  std::vector<std::pair<State, std::function<void(Tensors&)>>> calls_;
  std::vector<size_t> roots_;
};

}  // namespace lantern::compile
