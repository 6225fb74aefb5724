#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/sandbox/isolation.h"
#include "base/sandbox/limits.h"

// Child processes. Any thread may start one, and hand it to another. A child and everything that
// it started end when its Process goes, or when this program dies, however it dies.
namespace overlab::sandbox {

enum class Streams : std::uint8_t {
  merged,     ///< stdout and stderr are captured together as `output`; stdin is empty
  separate,   ///< stdout is captured as `output`, stderr as `errors`; stdin is empty
  inherited,  ///< the child shares our three streams and our terminal, so Ctrl-C reaches it
};

struct Command {
  /// A first word without a slash is looked up on PATH.
  std::vector<std::string> argv;
  /// Where it starts. Empty means here, or its own $TMPDIR when isolated.
  fs::path directory;
  /// Added to our environment, or when isolated to a minimal one.
  std::map<std::string, std::string> environment;
  /// The child gets these as 3, 4, ... and no others. They stay the caller's, to close.
  std::vector<int> descriptors;
  Streams streams = Streams::merged;
  Limits limits;
  std::optional<Isolation> isolation;
};

/// How the program ended. A fault of the sandbox is never one of these: it is a MachineError.
struct Outcome {
  Ending ending = Ending::exited;
  int code = 0;  ///< the exit status, or the signal
  std::string output;
  std::string errors;
  bool output_cut = false;  ///< it wrote more than Limits::output_kept
  double cpu_seconds = 0;

  bool succeeded() const { return ending == Ending::exited && code == 0; }
  /// Completes "the program ...": "exited with status 2", "ran past its time limit".
  std::string describe() const;
};

class Enclosure;

class Process {
 public:
  /// Returns at once. Throws MachineError if there is no such program, or no way to confine it.
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// May be called again. Throws MachineError if the program or its sandbox could not start.
  const Outcome& wait();
  /// Null if it is still running after `patience`.
  const Outcome* wait_for(std::chrono::milliseconds patience);
  /// Ends it now. The ending is `stopped`, unless it had ended already.
  const Outcome& stop();

  /// Whether anything has reached `output` so far.
  bool has_output() const { return ::lseek(output_.get(), 0, SEEK_CUR) > 0; }

  /// Signals the program itself, not what it started. Does nothing once it has ended.
  void signal(int number);
  /// Becomes readable when the program has ended, for callers that poll on several things.
  int ended_descriptor() const { return control_.get(); }

 private:
  void reap();

  std::string name_;
  int pid_ = -1;
  bool own_session_ = false;
  std::unique_ptr<Enclosure> enclosure_;  ///< while an isolated program runs
  Descriptor control_;
  Descriptor output_;
  Descriptor errors_;
  Descriptor complaints_;  ///< what bubblewrap or the loader said, if the keeper never ran
  std::optional<Outcome> outcome_;
  std::string fault_;
};

/// Runs the command to its end.
Outcome run(const Command& command);

/// The program that the shell would run for this name; empty if there is none.
fs::path find_program(const std::string& name);

}  // namespace overlab::sandbox
