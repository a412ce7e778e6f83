#include <lantern_compile.h>
#include <lantern_graph.h>
#include <lantern_memory.h>

#include <algorithm>
#include <cstddef>

#include "host.h"

extern "C" uint32_t version_seen_from_c(void);

TEST_CASE("a C99 host gets the table") { CHECK(version_seen_from_c() == LANTERN_VERSION); }

TEST_CASE("a version that lantern lacks is refused, and 0 tells which it has") {
  CHECK(lantern_get_api(LANTERN_VERSION + 1) == nullptr);
  CHECK(lantern_get_api(0)->version == LANTERN_VERSION);
}

// Released. Add to the end of this list; never change what is in it.
TEST_CASE("the slots of version 1 have not moved") {
#define SLOT(name) offsetof(lantern_api, name)
  const std::vector<size_t> offsets{SLOT(version),
                                    SLOT(libtorch_version),
                                    SLOT(error_free),
                                    SLOT(warning_take),
                                    SLOT(value_release),
                                    SLOT(setting_get),
                                    SLOT(setting_set),
                                    SLOT(device_count),
                                    SLOT(operator_names),
                                    SLOT(operator_find),
                                    SLOT(operator_call),
                                    SLOT(tensor_retain),
                                    SLOT(tensor_release),
                                    SLOT(tensor_footprint),
                                    SLOT(tensor_info),
                                    SLOT(tensor_property),
                                    SLOT(tensor_from_host),
                                    SLOT(tensor_to_host),
                                    SLOT(tensor_from_one_based),
                                    SLOT(tensor_index),
                                    SLOT(tensor_index_put),
                                    SLOT(grad_set),
                                    SLOT(grad_zero),
                                    SLOT(backward),
                                    SLOT(hook_add),
                                    SLOT(hook_remove),
                                    SLOT(function_record),
                                    SLOT(node_of),
                                    SLOT(node_describe),
                                    SLOT(node_next),
                                    SLOT(node_release),
                                    SLOT(optimizer_step),
                                    SLOT(seed_all),
                                    SLOT(generator_new),
                                    SLOT(generator_default),
                                    SLOT(generator_seed_get),
                                    SLOT(generator_seed_set),
                                    SLOT(generator_state_get),
                                    SLOT(generator_state_set),
                                    SLOT(generator_release),
                                    SLOT(build_property),
                                    SLOT(autocast_get),
                                    SLOT(autocast_set),
                                    SLOT(device_property),
                                    SLOT(device_command),
                                    SLOT(memory_history_set),
                                    SLOT(memory_pressure_set)};
#undef SLOT
  for (size_t slot = 0; slot < offsets.size(); ++slot) CHECK(offsets[slot] == slot * sizeof(void*));
}

TEST_CASE("the slot of version 2 follows them") {
  CHECK(offsetof(lantern_api, extension) == 47 * sizeof(void*));
}

TEST_CASE("the slots of version 3 follow that") {
  CHECK(offsetof(lantern_api, tensor_bounds) == 48 * sizeof(void*));
  CHECK(offsetof(lantern_api, optimizer_step_unless) == 49 * sizeof(void*));
  CHECK(sizeof(lantern_bounds) == 24);
}

TEST_CASE("a host of version 1 still gets the table") { CHECK(lantern_get_api(1) == &api()); }

TEST_CASE("an extension that is unknown or too new is refused") {
  CHECK(api().extension("memory", LANTERN_MEMORY_VERSION) != nullptr);
  CHECK(api().extension("memory", LANTERN_MEMORY_VERSION + 1) == nullptr);
  CHECK(api().extension("telepathy", 1) == nullptr);
  CHECK(api().extension(nullptr, 1) == nullptr);
}

TEST_CASE("the slots and structs of the graph extension have not moved") {
  CHECK(offsetof(lantern_graph_api, routes_find) == 0);
  CHECK(offsetof(lantern_graph_api, routes_release) == sizeof(void*));
  CHECK(offsetof(lantern_graph_api, leaf_untie) == 2 * sizeof(void*));
  CHECK(sizeof(lantern_link) == 24);
  CHECK(sizeof(lantern_routes) == 24);
}

TEST_CASE("the slots and structs of the compile extension have not moved") {
#define SLOT(name) offsetof(lantern_compile_api, name)
  const std::vector<size_t> offsets{
      SLOT(record_begin), SLOT(refusal),        SLOT(record_bounds),
      SLOT(record_pause), SLOT(record_resume),  SLOT(record_finish),
      SLOT(record_end),   SLOT(program_replay), SLOT(program_release)};
#undef SLOT
  for (size_t slot = 0; slot < offsets.size(); ++slot) CHECK(offsets[slot] == slot * sizeof(void*));
  CHECK(sizeof(lantern_replay_host) == 16);
  CHECK(api().extension("compile", LANTERN_COMPILE_VERSION + 1) == nullptr);
}

TEST_CASE("the slots of the memory extension have not moved") {
  CHECK(offsetof(lantern_memory_api, cpu_bytes_live) == 0);
  CHECK(offsetof(lantern_memory_api, cpu_bytes_peak) == sizeof(void*));
  CHECK(offsetof(lantern_memory_api, cpu_peak_reset) == 2 * sizeof(void*));
}

TEST_CASE("the structs of version 1 have kept their sizes") {
  CHECK(sizeof(lantern_error) == 16);
  CHECK(sizeof(lantern_value) == 24);
  CHECK(sizeof(lantern_parameter) == 48);
  CHECK(sizeof(lantern_operator) == 64);
  CHECK(sizeof(lantern_tensor_info) == 48);
  CHECK(sizeof(lantern_buffer) == 24);
  CHECK(sizeof(lantern_index) == 40);
  CHECK(sizeof(lantern_callback) == 24);
  CHECK(sizeof(lantern_function_record) == 80);
  CHECK(sizeof(lantern_optimizer_options) == 72);
  CHECK(sizeof(lantern_optimizer_slot) == 40);
  CHECK(sizeof(lantern_autocast) == 16);
  CHECK(sizeof(lantern_memory_history) == 32);
}

TEST_CASE("every slot is filled") {
  const auto* slots = reinterpret_cast<const void* const*>(&api());
  CHECK(std::count(slots + 1, slots + sizeof(lantern_api) / sizeof(void*), nullptr) == 0);
}
