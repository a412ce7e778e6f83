// Registers what R can call, each as `ffi_<name>`. A routine reports failure by throwing. Rcpp
// converts its arguments and result. Rcpp's generated glue is not used, as that assumes a library
// named after the package and raises errors with no class.

#include <R_ext/Visibility.h>

#include <Rcpp/Lightest>
#include <array>
#include <type_traits>

#include "base/backend.h"
#include "base/constants.h"
#include "base/exit_code.h"
#include "compile/reads.h"
#include "compile/routines.h"
#include "door/callables.h"
#include "driver/report.h"
#include "io/checksum.h"
#include "io/deflate.h"
#include "io/file.h"
#include "io/message_file.h"
#include "lifetime/collection.h"
#include "lifetime/guarded.h"
#include "module/members.h"
#include "module/scratch.h"
#include "module/tensors.h"
#include "operator/arguments.h"
#include "operator/binding.h"
#include "operator/collate.h"
#include "operator/entry.h"
#include "operator/index.h"
#include "operator/schemas.h"
#include "rds/stream.h"
#include "runtime/devices.h"
#include "runtime/profiler.h"
#include "runtime/settings.h"
#include "script/numbers.h"
#include "script/program.h"
#include "tensor/convert.h"
#include "tensor/lists.h"
#include "tensor/members.h"
#include "tensor/nested.h"
#include "tensor/random.h"
#include "tensor/release.h"
#include "tensor/tensor.h"
#include "training/autograd.h"
#include "training/distributed.h"
#include "training/optimizer.h"
#include "training/transform.h"
#include "worker/lifetime.h"

namespace torchr {
namespace {

template <typename>
using AsSexp = SEXP;

template <auto Function, bool NeedsRcpp>
struct Routine;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...), bool NeedsRcpp>
struct Routine<Function, NeedsRcpp> {
  static SEXP call(AsSexp<Arguments>... arguments) {
    return guarded([&]() -> SEXP {
      if constexpr (NeedsRcpp) load_rcpp();
      if constexpr (std::is_void_v<Result>) {
        Function(Rcpp::as<std::decay_t<Arguments>>(arguments)...);
        return R_NilValue;
      } else {
        return Rcpp::wrap(Function(Rcpp::as<std::decay_t<Arguments>>(arguments)...));
      }
    });
  }

  static constexpr int kArity = sizeof...(Arguments);
};

template <typename Function>
DL_FUNC address(Function* function) {
  return reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(function));
}

void start(SEXP env, SEXP methods) {
  set_package_env(env);
  set_tensor_methods(methods);
  forget_entries();
}

}  // namespace

#define REGISTER(name, ...) \
  R_CallMethodDef { "ffi_" #name, address(__VA_ARGS__::call), __VA_ARGS__::kArity }
#define ROUTINE(name) REGISTER(name, Routine<name, true>)
// These make and read tensors before Rcpp's package is loaded. They convert only strings, and use
// none of Rcpp's classes.
#define EARLY_ROUTINE(name) REGISTER(name, Routine<name, false>)

extern "C" attribute_visible void R_init_torchr(DllInfo* dll) {
  static const std::array calls{
      EARLY_ROUTINE(start),
      ROUTINE(shift_from_one_based),
      ROUTINE(grad_set),
      ROUTINE(grads_zero),
      ROUTINE(backward),
      ROUTINE(hook_add),
      ROUTINE(hook_remove),
      ROUTINE(function_record),
      EARLY_ROUTINE(leaf_untie),
      ROUTINE(tensor_grad_fn),
      ROUTINE(node_describe),
      ROUTINE(layer_push),
      ROUTINE(layer_pop),
      ROUTINE(layer_suspend),
      ROUTINE(layer_resume),
      ROUTINE(layer_wrap),
      ROUTINE(layer_unwrap),
      ROUTINE(tensor_samples),
      ROUTINE(graph_summary),
      EARLY_ROUTINE(backend_load),
      ROUTINE(library_load),
      ROUTINE(library_paths),
      ROUTINE(backend_version),
      ROUTINE(crc32),
      ROUTINE(deflate_gzip),
      ROUTINE(inflater_new),
      ROUTINE(inflater_feed),
      ROUTINE(inflater_read),
      ROUTINE(inflater_is_at_end),
      ROUTINE(file_is_special),
      ROUTINE(file_open),
      ROUTINE(file_close),
      ROUTINE(file_flush),
      ROUTINE(file_flush_path),
      ROUTINE(file_size),
      ROUTINE(file_seek),
      ROUTINE(file_read),
      ROUTINE(file_read_into),
      ROUTINE(file_write),
      ROUTINE(tensor_is_host_array),
      ROUTINE(raw_slice),
      ROUTINE(rds_check),
      ROUTINE(rds_make_inert),
      ROUTINE(driver_describe),
      ROUTINE(driver_start),
      EARLY_ROUTINE(as_constant),
      EARLY_ROUTINE(tensor_new),
      EARLY_ROUTINE(tensor_to_array),
      EARLY_ROUTINE(tensor_item),
      ROUTINE(tensor_to_bytes),
      ROUTINE(tensor_from_bytes),
      EARLY_ROUTINE(arithmetic),
      EARLY_ROUTINE(tensor_member),
      EARLY_ROUTINE(tensor_fact),
      ROUTINE(tensor_is_undefined),
      ROUTINE(tensor_bounds),
      ROUTINE(memory_counters),
      ROUTINE(cpu_budget_swap),
      ROUTINE(tensor_is_plain),
      ROUTINE(message_write),
      ROUTINE(message_read),
      ROUTINE(exit_with_parent),
      ROUTINE(folder_claim),
      ROUTINE(folder_remove_if_abandoned),
      ROUTINE(child_handler_save),
      ROUTINE(child_handler_restore),
      ROUTINE(distributed_has_backend),
      ROUTINE(store_serve),
      ROUTINE(store_stop),
      ROUTINE(group_join),
      ROUTINE(group_leave),
      ROUTINE(group_all_reduce),
      ROUTINE(group_broadcast),
      ROUTINE(group_all_gather),
      ROUTINE(group_barrier),
      ROUTINE(replicate),
      ROUTINE(is_replicated),
      ROUTINE(replicated_buffers_set),
      ROUTINE(replication_end),
      ROUTINE(averaging_swap),
      ROUTINE(default_device_swap),
      ROUTINE(optimizer_step),
      ROUTINE(implicit_generator_swap),
      ROUTINE(seed_all),
      ROUTINE(generator_get),
      ROUTINE(generator_seed_get),
      ROUTINE(generator_seed_set),
      ROUTINE(generator_state_get),
      ROUTINE(generator_state_set),
      ROUTINE(operator_names),
      ROUTINE(operator_schemas),
      ROUTINE(profiler_start),
      ROUTINE(profiler_stop),
      ROUTINE(script_create),
      ROUTINE(script_compile),
      ROUTINE(script_load),
      ROUTINE(script_save),
      ROUTINE(script_skeleton),
      ROUTINE(script_property),
      ROUTINE(script_attribute_set),
      ROUTINE(script_call),
      ROUTINE(script_schemas),
      ROUTINE(script_operator),
      ROUTINE(trace_begin),
      ROUTINE(trace_end),
      ROUTINE(trace_abandon),
      ROUTINE(trace_scope_set),
      ROUTINE(trace_by_mode),
      ROUTINE(trace_number),
      ROUTINE(traced_new),
      ROUTINE(traced_parts),
      ROUTINE(setting_get),
      ROUTINE(setting_swap),
      ROUTINE(device_count),
      ROUTINE(build_property),
      ROUTINE(autocast_get),
      ROUTINE(autocast_set),
      ROUTINE(device_property),
      ROUTINE(device_command),
      ROUTINE(memory_history_set),
      ROUTINE(tensor_is_dead),
      ROUTINE(tensor_adopt),
      ROUTINE(tensor_addresses),
      ROUTINE(tensor_position),
      ROUTINE(tensors_within),
      ROUTINE(with_tensors),
      EARLY_ROUTINE(position_of_name),
      EARLY_ROUTINE(name_last_item),
      ROUTINE(tensor_free),
      ROUTINE(tensor_is_freed),
      ROUTINE(scope_start),
      ROUTINE(scope_has_leftovers),
      ROUTINE(cpu_memory),
      ROUTINE(cpu_peak_reset),
      ROUTINE(gpus_in_use),
      ROUTINE(collect_and_start_afresh),
      ROUTINE(untouched_bytes),
      ROUTINE(collate_plain),
      ROUTINE(select_rows),
      EARLY_ROUTINE(module_tensors),
      EARLY_ROUTINE(is_sealed),
      EARLY_ROUTINE(scratch_new),
      EARLY_ROUTINE(scratch_own),
      EARLY_ROUTINE(scratch_release),
      ROUTINE(defined_gradients),
      ROUTINE(gradients_by_kind),
      ROUTINE(tensor_kinds),
      R_CallMethodDef{"ffi_prepend_exit_code", address(prepend_exit_code), 2},
      ROUTINE(recording_new),
      ROUTINE(recording_compare),
      ROUTINE(recording_begin),
      ROUTINE(recording_finish),
      ROUTINE(recording_drop),
      ROUTINE(recording_end),
      ROUTINE(record_bounds),
      ROUTINE(record_pause),
      ROUTINE(record_resume),
      ROUTINE(read_watch),
      ROUTINE(read_settle),
      R_CallMethodDef{"ffi_replay", address(replay), 3},
      R_CallMethodDef{"ffi_module_member", address(module_member), 2},
      R_CallMethodDef{},
  };
  static const std::array externals{
      R_ExternalMethodDef{".torch_entry", address(enter), 1},
      R_ExternalMethodDef{"ffi_index", address(index_get), 2},
      R_ExternalMethodDef{"ffi_index_put", address(index_put), 3},
      R_ExternalMethodDef{"ffi_aten", address(aten), -1},
      R_ExternalMethodDef{},
  };
  R_registerRoutines(dll, nullptr, calls.data(), nullptr, externals.data());
  R_useDynamicSymbols(dll, FALSE);
  R_RegisterCCallable("torch", "torchr_lantern_v1", address(lantern_v1));
  R_RegisterCCallable("torch", "torchr_unwrap_v1", address(unwrap_v1));
  R_RegisterCCallable("torch", "torchr_wrap_v1", address(wrap_v1));
  R_RegisterCCallable("torch", "torchr_raise_v1", address(raise_v1));
  start_tensors(dll);
  start_generators(dll);
  start_scripts(dll);
  start_reads(dll);
}

}  // namespace torchr
