/* The extension "transform": libtorch's layers for batching and differentiating a function.
 * lantern.h gives the rules.
 *
 * Layers form a stack on the calling thread, and every operator passes through them from the top.
 * Each has wrappers of its own: tensors that stand for a tensor of the layers below. */
#ifndef LANTERN_TRANSFORM_H
#define LANTERN_TRANSFORM_H

/* NOLINTBEGIN(modernize-*,performance-enum-size): this header is C99. */
#include "lantern.h"

#define LANTERN_TRANSFORM_VERSION 1

enum {
  LANTERN_LAYER_BATCH = 0,   /* A wrapper hides the first dimension. */
  LANTERN_LAYER_REVERSE = 1, /* A wrapper has a graph of its own. */
  LANTERN_LAYER_FORWARD = 2  /* A wrapper may have a tangent, from `_make_dual` at level 0. */
};

/* What a random operator does in a batch. */
enum { LANTERN_RANDOM_ERROR = 0, LANTERN_RANDOM_SAME = 1, LANTERN_RANDOM_DIFFERENT = 2 };

typedef struct lantern_layer {
  int32_t kind;
  int32_t randomness; /* This and the next are for a batch. */
  int64_t batch_size;
} lantern_layer;

typedef struct lantern_graph_summary {
  int64_t largest_gradient; /* in elements */
  int32_t is_watched;       /* by a hook, a function of the host's or retain_grad() */
} lantern_graph_summary;

typedef struct lantern_transform_api {
  lantern_status (*layer_push)(const lantern_layer* layer);
  /* The top layer's wrappers must not be used after this, but for a backward pass through those of
   * a reverse layer. */
  lantern_status (*layer_pop)(void);
  /* Takes the top layer off until layer_resume(). Its wrappers must not be used in between. */
  lantern_status (*layer_suspend)(void);
  lantern_status (*layer_resume)(void);

  /* A new wrapper of the top layer. In a reverse layer, a variable requires a gradient. */
  lantern_status (*wrap)(lantern_tensor tensor, int32_t is_variable, lantern_tensor* wrapper);
  int32_t (*is_wrapped)(lantern_tensor tensor); /* by the top layer */
  /* What a wrapper of the top layer stands for. With `as_view`, it is a new tensor. */
  lantern_status (*unwrap)(lantern_tensor wrapper, int32_t as_view, lantern_tensor* tensor);
  /* The values, with no history, and with a first dimension for each batch that they differ in. */
  lantern_status (*samples)(lantern_tensor tensor, lantern_tensor* all);

  /* What a backward pass from `root` would meet. */
  lantern_status (*summarize_graph)(lantern_tensor root, lantern_graph_summary* summary);
  /* End of version 1. */
} lantern_transform_api;
/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
