/* The extension "script": TorchScript modules, the tracer and the interpreter's operators.
 * lantern.h gives the rules. */
#ifndef LANTERN_SCRIPT_H
#define LANTERN_SCRIPT_H

/* NOLINTBEGIN(modernize-*,performance-enum-size): this header is C99. */
#include "lantern.h"

#define LANTERN_SCRIPT_VERSION 1

/* One counted reference to a module. A function is a module with only `forward`. */
typedef struct lantern_script_s* lantern_script;

/* More kinds of values, all in `list`. In the last two, each key is followed by its value.
 *
 * Arguments are a dict in which those given by position have the key "". Each is converted to its
 * parameter's type, so a whole double passes for an int and a list for a tuple.
 *
 * A module's state is a tuple of its class's name, whether it is training, and three dicts: its
 * parameters, its buffers and the states of its children. */
enum { LANTERN_KIND_TUPLE = 64, LANTERN_KIND_DICT = 65, LANTERN_KIND_NAMED_TUPLE = 66 };

enum {
  LANTERN_SCRIPT_STATE = 0,
  LANTERN_SCRIPT_METHODS = 1,    /* list of strings */
  LANTERN_SCRIPT_ATTRIBUTES = 2, /* list of strings: the members that the state leaves out */
  LANTERN_SCRIPT_ATTRIBUTE = 3,  /* the value of `name` */
  LANTERN_SCRIPT_SCHEMA = 4,     /* this and the next two: a string, for the method `name` */
  LANTERN_SCRIPT_GRAPH = 5,
  LANTERN_SCRIPT_CODE = 6
};

/* What a trace cannot follow. */
enum { LANTERN_TRACE_VALUES = 0, LANTERN_TRACE_SIZES = 1, LANTERN_TRACE_GRADIENT = 2 };

/* Returns 0 on success. */
typedef int32_t (*lantern_trace_notice)(int32_t what);

typedef struct lantern_script_api {
  /* Takes the place of the main table's for every value from this one. */
  void (*value_release)(lantern_value* value);
  void (*release)(lantern_script module);

  /* A module with no methods that shares the tensors of `state`. */
  lantern_status (*create)(const lantern_value* state, lantern_script* module);
  /* A module with one child for each function in `source`. */
  lantern_status (*compile)(const char* source, lantern_script* module);
  /* This runs code from the archive. With a NULL `device`, tensors go where they were saved. */
  lantern_status (*load)(const void* archive, size_t size, const lantern_device* device,
                         lantern_script* module);
  /* The archive comes as a uint8 tensor. */
  lantern_status (*save)(lantern_script module, int32_t for_mobile, lantern_tensor* archive);
  /* A deep copy with empty tensors for parameters and buffers, for state_set() to fill. */
  lantern_status (*skeleton)(lantern_script module, lantern_script* copy);
  lantern_status (*child)(lantern_script module, const char* name, lantern_script* child);
  lantern_status (*property)(lantern_script module, int32_t property, const char* name,
                             lantern_value* value);
  /* Shares the tensors of `state`, and ignores entries for which the module has no place. */
  lantern_status (*state_set)(lantern_script module, const lantern_value* state);
  lantern_status (*attribute_set)(lantern_script module, const char* name,
                                  const lantern_value* value);
  /* `reassigned` says whether the method has replaced a parameter or a buffer. */
  lantern_status (*call)(lantern_script module, const char* method, const lantern_value* arguments,
                         lantern_value* result, int32_t* reassigned);

  /* A dict from the name of each of the interpreter's operators to a list of its schemas; only for
   * `name` unless that is NULL. */
  lantern_status (*operator_schemas)(const char* name, lantern_value* schemas);
  /* Runs the overload that fits best. Several results come as a tuple. */
  lantern_status (*operator_call)(const char* name, const lantern_value* arguments,
                                  lantern_value* result);

  /* Starts to record the calling thread, with `arguments` and the module's tensors as inputs. Until
   * the trace ends, that thread must use `api` in place of the main table. */
  lantern_status (*trace_begin)(lantern_script module, const lantern_value* arguments,
                                lantern_trace_notice notice, const lantern_api** api);
  /* Tells the tracer that the host has read the sizes of `tensor`. */
  lantern_status (*trace_sizes_read)(lantern_tensor tensor);
  /* Ends the trace, even on failure, and makes it the module's `method`. That replaces the tensors
   * in which `state` differs from the module's. */
  lantern_status (*trace_end)(const char* method, const lantern_value* result,
                              const lantern_value* state);
  /* Does nothing if there is no trace. */
  void (*trace_abandon)(void);
  /* Defines `method` to call one of two others, according to the module's mode. */
  lantern_status (*define_by_mode)(lantern_script module, const char* method,
                                   const char* in_training, const char* in_evaluation);
  /* End of version 1. */
} lantern_script_api;
/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
