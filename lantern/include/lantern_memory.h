/* The extension "memory": what tensors hold in the host's memory. lantern.h gives the rules. */
#ifndef LANTERN_MEMORY_H
#define LANTERN_MEMORY_H

/* NOLINTBEGIN(modernize-*): this header is C99. */
#include "lantern.h"

#define LANTERN_MEMORY_VERSION 1

typedef struct lantern_memory_api {
  uint64_t (*cpu_bytes_live)(void);
  /* The most that has been live since the start or the last reset. */
  uint64_t (*cpu_bytes_peak)(void);
  void (*cpu_peak_reset)(void);
  /* End of version 1. */
} lantern_memory_api;
/* NOLINTEND(modernize-*) */

#endif
