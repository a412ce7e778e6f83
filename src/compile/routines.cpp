#include "compile/routines.h"

#include <algorithm>
#include <utility>

#include "compile/recording.h"
#include "lifetime/collection.h"
#include "lifetime/guarded.h"
#include "tensor/random.h"
#include "tensor/tensor.h"
#include "training/transform.h"

namespace torchr {
namespace {

// lantern's own table while a recording has replaced it, else null.
const lantern_api* unrecorded_api = nullptr;

// At once, while R's stack still shows the call that lantern could not record.
void report_refusal() {
  const char* reason = compile_api().refusal();
  if (!reason) return;
  on_return_to_r = nullptr;
  SEXP call = PROTECT(Rf_lang2(Rf_install("refuse_here"), PROTECT(Rf_mkString(reason))));
  Rf_eval(call, package_env());
  UNPROTECT(2);
}

bool may_replay() {
  static SEXP option = Rf_install("torch.compile");
  if (unrecorded_api || untraced_api || Rf_asLogical(Rf_GetOption1(option)) == FALSE) return false;
  int64_t detects_anomalies = 0;
  check(lantern().setting_get(LANTERN_SETTING_DETECT_ANOMALY, &detects_anomalies));
  return !detects_anomalies && !implicit_generator() && !is_transforming();
}

// See new_replays() in R. Null if there is none for this function.
SEXP replays_in(SEXP holder, SEXP fn) {
  static SEXP reference_symbol = Rf_install("replays_");
  static SEXP fn_symbol = Rf_install("fn");
  constexpr int kWithEnvironmentAndSource = 16 | 32;
  SEXP reference = value_in(holder, reference_symbol);
  if (!reference || TYPEOF(reference) != WEAKREFSXP || R_WeakRefKey(reference) != holder) {
    return nullptr;
  }
  SEXP replays = R_WeakRefValue(reference);
  const bool is_for_it =
      R_compute_identical(value_in(replays, fn_symbol), fn, kWithEnvironmentAndSource);
  return is_for_it ? replays : nullptr;
}

SEXP replay_any(SEXP replays, SEXP arguments) {
  static SEXP recordings_symbol = Rf_install("recordings");
  static SEXP count_symbol = Rf_install("count");
  collect_if_due();
  const Protected recordings(value_in(replays, recordings_symbol));
  for (R_xlen_t i = 0; i < XLENGTH(recordings); ++i) {
    Recording& recording = Recording::in(VECTOR_ELT(recordings, i));
    if (recording.compare(arguments) != Recording::kNone) continue;
    int32_t outcome = LANTERN_REPLAY_DECLINED;
    const Protected answer(recording.has_program() ? recording.replay(outcome) : R_NilValue);
    if (outcome == LANTERN_REPLAY_UNFIT) continue;
    if (outcome == LANTERN_REPLAY_DECLINED) return Rf_ScalarLogical(FALSE);
    const Protected count(Rf_ScalarReal(Rf_asReal(value_in(replays, count_symbol)) + 1));
    Rf_defineVar(count_symbol, count, replays);
    return answer;
  }
  return R_NilValue;
}

}  // namespace

// The arguments are computed here with no C++ object alive, so that R may jump out freely.
SEXP replay(SEXP holder, SEXP fn, SEXP frame) {
  static SEXP collector = Rf_install("collector");
  SEXP replays = replays_in(holder, fn);
  PROTECT(replays ? replays : R_NilValue);
  SEXP arguments = PROTECT(replays ? Rf_eval(value_in(replays, collector), frame) : R_NilValue);
  SEXP answer = guarded([&] {
    if (!may_replay()) return Rf_ScalarLogical(FALSE);
    return replays ? replay_any(replays, arguments) : R_NilValue;
  });
  UNPROTECT(2);
  return answer;
}

SEXP recording_new(SEXP arguments, SEXP watches) { return Recording::make(arguments, watches); }

int recording_compare(SEXP pointer, SEXP arguments, bool is_after_call) {
  Recording& recording = Recording::in(pointer);
  return is_after_call ? recording.compare_after_call(arguments) : recording.compare(arguments);
}

void recording_begin(SEXP recording) {
  const lantern_api* table = nullptr;
  check(compile_api().record_begin(Recording::in(recording).inputs(), &table));
  unrecorded_api = std::exchange(loaded_api, table);
  on_return_to_r = report_refusal;
}

bool recording_finish(SEXP pointer, SEXP result, bool is_visible, SEXP repeats,
                      bool catches_errors) {
  Recording& recording = Recording::in(pointer);
  recording.finish(result, is_visible, repeats, catches_errors);
  return recording.has_program();
}

void recording_drop(SEXP recording) { Recording::in(recording).drop_program(); }

void recording_end() {
  if (!unrecorded_api) return;
  on_return_to_r = nullptr;
  loaded_api = std::exchange(unrecorded_api, nullptr);
  compile_api().record_end();
}

bool record_bounds(SEXP x, double lowest, double highest) {
  const auto whole = [](double bound) {
    return static_cast<int64_t>(std::clamp(bound, -0x1p62, 0x1p62));
  };
  int32_t holds = 0;
  check(compile_api().record_bounds(tensor_of(x, "x"), whole(lowest), whole(highest), &holds));
  return holds != 0;
}

void record_pause(int purpose, SEXP tensors) {
  const std::vector<lantern_tensor> handles = tensors_of(tensors, "tensors");
  check(compile_api().record_pause(purpose, {handles.data(), handles.size()}));
}

void record_resume() { compile_api().record_resume(); }

}  // namespace torchr
