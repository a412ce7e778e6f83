/* The extension "profiler": time and memory by operator. lantern.h gives the rules. */
#ifndef LANTERN_PROFILER_H
#define LANTERN_PROFILER_H

/* NOLINTBEGIN(modernize-*,performance-enum-size): this header is C99. */
#include "lantern.h"

#define LANTERN_PROFILER_VERSION 1

enum { LANTERN_PROFILE_SHAPES = 1, LANTERN_PROFILE_GPU = 2 };

/* One call of an operator, or one kernel on a GPU. Bytes are those allocated less those freed. They
 * and `gpu_ns` include the calls that this one made. */
typedef struct lantern_profile_event {
  const char* name;
  const char* shapes; /* of the inputs, as in "[2, 3], [3]" */
  int64_t parent;     /* an earlier event's position, or -1; always -1 for a kernel */
  lantern_device device;
  int64_t thread; /* or a kernel's stream */
  int64_t start_ns;
  int64_t duration_ns;
  int64_t gpu_ns;
  int64_t cpu_bytes;
  int64_t gpu_bytes;
} lantern_profile_event;

typedef struct lantern_profile {
  const lantern_profile_event* events;
  size_t event_count;
  int64_t duration_ns;
} lantern_profile;

typedef struct lantern_profiler_api {
  /* Profiles the calling thread and the work that it hands to others. One runs at a time. */
  lantern_status (*start)(uint32_t flags);
  /* A NULL `profile` discards the events. */
  lantern_status (*stop)(const lantern_profile** profile);
  void (*release)(const lantern_profile* profile);
  /* End of version 1. */
} lantern_profiler_api;
/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
