#include "distributed/entries.h"

#include <utility>

#include "base/guarded.h"
#include "base/handles.h"
#include "base/wrappers.h"
#include "distributed/network.h"
#include "distributed/reducer.h"

// A fork leaks both of these, as it has none of the threads that their end waits for.
struct lantern_store_s {
  std::shared_ptr<void> server;
  int64_t owner;
};

struct lantern_group_s {
  std::shared_ptr<lantern::Group> group;
};

namespace lantern {
namespace {

// A copy, as the host may release the handle when it is asked about an interrupt.
std::shared_ptr<Group> group_of(lantern_group handle) {
  if (!handle) fail(LANTERN_ERROR_VALUE, "the group is null");
  refuse_in_transform("Processes cannot exchange tensors");
  return handle->group;
}

int32_t has_backend(int32_t backend) noexcept {
  return backend == LANTERN_GLOO || (backend == LANTERN_NCCL && has_nccl());
}

void store_serve(const char* address, int32_t* port, lantern_store* store) {
  uint16_t chosen = 0;
  *store = new lantern_store_s{serve_store(address, chosen), process_id()};
  *port = chosen;
}

void store_release(lantern_store store) noexcept {
  if (store && store->owner == process_id()) delete store;
}

void group_join(const lantern_group_options* options, lantern_group* group) {
  constexpr double kLongestSeconds = 2e6;  // c10d counts milliseconds in 32 bits.
  if (!has_backend(options->backend)) {
    fail(LANTERN_ERROR_NOT_IMPLEMENTED, "this library was built without that backend");
  }
  if (options->rank < 0 || options->rank >= options->size) {
    fail(LANTERN_ERROR_VALUE, "a group of ", options->size, " has no rank ", options->rank);
  }
  if (!options->address || options->port < 0 || options->port > 65535) {
    fail(LANTERN_ERROR_VALUE, "the store needs an address and a port");
  }
  for (const double seconds : {options->join_seconds, options->timeout_seconds}) {
    if (seconds > 0 && seconds <= kLongestSeconds) continue;
    fail(LANTERN_ERROR_VALUE, "a time-out cannot be ", seconds, " seconds");
  }
  *group = new lantern_group_s{std::make_shared<Group>(*options)};
}

void group_release(lantern_group handle) noexcept {
  if (!handle || !handle->group->is_joined()) return;
  handle->group->leave();
  delete handle;
}

void all_reduce(lantern_group group, lantern_tensor tensor, int32_t reduction) {
  group_of(group)->all_reduce(tensor_of(tensor), reduction);
}

void broadcast(lantern_group group, lantern_tensor tensor, int32_t root) {
  group_of(group)->broadcast({tensor_of(tensor)}, root);
}

void all_gather(lantern_group group, lantern_tensor tensor, lantern_tensor* stacked) {
  *stacked = hand_over(group_of(group)->all_gather(tensor_of(tensor)));
}

void barrier(lantern_group group) { group_of(group)->barrier(); }

Tensors tensors_of(lantern_tensors handles) {
  Tensors tensors(handles.size);
  std::transform(handles.items, handles.items + handles.size, tensors.begin(), tensor_of);
  return tensors;
}

void replication_begin(lantern_group group, lantern_tensors parameters, lantern_tensors buffers,
                       uint64_t bucket_bytes) {
  replicate(group_of(group), tensors_of(parameters), tensors_of(buffers), bucket_bytes);
}

void replication_query(lantern_group group, lantern_tensors parameters, int32_t* answer) {
  *answer = is_replicated(*group_of(group), tensors_of(parameters));
}

void buffers_set(lantern_tensors parameters, lantern_tensors buffers) {
  set_replicated_buffers(tensors_of(parameters), tensors_of(buffers));
}

void replication_end(lantern_tensors parameters) { end_replication(tensors_of(parameters)); }

int32_t averaging_swap(lantern_group handle, int32_t is_on) noexcept {
  return handle && std::exchange(handle->group->is_averaging, is_on != 0);
}

}  // namespace

const void* distributed_table() noexcept {
  static constexpr lantern_distributed_api kTable{
      has_backend,
      Guarded<store_serve>::call,
      store_release,
      Guarded<group_join>::call,
      group_release,
      Guarded<all_reduce>::call,
      Guarded<broadcast>::call,
      Guarded<all_gather>::call,
      Guarded<barrier>::call,
      Guarded<replication_begin>::call,
      Guarded<replication_query>::call,
      Guarded<buffers_set>::call,
      Guarded<replication_end>::call,
      averaging_swap,
  };
  return &kTable;
}

}  // namespace lantern
