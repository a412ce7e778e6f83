// A tensor in R: one external pointer for each native tensor.
#pragma once

#include <R_ext/Rdynload.h>

#include <vector>

#include "lifetime/ownership.h"
#include "tensor/handle.h"

namespace torchr {

void start_tensors(DllInfo* dll);

bool is_tensor(SEXP x);

// Borrowed from `x`. Revives a tensor that was read back by R's serializer.
lantern_tensor tensor_of(SEXP x, const char* argument);

// From one tensor or a list of them. With `allow_null`, NULL items give null handles.
std::vector<lantern_tensor> tensors_of(SEXP x, const char* argument, bool allow_null = false);

SEXP wrap(Tensor tensor);

// That of the native tensor, which the copies from a lazy-load database share.
const void* tensor_identity(SEXP x);

bool tensor_is_dead(SEXP x);
SEXP tensor_adopt(SEXP x, SEXP source);
SEXP tensor_addresses(SEXP tensors);

// Null unless `x` holds a native tensor.
Ownership* ownership_of(SEXP x);
uint64_t last_serial();

// Makes any later use of `x` an error. Unless `at_once`, its tensor waits for R's collector.
void mark_freed(SEXP x, bool at_once);
bool tensor_is_freed(SEXP x);

// Frees a tensor that has outlived torch_vmap(). The error for a later use says so.
void mark_escaped(SEXP x);

// Gives the R object another native tensor, which R does not have yet. It allocates nothing in R.
void replace_tensor(Ownership* ownership, Tensor tensor);

// From now on, each tensor that gets an R object is added to `list`, unless that is null.
void note_new_tensors(std::vector<lantern_tensor>* list);

}  // namespace torchr
