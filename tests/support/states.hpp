// An optimizer's state as a string.
#pragma once

#include "io/stream/view_source.hpp"
#include "optimize/checkpoint.hpp"

namespace diffdvr {

inline std::string state_of(Solver& recipe, History& history) {
  std::string state;
  save_state(recipe, history, [&](std::string_view bytes) { state += bytes; });
  return state;
}

inline void restore_from(Solver& recipe, History& history, std::string_view state) {
  ViewSource source(state);
  restore_state(recipe, history, {source, state.size()});
}

}  // namespace diffdvr
