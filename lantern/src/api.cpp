// The exported symbol and its table.

#include "autograd/autograd.h"
#include "autograd/gradients.h"
#include "autograd/optimizer.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/guarded.h"
#include "base/value.h"
#include "checks/known_ranges.h"
#include "compile/recording_table.h"
#include "device/allocator.h"
#include "device/device.h"
#include "device/memory_pressure.h"
#include "extensions.h"
#include "kernels/distances.h"
#include "kernels/extreme_values.h"
#include "kernels/large_products.h"
#include "kernels/lazy_signs.h"
#include "kernels/linear_algebra.h"
#include "kernels/max_pooling.h"
#include "kernels/meta_rules.h"
#include "kernels/sparse_strides.h"
#include "kernels/special_functions.h"
#include "runtime/autocast.h"
#include "runtime/build.h"
#include "runtime/process.h"
#include "script/tracing_table.h"
#include "tensor/index.h"
#include "tensor/operator.h"
#include "tensor/tensor.h"

namespace lantern {
namespace {

lantern_api start() {
  install_cpu_allocator();
  capture_warnings();
  watch_forks();
  watch_memory_pressure();
  add_meta_kernels();
  mend_copies_of_lazy_signs();
  mend_distances();
  mend_extreme_values();
  mend_linear_algebra();
  mend_special_functions();
  mend_strides_of_sparse_values();
  speed_up_large_products();
  speed_up_max_pooling();

  lantern_api api{};
  api.version = LANTERN_VERSION;
  api.libtorch_version = libtorch_version();

  api.error_free = error_free;
  api.warning_take = warning_take;
  api.value_release = value_release;
  api.tensor_retain = tensor_retain;
  api.tensor_release = tensor_release;
  api.tensor_footprint = tensor_footprint;
  api.node_release = node_release;
  api.generator_release = generator_release;
  api.memory_pressure_set = memory_pressure_set;

  api.setting_get = Guarded<setting_get>::call;
  api.setting_set = Guarded<setting_set>::call;
  api.device_count = Guarded<device_count>::call;
  api.operator_names = Guarded<operator_names>::call;
  api.operator_find = Guarded<operator_find>::call;
  api.operator_call = Guarded<operator_call>::call;
  api.tensor_info = Guarded<tensor_info>::call;
  api.tensor_property = Guarded<tensor_property>::call;
  api.tensor_from_host = Guarded<tensor_from_host>::call;
  api.tensor_to_host = Guarded<tensor_to_host>::call;
  api.tensor_from_one_based = Guarded<tensor_from_one_based>::call;
  api.tensor_index = Guarded<tensor_index>::call;
  api.tensor_index_put = Guarded<tensor_index_put>::call;
  api.grad_set = Guarded<grad_set>::call;
  api.grad_zero = Guarded<grad_zero>::call;
  api.backward = Guarded<backward>::call;
  api.hook_add = Guarded<hook_add>::call;
  api.hook_remove = Guarded<hook_remove>::call;
  api.function_record = Guarded<function_record>::call;
  api.node_of = Guarded<node_of>::call;
  api.node_describe = Guarded<node_describe>::call;
  api.node_next = Guarded<node_next>::call;
  api.optimizer_step = Guarded<optimizer_step>::call;
  api.seed_all = Guarded<seed_all>::call;
  api.generator_new = Guarded<generator_new>::call;
  api.generator_default = Guarded<generator_default>::call;
  api.generator_seed_get = Guarded<generator_seed_get>::call;
  api.generator_seed_set = Guarded<generator_seed_set>::call;
  api.generator_state_get = Guarded<generator_state_get>::call;
  api.generator_state_set = Guarded<generator_state_set>::call;
  api.build_property = Guarded<build_property>::call;
  api.autocast_get = Guarded<autocast_get>::call;
  api.autocast_set = Guarded<autocast_set>::call;
  api.device_property = Guarded<device_property>::call;
  api.device_command = Guarded<device_command>::call;
  api.memory_history_set = Guarded<memory_history_set>::call;
  api.extension = extension;
  api.tensor_bounds = Guarded<tensor_bounds>::call;
  api.optimizer_step_unless = Guarded<optimizer_step_unless>::call;

  compile::make_recording_table(api);
  script::make_tracing_table(api);
  return api;
}

}  // namespace
}  // namespace lantern

const lantern_api* lantern_get_api(uint32_t version) {
  if (version > LANTERN_VERSION) return nullptr;
  try {
    static const lantern_api api = lantern::start();
    return &api;
  } catch (...) {
    return nullptr;
  }
}
