#pragma once

#include "capture/record/recorder.h"
#include "sim/runtime/memory_map.h"
#include "sim/runtime/registry.h"

namespace overlab::sim {

/// The memory of __device__, __constant__ and __managed__ variables. Each device gets its copy of a
/// binary's variables when it first needs one; a managed variable has one copy for all.
class Variables {
 public:
  Variables(MemoryMap& memory, record::Recorder& recorder) : memory_(memory), recorder_(recorder) {}

  /// Where each of the module's variables is on this device.
  const std::vector<std::uint64_t>& addresses(Binary& binary, int device);
  /// The variable that the host calls `symbol`, on the thread's device. Refuses any other address.
  const Block& find(const void* symbol);
  /// Empty unless a variable begins at this address.
  std::string name_at(std::uint64_t address) const;

  /// Gives the device's variables their first values again.
  void reset(int device);

 private:
  std::uint64_t place(const ptx::Variable& variable, int device);
  void initialise(Binary& binary, int device);

  MemoryMap& memory_;
  record::Recorder& recorder_;
  std::map<std::pair<Binary*, int>, std::vector<std::uint64_t>> addresses_;  ///< by device too
  std::map<const ptx::Variable*, std::uint64_t> managed_;
  std::map<std::uint64_t, const ptx::Variable*> placed_;
};

}  // namespace overlab::sim
