#include "compile/recording.h"

#include <utility>

#include "base/names.h"
#include "lifetime/collection.h"
#include "operator/binding.h"
#include "tensor/tensor.h"

namespace torchr {
namespace {

// The call gets the tensors after its own arguments.
int32_t repeat(void* repeats, size_t pause, lantern_tensors tensors) {
  try {
    allow_collection_inside(Relief::kNone);
    SEXP head = VECTOR_ELT(static_cast<SEXP>(repeats), static_cast<R_xlen_t>(pause));
    const Protected call(Rf_shallow_duplicate(head));
    for (size_t i = 0; i < tensors.size; ++i) {
      const Protected tensor(wrap(Tensor::share(tensors.items[i])));
      Rf_listAppend(call, Rf_cons(tensor, R_NilValue));
    }
    run_r([&] { return Rf_eval(call, package_env()); });
    allow_collection_inside(Relief::kThorough);
    return 0;
  } catch (...) {
    defer_callback_failure();
    return 1;
  }
}

bool is_flag(SEXP x) {
  return x && TYPEOF(x) == LGLSXP && XLENGTH(x) == 1 && !Rf_isObject(x) &&
         Rf_getAttrib(x, R_NamesSymbol) == R_NilValue && !Rf_isArray(x);
}

void find_handles(const std::vector<SEXP>& tensors, std::vector<lantern_tensor>& handles) {
  handles.clear();
  for (SEXP tensor : tensors) handles.push_back(tensor_of(tensor, "x"));
}

}  // namespace

const lantern_compile_api& compile_api() {
  static const lantern_compile_api* table = nullptr;
  if (!table) table = &extension<lantern_compile_api>("compile", LANTERN_COMPILE_VERSION);
  return *table;
}

Recording::Settings Recording::Settings::now() {
  uintptr_t attached = 0;
  for (SEXP env = R_GlobalEnv; env != R_EmptyEnv; env = parent_of(env)) {
    attached = 31 * attached + reinterpret_cast<uintptr_t>(env);
  }
  return {current_default_device(), attached};
}

bool Recording::Settings::is_same(const Settings& other) const {
  const lantern_device none{-1, -1};
  return attached == other.attached &&
         device.value_or(none).type == other.device.value_or(none).type &&
         device.value_or(none).index == other.device.value_or(none).index;
}

SEXP Recording::make(SEXP arguments, SEXP watches) {
  const Protected pointer(R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue));
  R_RegisterCFinalizer(pointer,
                       [](SEXP x) { delete static_cast<Recording*>(R_ExternalPtrAddr(x)); });
  R_SetExternalPtrAddr(pointer, new Recording(pointer, arguments, watches));
  return pointer;
}

Recording& Recording::in(SEXP pointer) {
  return *static_cast<Recording*>(R_ExternalPtrAddr(pointer));
}

Recording::Recording(SEXP keeper, SEXP arguments, SEXP watches)
    : keeper_(keeper), arguments_(arguments, Pattern::kToMatch, keeper, tensors_) {
  kept_by(keeper, watches);
  for (R_xlen_t i = 0; i < Rf_xlength(watches); ++i) {
    SEXP watch = VECTOR_ELT(watches, i);
    const auto kind = static_cast<Watch::Kind>(Rf_asInteger(item_named(watch, "kind")) - 1);
    SEXP env = item_named(watch, "env");
    SEXP code = item_named(watch, "code");
    SEXP value = read(kind, env, code);
    const Protected held(value ? value : R_NilValue);
    const size_t first = tensors_.size();
    Pattern pattern(value,
                    kind == Watch::kSettings ? Pattern::kToMatchAnyNumbers : Pattern::kToMatch,
                    keeper, tensors_);
    watches_.push_back({kind, env, code, std::move(pattern), first, tensors_.size(),
                        kind == Watch::kVariable && is_flag(value)});
  }
}

Recording::~Recording() { drop_program(); }

void Recording::drop_program() {
  if (program_) compile_api().program_release(std::exchange(program_, nullptr));
}

SEXP Recording::read(Watch::Kind kind, SEXP env, SEXP code) {
  if (kind == Watch::kSize) return Rf_ScalarInteger(Rf_length(env));
  if (kind == Watch::kCall) return run_r([&] { return Rf_eval(code, env); });
  SEXP value = value_in(env, code);
  // A call passes over what is not a function.
  return kind == Watch::kFunction && value && !Rf_isFunction(value) ? nullptr : value;
}

int Recording::compare(SEXP arguments, bool may_set_flags) {
  tensors_.clear();
  if (!arguments_.matches(arguments, tensors_)) return kArguments;
  int number = 0;
  for (const Watch& watch : watches_) {
    ++number;
    SEXP value = read(watch.kind, watch.env, watch.code);
    PROTECT(value ? value : R_NilValue);
    const bool is_alike = watch.pattern.matches(value, tensors_);
    UNPROTECT(1);
    if (is_alike) continue;
    if (!may_set_flags || !watch.is_flag || !is_flag(value)) return number;
    flags_.push_back({&watch, Rf_asLogical(value)});
  }
  return settings_.is_same(Settings::now()) ? kNone : kSetting;
}

int Recording::compare_after_call(SEXP arguments) {
  const int difference = compare(arguments, true);
  return difference == kNone && !flags_.empty() ? kOnlyFlags : difference;
}

lantern_tensors Recording::inputs() {
  find_handles(tensors_, handles_);
  return {handles_.data(), handles_.size()};
}

void Recording::finish(SEXP result, bool is_visible, SEXP repeats, bool catches_errors) {
  std::vector<SEXP> outputs;
  result_.emplace(result, Pattern::kToFill, keeper_, outputs);
  // The handles are still those from before the call, and lantern has kept them alive.
  for (const Watch& watch : watches_) {
    bool is_assigned = false;
    for (size_t i = watch.first_tensor; i < watch.end_tensor; ++i) {
      is_assigned = is_assigned || tensor_of(tensors_[i], "x") != handles_[i];
    }
    if (!is_assigned) continue;
    if (watch.kind != Watch::kVariable) return;
    assigned_.push_back(&watch);
    for (size_t i = watch.first_tensor; i < watch.end_tensor; ++i) outputs.push_back(tensors_[i]);
  }
  is_visible_ = is_visible;
  output_count_ = outputs.size();
  repeats_ = kept_by(keeper_, repeats);
  std::vector<lantern_tensor> handles;
  find_handles(outputs, handles);
  check(unrepeatable([&] {
    return compile_api().record_finish({handles.data(), handles.size()}, catches_errors, &program_);
  }));
}

SEXP Recording::replay(int32_t& outcome) {
  std::vector<lantern_tensor> handles(output_count_);
  const lantern_tensors given = inputs();
  check(unrepeatable([&] {
    return compile_api().program_replay(program_, given, {repeat, repeats_}, handles.data(),
                                        &outcome);
  }));
  if (outcome != LANTERN_REPLAYED) return R_NilValue;

  std::vector<Tensor> owned(handles.begin(), handles.end());
  const Protected outputs(Rf_allocVector(VECSXP, static_cast<R_xlen_t>(owned.size())));
  R_xlen_t next = 0;
  for (Tensor& tensor : owned) SET_VECTOR_ELT(outputs, next++, wrap(std::move(tensor)));
  next = 0;
  const Protected answer(Rf_allocVector(VECSXP, 2));
  SET_VECTOR_ELT(answer, 0, result_.value().filled(outputs, next));
  SET_VECTOR_ELT(answer, 1, Rf_ScalarLogical(is_visible_));
  for (const Watch* watch : assigned_) {
    const Protected value(watch->pattern.filled(outputs, next));
    run_r([&] { return Rf_defineVar(watch->code, value, watch->env), R_NilValue; });
  }
  for (const Flag& flag : flags_) {
    const Protected value(Rf_ScalarLogical(flag.value));
    run_r([&] { return Rf_defineVar(flag.watch->code, value, flag.watch->env), R_NilValue; });
  }
  return answer;
}

}  // namespace torchr
