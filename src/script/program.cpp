#include "script/program.h"

#include <map>
#include <memory>

#include "base/device_gate.h"
#include "base/saved_state.h"
#include "lifetime/collection.h"
#include "script/numbers.h"
#include "script/value.h"
#include "tensor/tensor.h"

namespace torchr {

namespace {

R_altrep_class_t contents_class;

struct Release {
  void operator()(lantern_script module) const { script_api().release(module); }
};

SEXP program_tag() {
  static SEXP symbol = Rf_install("torch_script_program");
  return symbol;
}

void release_program(SEXP object) {
  if (void* module = R_ExternalPtrAddr(object)) Release()(static_cast<lantern_script>(module));
  R_ClearExternalPtr(object);
}

// As with a tensor, the protected field gives R's serializer the state on demand.
void attach(SEXP object, lantern_script module) {
  R_SetExternalPtrAddr(object, module);
  R_RegisterCFinalizer(object, release_program);
  R_SetExternalPtrProtected(object, R_new_altrep(contents_class, object, R_NilValue));
}

template <typename Make>
SEXP new_program(Make make) {
  const Protected object(R_MakeExternalPtr(nullptr, program_tag(), R_NilValue));
  Rf_classgets(object, Protected(Rf_ScalarString(PRINTNAME(program_tag()))));
  lantern_script module = nullptr;
  allocating([&] { return make(&module); });
  attach(object, module);
  return object;
}

SEXP serialized_state(SEXP contents) {
  SEXP call = PROTECT(Rf_lang2(Rf_install("program_record"), R_altrep_data1(contents)));
  SEXP state = Rf_eval(call, package_env());
  UNPROTECT(1);
  return state;
}

// A program that was read back has no address, and its record in the protected field.
lantern_script root_of(SEXP program) {
  if (TYPEOF(program) != EXTPTRSXP || R_ExternalPtrTag(program) != program_tag()) {
    fail_wrong_type("obj", "a script module or function", program);
  }
  if (!R_ExternalPtrAddr(program)) {
    const Protected source(call_r("restore_program", {R_ExternalPtrProtected(program)}));
    lantern_script module = root_of(source);
    R_ClearExternalPtr(source);
    attach(program, module);
  }
  return static_cast<lantern_script>(R_ExternalPtrAddr(program));
}

const char* utf8(SEXP strings, R_xlen_t i = 0) {
  return strings == R_NilValue ? nullptr : Rf_translateCharUTF8(STRING_ELT(strings, i));
}

class ModuleAt {
 public:
  ModuleAt(SEXP program, SEXP path) : module_(root_of(program)) {
    for (R_xlen_t i = 0; i < Rf_xlength(path); ++i) {
      check(script_api().child(module_, utf8(path, i), &module_));
      child_.reset(module_);
    }
  }

  ModuleAt(SEXP program, SEXP path, SEXP state) : ModuleAt(program, path) {
    if (state != R_NilValue) check(script_api().state_set(module_, ScriptValue(state).get()));
  }

  operator lantern_script() const { return module_; }

 private:
  lantern_script module_;
  std::unique_ptr<lantern_script_s, Release> child_;
};

int32_t notice(int32_t what) {
  try {
    const Protected place(
        call_r(what == LANTERN_TRACE_GRADIENT ? "note_gradient" : "place_of_read"));
    if (place != R_NilValue) check(script_api().trace_place_set(utf8(place)));
    return 0;
  } catch (...) {
    defer_callback_failure();
    return 1;
  }
}

}  // namespace

void start_scripts(DllInfo* dll) {
  contents_class = saved_state_class<serialized_state>("torch_script_contents", dll);
  start_traced_vectors(dll);
}

SEXP script_create(SEXP state) {
  const ScriptValue value(state);
  return new_program([&](lantern_script* out) { return script_api().create(value.get(), out); });
}

SEXP script_compile(SEXP source) {
  return new_program([&](lantern_script* out) { return script_api().compile(utf8(source), out); });
}

SEXP script_load(SEXP archive, SEXP device) {
  if (TYPEOF(archive) != RAWSXP) fail_wrong_type("archive", "a raw vector", archive);
  const bool as_saved = device == R_NilValue;
  const lantern_device target = as_saved ? lantern_device{} : usable_device_of(device, "device");
  return new_program([&](lantern_script* out) {
    return script_api().load(RAW(archive), XLENGTH(archive), as_saved ? nullptr : &target, out);
  });
}

SEXP script_save(SEXP program, SEXP path, SEXP state, bool for_mobile) {
  const ModuleAt module(program, path, state);
  Tensor archive;
  allocating([&] { return script_api().save(module, for_mobile, archive.out()); });
  return wrap(std::move(archive));
}

SEXP script_skeleton(SEXP program) {
  lantern_script root = root_of(program);
  return new_program([&](lantern_script* out) { return script_api().skeleton(root, out); });
}

SEXP script_property(SEXP program, SEXP path, const std::string& property, SEXP name) {
  static const std::map<std::string, int32_t> codes{{"state", LANTERN_SCRIPT_STATE},
                                                    {"methods", LANTERN_SCRIPT_METHODS},
                                                    {"attributes", LANTERN_SCRIPT_ATTRIBUTES},
                                                    {"attribute", LANTERN_SCRIPT_ATTRIBUTE},
                                                    {"schema", LANTERN_SCRIPT_SCHEMA},
                                                    {"graph", LANTERN_SCRIPT_GRAPH},
                                                    {"code", LANTERN_SCRIPT_CODE},
                                                    {"nodes", LANTERN_SCRIPT_NODES}};
  ScriptResult value;
  check(script_api().property(ModuleAt(program, path), codes.at(property), utf8(name), &value));
  return value.to_r();
}

void script_attribute_set(SEXP program, SEXP path, SEXP name, SEXP value) {
  check(script_api().attribute_set(ModuleAt(program, path), utf8(name), ScriptValue(value).get()));
}

SEXP script_call(SEXP program, SEXP path, SEXP state, SEXP method, SEXP arguments) {
  const ScriptValue given(arguments);
  collect_if_due();
  const ModuleAt module(program, path, state);
  ScriptResult value;
  int32_t reassigned = 0;
  check(unrepeatable(
      [&] { return script_api().call(module, utf8(method), given.get(), &value, &reassigned); }));
  const Protected result(Rf_allocVector(VECSXP, 2));
  SET_VECTOR_ELT(result, 0, value.to_r());
  SET_VECTOR_ELT(result, 1, Rf_ScalarLogical(reassigned));
  return result;
}

SEXP script_schemas(SEXP name) {
  ScriptResult schemas;
  check(script_api().operator_schemas(utf8(name), &schemas));
  return schemas.to_r();
}

SEXP script_operator(SEXP name, SEXP arguments) {
  const ScriptValue given(arguments);
  collect_if_due();
  ScriptResult value;
  check(unrepeatable([&] { return script_api().operator_call(utf8(name), given.get(), &value); }));
  return value.to_r();
}

void trace_begin(SEXP program, SEXP arguments) {
  const lantern_api* tracing = nullptr;
  check(script_api().trace_begin(root_of(program), ScriptValue(arguments).get(), notice, &tracing));
  untraced_api = std::exchange(loaded_api, tracing);
}

void trace_end(SEXP method, SEXP result, SEXP state) {
  const ScriptValue value(result);
  forget_traced_vectors();
  check(script_api().trace_end(utf8(method), value.get(), ScriptValue(state).get()));
}

void trace_abandon() {
  if (!untraced_api) return;
  forget_traced_vectors();
  script_api().trace_abandon();
  loaded_api = std::exchange(untraced_api, nullptr);
}

void trace_scope_set(SEXP scope) { check(script_api().trace_scope_set(utf8(scope))); }

void trace_by_mode(SEXP program, SEXP method, SEXP in_training, SEXP in_evaluation) {
  check(script_api().define_by_mode(root_of(program), utf8(method), utf8(in_training),
                                    utf8(in_evaluation)));
}

}  // namespace torchr
