#pragma once

#include "judge/cost/candidates.h"
#include "judge/scope.h"

namespace overlab::analysis {

/// What speaks for or against a candidate line, whatever it costs.
struct Circumstances {
  /// Why a line is there to stay, and is at most a note.
  enum class Excuse : std::uint8_t {
    none,
    warm_up,
    timing,  ///< it belongs to the program's timing of itself
    step,    ///< it brings the host one step's result, and the next step builds on this one
  };

  Excuse excuse = Excuse::none;
  bool routine = false;         ///< it belongs to start-up or clean-up
  bool may_be_needed = false;   ///< for a use of the data that the trace cannot show
  bool hidden_wait = false;     ///< it stalls work, though the program asked for no wait
  bool frees_often = false;     ///< no program means to wait by freeing memory again and again
  bool reuses_buffer = false;   ///< a buffer of the awaited work is filled again after it
  bool between_pieces = false;  ///< a wait after each piece of the data
  bool same_work = false;       ///< each call follows the same work, or a step that the next needs
  bool in_library = false;      ///< a library made the call, for reasons of its own
  /// A chain between work that is known to be independent, or is each for its own piece of data.
  bool surely_needless = false;
  bool is_guess = false;  ///< its needs rest on bytes that were not measured
  Nanos held = 0;         ///< how long its calls kept the host from submitting
};

/// One for each candidate.
std::vector<Circumstances> circumstances_of(const Scope& scope, const CandidateLines& candidates);

/// Whether every kernel's bytes are known, so that its needs are all the order that it needs.
bool has_known_bytes(const Scope& scope);

/// Whether one line copies several pieces of a buffer, or they take turns in one.
bool is_in_pieces(const Scope& scope);

}  // namespace overlab::analysis
