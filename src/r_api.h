// R's C interface, with the parts that differ between R versions behind one name each.
#pragma once

#include <Rinternals.h>
#include <Rversion.h>

namespace torchr {

class Protected {
 public:
  explicit Protected(SEXP object) : object_(PROTECT(object)) {}
  Protected(const Protected&) = delete;
  Protected& operator=(const Protected&) = delete;
  ~Protected() { UNPROTECT(1); }
  operator SEXP() const { return object_; }

 private:
  SEXP object_;
};

// Kept for the life of the process, and safe to hand out many times.
inline SEXP constant(SEXP object) {
  R_PreserveObject(object);
  MARK_NOT_MUTABLE(object);
  return object;
}

inline SEXP closure_body(SEXP closure) {
#if R_VERSION >= R_Version(4, 5, 0)
  return R_ClosureBody(closure);
#else
  return BODY(closure);
#endif
}

inline SEXP closure_in(SEXP closure, SEXP env) {
#if R_VERSION >= R_Version(4, 5, 0)
  return R_mkClosure(R_ClosureFormals(closure), R_ClosureBody(closure), env);
#else
  SEXP copy = Rf_allocSExp(CLOSXP);
  SET_FORMALS(copy, FORMALS(closure));
  SET_BODY(copy, BODY(closure));
  SET_CLOENV(copy, env);
  return copy;
#endif
}

// What `symbol` is bound to in `env` itself, unforced; nullptr if nothing.
inline SEXP binding_in(SEXP env, SEXP symbol) {
  SEXP value = Rf_findVarInFrame3(env, symbol, TRUE);
  return value == R_UnboundValue ? nullptr : value;
}

// May run R code, and so may jump.
inline SEXP value_in(SEXP env, SEXP symbol) {
  SEXP value = binding_in(env, symbol);
  return value && TYPEOF(value) == PROMSXP ? Rf_eval(value, env) : value;
}

// An argument as it was written, and where; `env` is R_NilValue once it has been evaluated.
struct Unevaluated {
  SEXP expression;
  SEXP env;
};

inline Unevaluated unevaluated(SEXP argument) {
  if (TYPEOF(argument) != PROMSXP) return {argument, R_NilValue};
  while (TYPEOF(PRCODE(argument)) == PROMSXP) argument = PRCODE(argument);
  return {R_PromiseExpr(argument), PRENV(argument)};
}

// The result of .External2 is visible or not as the last evaluation left it.
inline SEXP visible(SEXP result) { return Rf_eval(R_NilValue, R_BaseEnv), result; }

// The item of a named list, or nullptr.
inline SEXP item_named(SEXP list, SEXP name) {
  if (TYPEOF(list) != VECSXP) return nullptr;
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0, size = Rf_xlength(names); i < size; ++i) {
    SEXP candidate = STRING_ELT(names, i);
    if (candidate == name) return VECTOR_ELT(list, i);
    // R interns strings by encoding, so equal text can sit at two addresses.
    if (Rf_getCharCE(candidate) != Rf_getCharCE(name) &&
        Rf_installTrChar(candidate) == Rf_installTrChar(name)) {
      return VECTOR_ELT(list, i);
    }
  }
  return nullptr;
}

inline SEXP item_named(SEXP list, const char* name) {
  return item_named(list, PRINTNAME(Rf_install(name)));
}

}  // namespace torchr
