#pragma once

#include <thread>

#include "base/descriptor.h"
#include "base/files.h"

namespace overlab::program {

/// While it lives, what a child reads from our standard input is kept, so that it can be given to
/// another. A file is left as it is. Anything else is passed on by a thread: a terminal as a
/// terminal, and a pipe without taking more from it than the child reads.
class KeptInput {
 public:
  /// `copy` is where to keep what cannot be opened again. Throws MachineError.
  explicit KeptInput(const fs::path& copy);
  KeptInput(const KeptInput&) = delete;
  KeptInput& operator=(const KeptInput&) = delete;
  ~KeptInput();

  /// A file with that input; whole once this object is gone.
  const fs::path& file() const { return file_; }

 private:
  bool wait_for(const Descriptor& end, short event) const;
  std::string take(std::size_t most) const;
  void pass_pipe();
  void pass_stream(bool is_terminal);

  fs::path file_;
  Descriptor copy_;
  Descriptor input_;  ///< our own, while the child's stands in its place
  Descriptor sending_;
  Descriptor stop_;
  std::thread passer_;
};

}  // namespace overlab::program
