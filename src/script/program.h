// TorchScript. A program is a tree of native modules behind one external pointer, and `path` holds
// the names that lead from its root to one of them.
#pragma once

#include <R_ext/Rdynload.h>

#include <string>

#include "base/boundary.h"

namespace torchr {

void start_scripts(DllInfo* dll);

SEXP script_create(SEXP state);
SEXP script_compile(SEXP source);
SEXP script_load(SEXP archive, SEXP device);
SEXP script_save(SEXP program, SEXP path, SEXP state, bool for_mobile);
SEXP script_skeleton(SEXP program);
SEXP script_property(SEXP program, SEXP path, const std::string& property, SEXP name);
void script_attribute_set(SEXP program, SEXP path, SEXP name, SEXP value);
// A list of the result, and of whether a parameter or a buffer was replaced.
SEXP script_call(SEXP program, SEXP path, SEXP state, SEXP method, SEXP arguments);
SEXP script_schemas(SEXP name);
SEXP script_operator(SEXP name, SEXP arguments);

void trace_begin(SEXP program, SEXP arguments);
void trace_end(SEXP method, SEXP result, SEXP state);
void trace_abandon();
void trace_scope_set(SEXP scope);
void trace_by_mode(SEXP program, SEXP method, SEXP in_training, SEXP in_evaluation);

}  // namespace torchr
