// One recorded call of a compiled function: what R's side was like, and lantern's program.
#pragma once

#include <lantern_compile.h>

#include <optional>

#include "compile/pattern.h"

namespace torchr {

const lantern_compile_api& compile_api();

class Recording {
 public:
  // An external pointer to a new one. See add_watch() in R for `watches`.
  static SEXP make(SEXP arguments, SEXP watches);
  static Recording& in(SEXP pointer);

  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  // Or the number of a watch, from 1.
  enum Difference : int { kOnlyFlags = -3, kSetting = -2, kArguments = -1, kNone = 0 };

  // Also gathers the call's tensors, unless something differs.
  int compare(SEXP arguments, bool may_set_flags = false);
  // At the end of the recorded call. The flags that it has set, a replay sets too.
  int compare_after_call(SEXP arguments);
  lantern_tensors inputs();

  // The recorded call has returned `result`. If it has only given variables other tensors, a replay
  // does the same. There is no program if lantern refuses.
  void finish(SEXP result, bool is_visible, SEXP repeats, bool catches_errors);

  bool has_program() const { return program_ != nullptr; }
  void drop_program();

  // After compare(). With LANTERN_REPLAYED, it gives a list of the result and its visibility.
  SEXP replay(int32_t& outcome);

 private:
  struct Watch {
    enum Kind : uint8_t { kVariable, kFunction, kSettings, kSize, kCall };
    Kind kind;
    SEXP env;
    SEXP code;  // a symbol, or the call
    Pattern pattern;
    size_t first_tensor;
    size_t end_tensor;
    bool is_flag;
  };

  struct Flag {
    const Watch* watch;
    int value;
  };

  struct Settings {
    std::optional<lantern_device> device;
    uintptr_t attached;  // a hash of the packages, any of which may hide a function

    static Settings now();
    bool is_same(const Settings& other) const;
  };

  Recording(SEXP keeper, SEXP arguments, SEXP watches);
  static SEXP read(Watch::Kind kind, SEXP env, SEXP code);

  SEXP keeper_;
  std::vector<SEXP> tensors_;  // of the last call that was compared
  Pattern arguments_;
  std::vector<Watch> watches_;
  Settings settings_ = Settings::now();
  std::vector<lantern_tensor> handles_;  // from inputs()

  lantern_program program_ = nullptr;
  std::optional<Pattern> result_;
  bool is_visible_ = true;
  std::vector<const Watch*> assigned_;
  std::vector<Flag> flags_;
  size_t output_count_ = 0;
  SEXP repeats_ = R_NilValue;  // a call for each of lantern's pauses
};

}  // namespace torchr
