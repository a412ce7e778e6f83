#include "random.h"

#include <Rcpp/Lightest>

#include "constants.h"
#include "convert.h"
#include "routines.h"

namespace torchr {
namespace {

void release_generator(lantern_generator generator) { loaded_api->generator_release(generator); }

using GeneratorPointer = Rcpp::XPtr<lantern_generator_s, Rcpp::PreserveStorage, release_generator>;

SEXP generator_tag() {
  static SEXP symbol = Rf_install("torch_generator");
  return symbol;
}

SEXP wrap_generator(lantern_generator generator) {
  GeneratorPointer pointer(generator, true, generator_tag());
  pointer.attr("class") = Rcpp::CharacterVector{"torch_generator", "R7"};
  return pointer;
}

uint64_t seed_of(SEXP seed) {
  if (Rf_xlength(seed) != 1) fail_wrong_type("seed", "a single whole number", seed);
  return static_cast<uint64_t>(whole_number_of(seed, 0, "seed"));
}

SEXP implicit = nullptr;

}  // namespace

bool is_generator(SEXP x) {
  return TYPEOF(x) == EXTPTRSXP && R_ExternalPtrTag(x) == generator_tag();
}

lantern_generator generator_of(SEXP x, const char* argument) {
  if (!is_generator(x)) fail_wrong_type(argument, "a `torch_generator()`", x);
  if (!R_ExternalPtrAddr(x)) {
    fail(LANTERN_ERROR_VALUE, "`", argument, "` did not survive being saved. Make a new ",
         "`torch_generator()`, and carry its state over with `$get_state()` and `$set_state()`.");
  }
  return static_cast<lantern_generator>(R_ExternalPtrAddr(x));
}

lantern_generator implicit_generator() {
  return implicit ? static_cast<lantern_generator>(R_ExternalPtrAddr(implicit)) : nullptr;
}

// Sets the implicit generator, NULL for none, and gives the one before.
SEXP implicit_generator_swap(SEXP generator) {
  SEXP before = implicit ? implicit : R_NilValue;
  if (generator != R_NilValue) {
    generator_of(generator, "generator");
    R_PreserveObject(generator);
  }
  if (implicit) R_ReleaseObject(implicit);
  implicit = generator == R_NilValue ? nullptr : generator;
  return before;
}

void seed_all(SEXP seed) { check(lantern().seed_all(seed_of(seed))); }

// The default generator of `device`, or a new one for NULL.
SEXP generator_get(SEXP device) {
  lantern_generator generator = nullptr;
  check(device == R_NilValue
            ? lantern().generator_new(&generator)
            : lantern().generator_default(device_of(device, "device"), &generator));
  return wrap_generator(generator);
}

SEXP generator_seed_get(SEXP x) {
  uint64_t seed = 0;
  check(lantern().generator_seed_get(generator_of(x, "self"), &seed));
  const auto bits = static_cast<int64_t>(seed);
  return integers_to_r(&bits, 1);
}

void generator_seed_set(SEXP x, SEXP seed) {
  check(lantern().generator_seed_set(generator_of(x, "self"), seed_of(seed)));
}

SEXP generator_state_get(SEXP x) {
  Tensor state;
  check(lantern().generator_state_get(generator_of(x, "self"), state.out()));
  return wrap(std::move(state));
}

void generator_state_set(SEXP x, SEXP state) {
  check(lantern().generator_state_set(generator_of(x, "self"), tensor_of(state, "state")));
}

}  // namespace torchr
