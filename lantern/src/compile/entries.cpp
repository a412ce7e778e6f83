#include "compile/entries.h"

#include <lantern_compile.h>

#include <algorithm>

#include "base/guarded.h"
#include "checks/known_ranges.h"
#include "checks/value_checks.h"
#include "compile/program.h"
#include "compile/recording_table.h"

namespace lantern {
namespace {

using compile::Program;
using compile::Recorder;
using compile::Step;

std::vector<at::Tensor> list_of(lantern_tensors tensors) {
  std::vector<at::Tensor> list;
  list.reserve(2 * tensors.size);  // for their gradients
  for (size_t i = 0; i < tensors.size; ++i) {
    check_survived_fork(impl_of(tensors.items[i]));
    list.push_back(optional_tensor_of(tensors.items[i]));
  }
  return list;
}

Recorder& recorder() {
  if (!Recorder::current()) fail(LANTERN_ERROR_RUNTIME, "no recording is running");
  return *Recorder::current();
}

void record_begin(lantern_tensors inputs, const lantern_api** table) {
  new Recorder(list_of(inputs));
  *table = &compile::recording_table();
}

const char* refusal() noexcept {
  const Recorder* running = Recorder::current();
  return running && !running->refusal.empty() ? running->refusal.c_str() : nullptr;
}

void record_bounds(lantern_tensor handle, int64_t lowest, int64_t highest, int32_t* holds) {
  const at::Tensor tensor = tensor_of(handle);
  *holds = is_within(tensor, lowest, highest);
  if (*holds && has_range(tensor)) recorder().saw_bounds(tensor, lowest, highest);
}

void record_pause(int32_t purpose, lantern_tensors tensors) {
  Recorder& recording = recorder();
  const std::vector<at::Tensor> given = list_of(tensors);
  const auto is_constant = [&](const at::Tensor& x) { return recording.is_constant(x); };
  if (purpose == LANTERN_PAUSE_CHECKS && std::all_of(given.begin(), given.end(), is_constant)) {
    ++recording.pause_count;  // What passes now always will.
  } else if (purpose != LANTERN_PAUSE_READS && recording.is_active()) {
    const bool acts = purpose == LANTERN_PAUSE_ACTS;
    if (acts) recording.note_new_gradients();
    Step& step = recording.add_step(acts ? Step::kHostActs : Step::kHostChecks, given);
    step.number = recording.pause_count++;
    for (const compile::Operand& operand : step.operands) {
      compile::Buffer& buffer = recording.tape.buffers[operand.view.buffer];
      buffer.escapes = buffer.origin == compile::Origin::kComputed;
    }
  }
  recording.is_paused = true;
}

void record_resume() noexcept {
  if (Recorder::current()) Recorder::current()->is_paused = false;
}

void record_finish(lantern_tensors outputs, int32_t catches_errors, lantern_program* program) {
  std::unique_ptr<Program> made = Program::from(recorder(), list_of(outputs), catches_errors != 0);
  *program = reinterpret_cast<lantern_program>(made.release());
}

void record_end() noexcept { delete Recorder::current(); }

void program_replay(lantern_program program, lantern_tensors inputs, lantern_replay_host host,
                    lantern_tensor* outputs, int32_t* outcome) {
  std::vector<at::Tensor> made;
  *outcome = reinterpret_cast<Program*>(program)->replay(list_of(inputs), host, made);
  for (at::Tensor& tensor : made) *outputs++ = hand_over(std::move(tensor));
}

void program_release(lantern_program program) noexcept {
  delete reinterpret_cast<Program*>(program);
}

}  // namespace

const void* compile_table() noexcept {
  static constexpr lantern_compile_api kTable{Guarded<record_begin>::call,
                                              refusal,
                                              Guarded<record_bounds>::call,
                                              Guarded<record_pause>::call,
                                              record_resume,
                                              Guarded<record_finish>::call,
                                              record_end,
                                              Guarded<program_replay>::call,
                                              program_release};
  return &kTable;
}

}  // namespace lantern
