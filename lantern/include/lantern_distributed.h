/* The extension "distributed": process groups on libtorch's c10d. lantern.h gives the rules.
 *
 * Every rank makes the same calls on its group in the same order, from one thread. Where all ranks
 * use lantern, calls that differ are LANTERN_ERROR_VALUE on each, and the group stays usable.
 * A call that times out, is interrupted or loses a rank closes the group's connections, so that
 * the other ranks learn of it at once. Every later call is then LANTERN_ERROR_DISTRIBUTED. */
#ifndef LANTERN_DISTRIBUTED_H
#define LANTERN_DISTRIBUTED_H

/* NOLINTBEGIN(modernize-*,performance-enum-size): this header is C99. */
#include "lantern.h"

#define LANTERN_DISTRIBUTED_VERSION 1

/* The server at which ranks find each other: c10d's TCPStore. */
typedef struct lantern_store_s* lantern_store;
typedef struct lantern_group_s* lantern_group;

enum { LANTERN_ERROR_DISTRIBUTED = 64 };

enum { LANTERN_GLOO = 0, LANTERN_NCCL = 1 };

enum {
  LANTERN_REDUCE_SUM = 0,
  LANTERN_REDUCE_MEAN = 1,
  LANTERN_REDUCE_PRODUCT = 2,
  LANTERN_REDUCE_MIN = 3,
  LANTERN_REDUCE_MAX = 4
};

typedef struct lantern_group_options {
  int32_t backend;
  int32_t rank;
  int32_t size;
  int32_t serves_store; /* whether this rank starts the store */
  const char* address;  /* of the store */
  int32_t port;
  lantern_device device; /* NCCL's; Gloo ignores it */
  double join_seconds;
  double timeout_seconds; /* for each later wait */
  /* NULL, or asked now and then during a wait. Nonzero ends it with LANTERN_ERROR_CALLBACK. */
  int32_t (*is_interrupted)(void);
} lantern_group_options;

typedef struct lantern_distributed_api {
  int32_t (*has_backend)(int32_t backend);

  /* Listens on `address` alone, at a free port. */
  lantern_status (*store_serve)(const char* address, int32_t* port, lantern_store* store);
  void (*store_release)(lantern_store store);

  /* Returns once every rank has called it. */
  lantern_status (*group_join)(const lantern_group_options* options, lantern_group* group);
  void (*group_release)(lantern_group group);

  /* These take dense tensors on any device, and autograd does not record them. The first two work
   * in place. The third stacks the ranks' tensors along a new first dimension. */
  lantern_status (*all_reduce)(lantern_group group, lantern_tensor tensor, int32_t reduction);
  lantern_status (*broadcast)(lantern_group group, lantern_tensor tensor, int32_t root);
  lantern_status (*all_gather)(lantern_group group, lantern_tensor tensor, lantern_tensor* stacked);
  lantern_status (*barrier)(lantern_group group);

  /* Copies rank 0's parameters and buffers to every rank. From then on, each backward pass that
   * reaches a parameter ends with the gradients averaged over the ranks. */
  lantern_status (*replicate)(lantern_group group, lantern_tensors parameters,
                              lantern_tensors buffers, uint64_t bucket_bytes);
  /* The rest involve no other rank. This one tells whether each parameter that needs a gradient is
   * being averaged, as it now is: one that has changed its dtype or device is not. */
  lantern_status (*is_replicated)(lantern_group group, lantern_tensors parameters, int32_t* answer);
  /* Those passes will also copy rank 0's `buffers`, in place of any that were named before. */
  lantern_status (*buffers_set)(lantern_tensors parameters, lantern_tensors buffers);
  /* Ends the averaging of `parameters`, and of those that were replicated with them. */
  lantern_status (*replication_end)(lantern_tensors parameters);
  /* While averaging is off, gradients add up on each rank. Gives the setting before. */
  int32_t (*averaging_swap)(lantern_group group, int32_t is_on);
  /* End of version 1. */
} lantern_distributed_api;
/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
