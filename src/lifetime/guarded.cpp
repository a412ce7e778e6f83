#include "lifetime/guarded.h"

#include <Rcpp/Lightest>
#include <string>
#include <utility>

#include "base/saved_state.h"
#include "lifetime/held.h"

namespace torchr {
namespace {

// Static, because the function that raises it never returns to run a destructor.
struct {
  SEXP jump = nullptr;
  int32_t kind = 0;
  bool from_lantern = false;
  std::string message;
} captured;

SEXP utf8_string(const char* text) { return Rf_ScalarString(Rf_mkCharCE(text, CE_UTF8)); }

void capture(int32_t kind, const char* message, bool from_lantern) noexcept {
  captured.kind = kind;
  captured.from_lantern = from_lantern;
  try {
    captured.message = message;
  } catch (...) {
    captured.message.clear();
  }
}

}  // namespace

void (*on_return_to_r)() = nullptr;

void capture_exception() noexcept {
  try {
    throw;
  } catch (const Rcpp::LongjumpException& jump) {
    captured.jump = jump.token;
  } catch (const Failure& failure) {
    capture(failure.kind, failure.what(), failure.from_lantern);
  } catch (const Rcpp::not_compatible& error) {
    capture(LANTERN_ERROR_TYPE, error.what(), false);
  } catch (const std::bad_alloc&) {
    capture(LANTERN_ERROR_OUT_OF_MEMORY, "out of memory", true);
  } catch (const std::exception& error) {
    capture(LANTERN_ERROR_RUNTIME, error.what(), false);
  } catch (...) {
    capture(LANTERN_ERROR_RUNTIME, "An unknown native error occurred.", false);
  }
}

void raise_captured() {
  forget_record_elements();
  settle_held();
  if (captured.jump) Rcpp::internal::resumeJump(std::exchange(captured.jump, nullptr));
  SEXP kind = PROTECT(Rf_ScalarInteger(captured.kind));
  SEXP message = PROTECT(utf8_string(captured.message.c_str()));
  SEXP native = Rf_ScalarLogical(captured.from_lantern);
  SEXP raise = PROTECT(Rf_lang4(Rf_install("raise_native"), kind, message, native));
  // The warnings of a call that failed would otherwise be laid to the next one.
  return_to_r(R_NilValue);
  Rf_eval(raise, package_env());
  Rf_error("%s", captured.message.c_str());
}

SEXP return_to_r(SEXP result) {
  forget_record_elements();
  if (!loaded_api) return result;
  settle_held();
  while (lantern_status warning = loaded_api->warning_take()) {
    PROTECT(result);
    SEXP message = PROTECT(utf8_string(warning->message));
    loaded_api->error_free(warning);
    Rf_eval(PROTECT(Rf_lang2(Rf_install("warn_native"), message)), package_env());
    UNPROTECT(3);
  }
  if (on_return_to_r) {
    PROTECT(result);
    on_return_to_r();
    UNPROTECT(1);
  }
  return result;
}

}  // namespace torchr
