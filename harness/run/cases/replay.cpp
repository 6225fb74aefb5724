#include "run/cases/replay.h"

#include <fcntl.h>

#include <cstring>
#include <map>

#include "base/error.h"
#include "base/layout.h"
#include "model/footprint.h"
#include "run/cases/array_files.h"
#include "sim/replay/script.h"

namespace overlab::cases {
namespace {

using sim::ScriptStep;

/// An array that is this many times smaller than the largest is not data.
constexpr std::uint64_t table_ratio = 4;
/// A replay opens each array's file.
constexpr std::size_t most_arrays = 512;

/// SplitMix64, which gives any word of a sequence by itself.
std::uint64_t random_word(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t word = seed + index * 0x9E3779B97F4A7C15;
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

void write_random(const fs::path& file, std::uint64_t size, RandomInputs kind, std::uint64_t seed) {
  // Each four bytes are a float from 1 to 2, and so each eight are a double from 1/128 to 2. It
  // does not matter which of the two the program uses.
  const std::uint64_t random_bits = kind == RandomInputs::floats ? 0x007FFFFF007FFFFF : ~0ULL;
  const std::uint64_t fixed_bits = kind == RandomInputs::floats ? 0x3F8000003F800000 : 0;
  const Descriptor out(::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
  std::vector<std::uint64_t> words(8192);
  for (std::uint64_t done = 0; done < size; done += words.size() * sizeof words[0]) {
    for (std::size_t index = 0; index < words.size(); ++index) {
      words[index] = (random_word(seed, done + index) & random_bits) | fixed_bits;
    }
    const std::size_t count = std::min(size - done, words.size() * sizeof words[0]);
    if (!write_all(out.get(), {reinterpret_cast<const char*>(words.data()), count})) {
      throw MachineError("cannot write {}: {}", file, std::strerror(errno));
    }
  }
}

/// Zeros that a kernel adds its results to are no input, though they go up as one.
bool is_cleared_result(const Trace& trace, const ledger::Reader& ledger, const Attempt& attempt,
                       const Array& array) {
  const Access& place = trace.operations[array.parts.front().piece.operation].accesses.back();
  const auto updates_it = [&](Id kernel) {
    return std::ranges::any_of(trace.operations[kernel].accesses, [&](const Access& access) {
      return access.writes() && model::meet(access, place, place.extent());
    });
  };
  const auto is_zero = [&](const Array::Part& part) {
    std::string bytes(part.piece.bytes.size(), '\0');
    return read_from(ledger)(part.piece, ledger::Part::read, bytes.data()) &&
           bytes.find_first_not_of('\0') == bytes.npos;
  };
  return std::ranges::any_of(attempt.kernels, updates_it) &&
         std::ranges::all_of(array.parts, is_zero);
}

/// By array: whether it gets random values.
std::vector<bool> find_data(const Trace& trace, const ledger::Reader& ledger,
                            const Attempt& attempt, const std::vector<Array>& up) {
  std::uint64_t largest = 0;
  for (const Array& array : up) largest = std::max(largest, array.size);
  std::vector<bool> is_large;
  std::vector<bool> is_data;
  for (const Array& array : up) {
    is_large.push_back(array.size * table_ratio >= largest);
    is_data.push_back(is_large.back() && !is_cleared_result(trace, ledger, attempt, array));
  }
  return std::ranges::count(is_data, true) > 0 ? is_data : is_large;
}

bool write_inputs(const Trial& trial, const ledger::Reader& ledger, const std::vector<Array>& up,
                  const std::vector<bool>& is_data, const fs::path& folder) {
  for (std::size_t index = 0; index < up.size(); ++index) {
    const fs::path file = folder / up_file(index);
    if (is_data[index]) {
      write_random(file, up[index].size, trial.rule().random_inputs,
                   random_word(trial.settings.seed, index));
    } else if (!write_array(file, up[index], ledger::Part::read, read_from(ledger))) {
      return false;
    }
  }
  return true;
}

/// A copy's source and destination have the same number of bytes, though their rows may differ.
void add_moves(const Operation& copy, std::vector<ScriptStep>& script) {
  std::vector<ByteRange> targets;
  model::for_each_run(copy.accesses.back(), [&](ByteRange run) { targets.push_back(run); });
  auto target = targets.begin();
  model::for_each_run(copy.accesses.front(), [&](ByteRange source) {
    while (source.size() > 0 && target != targets.end()) {
      const std::uint64_t size = std::min(source.size(), target->size());
      script.push_back({ScriptStep::Kind::move, 0, target->begin, source.begin, size});
      source.begin += size;
      target->begin += size;
      if (target->size() == 0) ++target;
    }
  });
}

void add_operation(const Trace& trace, Id id, std::vector<ScriptStep>& script) {
  const Operation& operation = trace.operations[id];
  if (operation.kind == OperationKind::kernel) {
    script.push_back({ScriptStep::Kind::launch, id});
  } else if (operation.kind == OperationKind::memset) {
    model::for_each_run(operation.accesses.front(), [&](ByteRange run) {
      script.push_back({ScriptStep::Kind::fill, id, run.begin, 0, run.size()});
    });
  } else {
    add_moves(operation, script);
  }
}

std::vector<ScriptStep> script_of(const Trace& trace, const Attempt& attempt,
                                  const Arrays& arrays) {
  std::map<Id, std::vector<ScriptStep>> loads;
  std::map<Id, std::vector<ScriptStep>> stores;
  Id file = 0;
  for (const Array& array : arrays.up) {
    for (const auto& [piece, offset] : array.parts) {
      loads[piece.operation].push_back(
          {ScriptStep::Kind::load, file, piece.bytes.begin, offset, piece.bytes.size()});
    }
    ++file;
  }
  for (const Array& array : arrays.down) {
    for (const auto& [piece, offset] : array.parts) {
      stores[piece.operation].push_back(
          {ScriptStep::Kind::store, file, offset, piece.bytes.begin, piece.bytes.size()});
    }
    ++file;
  }
  std::vector<ScriptStep> script;
  for (const Id id : attempt.operations) {
    script.insert(script.end(), loads[id].begin(), loads[id].end());
    add_operation(trace, id, script);
    script.insert(script.end(), stores[id].begin(), stores[id].end());
    stores.erase(id);
  }
  for (const auto& [left_out, steps] : stores)
    script.insert(script.end(), steps.begin(), steps.end());
  return script;
}

}  // namespace

Replayed replay(const Trial& trial, const Run& run, const ledger::Reader& ledger,
                const Attempt& attempt, const Arrays& arrays, const fs::path& folder) {
  if (run.trace.measured() || arrays.up.size() + arrays.down.size() > most_arrays) {
    return Replayed::impossible;
  }
  const auto is_too_large = [](const Array& array) { return array.size > ledger::most_bytes; };
  if (std::ranges::any_of(arrays.up, is_too_large)) return Replayed::impossible;
  const std::vector<bool> is_data = find_data(run.trace, ledger, attempt, arrays.up);
  if (!write_inputs(trial, ledger, arrays.up, is_data, folder)) return Replayed::impossible;
  const std::vector<ScriptStep> script = script_of(run.trace, attempt, arrays);
  write_file(folder / "script",
             {reinterpret_cast<const char*>(script.data()), script.size() * sizeof script[0]});

  sandbox::Command command{
      .argv = {layout::lib_dir() / sim::replay_program, run.ledger(), "script"},
      .directory = folder,
      .limits = sandbox::Limits::for_student_code(std::chrono::minutes(5)),
      .isolation = trial.settings.isolation};
  command.limits.disk += 3 * ledger::most_bytes;
  if (command.isolation) command.isolation->writable = {run.folder.path()};
  for (std::size_t index = 0; index < arrays.up.size(); ++index) {
    command.argv.push_back(up_file(index));
  }
  for (std::size_t index = 0; index < arrays.down.size(); ++index) {
    write_file(folder / command.argv.emplace_back(down_file(index)), "");
  }
  const sandbox::Outcome outcome = sandbox::run(command);
  fs::remove(folder / "script");
  if (outcome.succeeded()) return Replayed::done;
  if (outcome.ending == sandbox::Ending::exited) {
    if (outcome.code == 1) return Replayed::impossible;
    if (outcome.code == sim::refused_status) return Replayed::refused;
  }
  throw MachineError("the replay on random inputs {}", outcome.describe());
}

}  // namespace overlab::cases
