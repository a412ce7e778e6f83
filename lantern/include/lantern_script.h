/* The extension "script": TorchScript modules, the tracer and the interpreter's operators.
 * lantern.h gives the rules. */
#ifndef LANTERN_SCRIPT_H
#define LANTERN_SCRIPT_H

/* NOLINTBEGIN(modernize-*,performance-enum-size): this header is C99. */
#include "lantern.h"

#define LANTERN_SCRIPT_VERSION 2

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
  LANTERN_SCRIPT_CODE = 6,
  LANTERN_SCRIPT_NODES = 7 /* the graph of the method `name`, as a block */
};

/* A block is a dict of its "nodes", and of its "inputs" and "outputs": strings that identify
 * values. A node is a dict of those two, and of: "kind", "overload"        its operator; the
 * overload is none if it has no schema "parameters", "written"   the name of each input, and
 * whether the operator changes it "types"                   of its outputs, as in Python "value" a
 * constant, or the name of an attribute "is_random", "scope", "blocks" */

/* An operand of trace_number(): the number whose id is in `integer`. */
enum { LANTERN_KIND_TRACED = 67 };

/* In place of a number's id, which is positive: the result is the same in every call, or the graph
 * cannot compute it. */
enum { LANTERN_NUMBER_CONSTANT = 0, LANTERN_NUMBER_UNKNOWN = -1 };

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
  /* Runs the overload that fits best, or the one that follows a dot in `name`. Several results come
   * as a tuple. */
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

  /* For a notice of values or sizes to call. The graph then raises an error that names `place`
   * whenever they are not those of the example. */
  lantern_status (*trace_place_set)(const char* place);
  /* Adds a number to the graph. `example` is its present value, and `subject` its name in an error.
   * With a tensor first in the list of `operands`, `operation` is "size", "stride", "dim", "numel",
   * "item", or "values" for whether they are the present ones. Otherwise it is "identity", "trunc"
   * or one of the interpreter's operators on numbers, such as "add" or "__and__". */
  lantern_status (*trace_number)(const char* operation, const lantern_value* operands,
                                 const lantern_value* example, const char* subject,
                                 int64_t* number);
  /* Makes the graph raise an error whenever the number differs from its example. */
  lantern_status (*trace_freeze)(int64_t number);
  /* Says that the next operator's argument `slot`, or that `item` of its list, is the number. For
   * an index, items 0 and 1 are `start` and `stop`. A position keeps its sign, and may have lost 1.
   */
  lantern_status (*trace_follow)(size_t slot, size_t item, int64_t number, int32_t is_position);
  /* Labels the nodes that are recorded from now on. */
  lantern_status (*trace_scope_set)(const char* scope);
  /* End of version 2. */
} lantern_script_api;
/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
