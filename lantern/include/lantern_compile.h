/* The extension "compile": recording a host's calls, and replaying them. lantern.h gives the
 * rules. There is one recording at a time, on one thread. */
#ifndef LANTERN_COMPILE_H
#define LANTERN_COMPILE_H

/* NOLINTBEGIN(modernize-*,performance-enum-size): this header is C99. */
#include "lantern.h"

#define LANTERN_COMPILE_VERSION 1

typedef struct lantern_program_s* lantern_program;

/* What the host does while a recording is paused. A replay asks it to repeat all but the first. */
enum { LANTERN_PAUSE_READS = 0, LANTERN_PAUSE_CHECKS = 1, LANTERN_PAUSE_ACTS = 2 };

/* Nothing has changed unless the program was replayed. */
enum {
  LANTERN_REPLAYED = 0,
  LANTERN_REPLAY_UNFIT = 1,   /* The inputs or the modes are not like those of the recording. */
  LANTERN_REPLAY_DECLINED = 2 /* The host should do this call itself. */
};

/* `repeat` gets the number of a pause, from 0 among those that are repeated, and borrows its
 * tensors. It returns 0 on success. */
typedef struct lantern_replay_host {
  int32_t (*repeat)(void* payload, size_t pause, lantern_tensors tensors);
  void* payload;
} lantern_replay_host;

typedef struct lantern_compile_api {
  /* `inputs` are all the older tensors that the host may use. Until the recording ends, the host
   * must call `table` in place of the ordinary one. The calls are carried out as usual. */
  lantern_status (*record_begin)(lantern_tensors inputs, const lantern_api** table);
  /* Why the last recording cannot be replayed, as in "reads a tensor's values", or NULL. */
  const char* (*refusal)(void);
  /* Gives whether all values are within the bounds. If so, a replay requires it. */
  lantern_status (*record_bounds)(lantern_tensor tensor, int64_t lowest, int64_t highest,
                                  int32_t* holds);
  lantern_status (*record_pause)(int32_t purpose, lantern_tensors tensors);
  void (*record_resume)(void);
  /* Gives NULL if there is a refusal. A host that `catches_errors` gets no program that could fail
   * after it has changed something. */
  lantern_status (*record_finish)(lantern_tensors outputs, int32_t catches_errors,
                                  lantern_program* program);
  /* Must follow every record_begin() that succeeded. */
  void (*record_end)(void);

  lantern_status (*program_replay)(lantern_program program, lantern_tensors inputs,
                                   lantern_replay_host host, lantern_tensor* outputs,
                                   int32_t* outcome);
  void (*program_release)(lantern_program program);
  /* End of version 1. */
} lantern_compile_api;
/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
