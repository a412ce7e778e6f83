// The functions behind the table. They report failure by throwing; api.cpp guards each one.
#pragma once

#include <lantern.h>

namespace lantern {

// allocator.cpp
void install_cpu_allocator();
int64_t cpu_bytes_live();
int64_t cpu_bytes_cached();
int64_t cpu_cache_limit();
void set_cpu_cache_limit(int64_t bytes);
int64_t cpu_cache_smallest();
void set_cpu_cache_smallest(int64_t bytes);

// autocast.cpp
void autocast_get(int32_t device_type, lantern_autocast* state);
void autocast_set(int32_t device_type, const lantern_autocast* state);
void forget_autocast_copies();

// build.cpp
void build_property(int32_t property, lantern_value* value);

// device.cpp
void device_count(int32_t type, int64_t* count);
void device_property(lantern_device device, int32_t property, lantern_value* value);
void device_command(lantern_device device, int32_t command);
void memory_history_set(int32_t device_type, const lantern_memory_history* history);

// memory_pressure.cpp
void watch_memory_pressure();
void memory_pressure_set(void (*relieve)(lantern_device device)) noexcept;

// error.cpp
lantern_status status_of_current_exception() noexcept;
void error_free(lantern_status error) noexcept;
void capture_warnings();
lantern_status warning_take() noexcept;

// value.cpp
void value_release(lantern_value* value) noexcept;

// runtime.cpp
const char* libtorch_version() noexcept;
void setting_get(int32_t setting, int64_t* value);
void setting_set(int32_t setting, int64_t value);
void seed_all(uint64_t seed);
void generator_new(lantern_generator* generator);
void generator_default(lantern_device device, lantern_generator* generator);
void generator_seed_get(lantern_generator generator, uint64_t* seed);
void generator_seed_set(lantern_generator generator, uint64_t seed);
void generator_state_get(lantern_generator generator, lantern_tensor* state);
void generator_state_set(lantern_generator generator, lantern_tensor state);
void generator_release(lantern_generator generator) noexcept;

// operator.cpp
void operator_names(lantern_value* names);
void operator_find(const char* name, const lantern_operator* const** overloads, size_t* count);
void operator_call(const lantern_operator* op, const lantern_value* arguments,
                   size_t argument_count, lantern_value* results);

// tensor.cpp
void tensor_retain(lantern_tensor tensor) noexcept;
void tensor_release(lantern_tensor tensor) noexcept;
uint64_t tensor_footprint(lantern_tensor tensor, lantern_device* device) noexcept;
void tensor_info(lantern_tensor tensor, lantern_tensor_info* info);
void tensor_property(lantern_tensor tensor, int32_t property, lantern_value* value);
void tensor_from_host(const lantern_buffer* source, const int64_t* sizes, size_t rank,
                      int32_t dtype, lantern_device device, lantern_tensor* tensor);
void tensor_to_host(lantern_tensor tensor, const lantern_buffer* target);

// index.cpp
void tensor_from_one_based(lantern_tensor positions, lantern_tensor* shifted);
void tensor_index(lantern_tensor tensor, const lantern_index* indices, size_t count,
                  lantern_tensor* result);
void tensor_index_put(lantern_tensor tensor, const lantern_index* indices, size_t count,
                      lantern_tensor value);

// known_ranges.cpp
void tensor_bounds(lantern_tensor tensor, int32_t measure, lantern_bounds* bounds);

// gradients.cpp
void grad_set(lantern_tensor tensor, lantern_tensor grad);
void grad_zero(lantern_tensors tensors, int32_t drop);

// autograd.cpp
void backward(lantern_tensors roots, lantern_tensors gradients, lantern_tensors inputs,
              uint32_t flags, lantern_tensor* results);
void hook_add(lantern_tensor tensor, lantern_callback hook, int64_t* id);
void hook_remove(lantern_tensor tensor, int64_t id);
void function_record(const lantern_function_record* record, lantern_callback backward,
                     lantern_tensor* results);
void node_of(lantern_tensor tensor, lantern_node* node);
void node_describe(lantern_node node, size_t* input_count, lantern_value* name);
void node_next(lantern_node node, size_t input, lantern_node* next);
void node_release(lantern_node node) noexcept;

// optimizer.cpp
void optimizer_step(const lantern_optimizer_options* options, lantern_optimizer_slot* slots,
                    size_t count);
void optimizer_step_unless(const lantern_optimizer_options* options, lantern_optimizer_slot* slots,
                           size_t count, lantern_tensor skip);

}  // namespace lantern
