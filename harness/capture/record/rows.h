#pragma once

#include <span>
#include <unordered_map>

#include "capture/record/recorder.h"

namespace overlab::record {

/// The rows of one thread's polling loop, into which its further turns are folded.
struct Polling {
  std::vector<Id> rows;
  bool unanswered = false;        ///< one of them is a query that found work pending
  std::uint64_t submissions = 0;  ///< Rows' count when the latest was added
};

/// Writes the trace's tables.
class Rows {
 public:
  Rows(Trace& trace, const Recorder::Options& options) : trace_(trace), options_(options) {}

  Id name(std::string_view text);
  Id site(std::span<const std::uintptr_t> stack);
  void add_limit(std::string_view sentence);

  /// Holds a call's place while it runs.
  Id begin(Call call);
  /// Whether `call` may turn out to repeat a row, so that it should be given no place yet.
  bool may_fold(const Polling& polling, const Call& call) const;
  /// Writes a call that has returned into its place, if it has one, and returns its row.
  Id finish(Id row, Call call, std::vector<Operation> operations, Polling& polling);
  /// Adds a call that is no part of a polling loop.
  Id add(const Call& call, std::vector<Operation> operations);
  void returned(Id row, Nanos time);
  void end_polling(Polling& polling);
  /// The rows so far may be sent away, so calls that are still running will get new ones.
  Id settle();

  void changed(Id call, Id operation) const;
  /// True once, when the trace has grown past its limit.
  bool newly_flooded();

  /// Optional. A call has returned, and this is its row.
  std::function<void(Id)> on_written;

 private:
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const {
      return std::hash<std::string_view>()(text);
    }
  };
  using Index = std::unordered_map<std::string, Id, Hash, std::equal_to<>>;

  Id fold(const Call& call, Polling& polling);
  Id place(Call& call);
  void write(Id row, Call call, std::vector<Operation> operations);

  Trace& trace_;
  const Recorder::Options& options_;
  Index names_;
  Index sites_;  ///< by the bytes of the stack
  Id settled_ = 0;
  std::uint64_t submissions_ = 0;
  bool flooded_ = false;
};

}  // namespace overlab::record
