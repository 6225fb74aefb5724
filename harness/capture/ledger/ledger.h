#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/descriptor.h"
#include "base/files.h"
#include "model/trace/access.h"

// A trace says which bytes an operation touched. A ledger says what the host's bytes among them
// held, so that a program's answer can be judged. It is two files: the bytes, in which equal blocks
// are stored once, and an index. It is read by the build that wrote it, and then deleted.
namespace overlab::ledger {

/// A process that finds this set keeps a ledger in the folder that it names.
inline constexpr const char* folder_variable = "OVERLAB_LEDGER";
/// Past this size nothing more is kept.
inline constexpr std::uint64_t most_bytes = std::uint64_t{1536} << 20;

enum class Part : std::uint32_t {
  read,     ///< host memory, as the operation found it
  written,  ///< host memory, as it left it
  recipe,   ///< how the simulator can do the operation again
  code,     ///< the PTX that recipes refer to; its owner is a number of the simulator's
};

struct Entry {
  Id owner = none;  ///< an operation
  Part part = Part::read;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;  ///< in the file of bytes
};

/// Any thread may use it. What does not fit on the disk is left out.
class Writer {
 public:
  /// Null unless the environment asks for a ledger, and this is the first process to keep it.
  static Writer* open();

  void add(Id owner, Part part, std::uint64_t address, std::string_view bytes);
  /// Adds what this process's memory holds now.
  void add_memory(Id owner, Part part, const Access& access);

 private:
  Writer(Descriptor index, Descriptor bytes) : index_(std::move(index)), bytes_(std::move(bytes)) {}
  std::optional<std::uint64_t> store(std::string_view block);

  std::mutex mutex_;
  Descriptor index_;
  Descriptor bytes_;
  std::uint64_t stored_ = 0;
  std::unordered_map<std::size_t, std::uint64_t> offsets_;  ///< by a block's hash
};

/// The program could have written anything in the files, and that gives no more than wrong bytes.
class Reader {
 public:
  /// Empty if the folder has no ledger.
  explicit Reader(const fs::path& folder);

  /// False unless all of the range was kept.
  bool read(Id owner, Part part, ByteRange range, char* into) const;
  /// What was added at address 0; empty if nothing was.
  std::string whole(Id owner, Part part) const;

 private:
  Descriptor bytes_;
  std::map<std::pair<Id, Part>, std::vector<Entry>> entries_;  ///< by address
};

inline constexpr const char* index_name = "index";
inline constexpr const char* bytes_name = "bytes";

}  // namespace overlab::ledger
