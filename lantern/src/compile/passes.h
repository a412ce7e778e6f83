// Rewriting a tape so that it does less, and gives the same.
#pragma once

#include "compile/tape.h"

namespace lantern::compile {

// Takes out the steps that give the same at every call.
void fold_constants(Tape& tape);

// Keeps what acts, what checks, and what a buffer that escapes needs.
void drop_dead_steps(Tape& tape);

// For a backward pass in which some of `seeds` have no gradient. What follows from those alone
// becomes zeros. Gives for each buffer whether that is all it holds.
std::vector<bool> drop_absent(Tape& tape, const std::vector<View>& seeds,
                              const std::vector<bool>& is_absent);

// All that is worth doing just before a tape is planned.
void optimize(Tape& tape);

}  // namespace lantern::compile
