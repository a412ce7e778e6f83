#include "base/exit_code.h"

namespace torchr {

SEXP prepend_exit_code(SEXP code, SEXP frame) {
  static SEXP on_exit = Rf_findFun(Rf_install("on.exit"), R_BaseEnv);
  SEXP add = Rf_ScalarLogical(TRUE);
  SEXP after = Rf_ScalarLogical(FALSE);
  SEXP call = PROTECT(Rf_lang4(on_exit, code, add, after));
  Rf_eval(call, frame);
  Rf_eval(call, frame);
  UNPROTECT(1);
  return R_NilValue;
}

}  // namespace torchr
