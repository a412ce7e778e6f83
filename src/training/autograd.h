// The backward pass, and R functions that lantern calls during it.
#pragma once

#include "base/r_api.h"

namespace torchr {

void grad_set(SEXP x, SEXP grad);
SEXP defined_gradients(SEXP parameters);
SEXP gradients_by_kind(SEXP parameters);
SEXP tensor_kinds(SEXP tensors);
void grads_zero(SEXP tensors, bool drop);
SEXP backward(SEXP outputs, SEXP gradients, SEXP inputs, bool retain_graph, bool create_graph,
              SEXP allow_unused);
double hook_add(SEXP x, SEXP function);
void hook_remove(SEXP x, double id);
SEXP function_record(SEXP inputs, SEXP outputs, SEXP saved, SEXP dirty, SEXP non_differentiable,
                     SEXP backward);
SEXP leaf_untie(SEXP x);
SEXP tensor_grad_fn(SEXP x);
SEXP node_describe(SEXP x);

}  // namespace torchr
