// A process of its own, since the PTX and the recipes are a student's.

#include <fcntl.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "capture/ledger/ledger.h"
#include "sim/ptx/module.h"
#include "sim/replay/memory.h"
#include "sim/replay/recipe.h"
#include "sim/replay/script.h"

namespace overlab::sim {
namespace {

/// Other inputs may take a kernel down longer paths, but not this much longer.
constexpr std::uint64_t instructions_factor = 16;

/// Gives a kernel the allocations that it had, and nothing that a recipe does not keep.
class ReplayHost final : public ptx::Host {
 public:
  ReplayHost(const ReplayMemory& memory, const std::vector<ByteRange>& allocations)
      : memory_(memory), allocations_(allocations) {}

  std::optional<ptx::Allocation> allocation_near(std::uint64_t address) override {
    for (const ByteRange range : allocations_) {
      if (range.begin <= address && address < range.end) {
        return ptx::Allocation{range.begin, range.size(), memory_.bytes_at(range.begin)};
      }
    }
    return std::nullopt;
  }
  std::optional<ptx::Texture> texture(std::uint64_t) override { return std::nullopt; }
  std::optional<ptx::Texture> surface(std::uint64_t) override { return std::nullopt; }
  std::uint64_t allocate(std::uint64_t) override {
    wanted_heap = true;
    return 0;
  }
  bool release(std::uint64_t) override { return false; }
  void print(std::string_view) override {}

  bool wanted_heap = false;

 private:
  const ReplayMemory& memory_;
  const std::vector<ByteRange>& allocations_;
};

class Replayer {
 public:
  Replayer(const fs::path& ledger, const fs::path& script, std::span<char*> files)
      : ledger_(ledger) {
    const std::string bytes = read_file(script);
    steps_.resize(bytes.size() / sizeof(ScriptStep));
    std::memcpy(steps_.data(), bytes.data(), steps_.size() * sizeof(ScriptStep));
    for (const char* name : files) files_.emplace_back(::open(name, O_RDWR | O_CLOEXEC));
  }

  void run() {
    std::vector<ByteRange> used;
    for (const ScriptStep& step : steps_) prepare(step, used);
    const ReplayMemory memory(std::move(used));
    for (const auto& [code, addresses] : variables_)
      initialise(modules_.at(code), addresses, memory);
    for (const ScriptStep& step : steps_) perform(step, memory);
  }

 private:
  using Kind = ScriptStep::Kind;

  void prepare(const ScriptStep& step, std::vector<ByteRange>& used) {
    if (step.kind != Kind::store) used.push_back({step.to, step.to + step.size});
    if (step.kind == Kind::store || step.kind == Kind::move) {
      used.push_back({step.from, step.from + step.size});
    }
    if (step.kind != Kind::launch) return;
    LaunchRecipe& recipe = launches_[step.subject] =
        LaunchRecipe::decode(ledger_.whole(step.subject, ledger::Part::recipe));
    const std::vector<ptx::Variable>& variables = module_of(recipe.shape.code).variables();
    for (std::size_t index = 0; index < variables.size(); ++index) {
      const std::uint64_t address = recipe.variables.at(index);
      recipe.allocations.push_back({address, address + variables[index].size});
    }
    variables_.emplace(recipe.shape.code, recipe.variables);
    used.insert(used.end(), recipe.allocations.begin(), recipe.allocations.end());
  }

  const ptx::Module& module_of(Id code) {
    if (!modules_.contains(code)) {
      std::vector<std::string> texts = split(ledger_.whole(code, ledger::Part::code), '\0');
      std::erase(texts, "");
      modules_.emplace(code, ptx::Module(std::move(texts)));
    }
    return modules_.at(code);
  }

  static void initialise(const ptx::Module& module, const std::vector<std::uint64_t>& addresses,
                         const ReplayMemory& memory) {
    for (std::size_t index = 0; index < module.variables().size(); ++index) {
      std::byte* const bytes = memory.bytes_at(addresses[index]);
      std::memset(bytes, 0, module.variables()[index].size);
      module.initialise(index, addresses, bytes);
    }
  }

  void perform(const ScriptStep& step, const ReplayMemory& memory) const {
    const auto size = static_cast<ssize_t>(step.size);
    switch (step.kind) {
      case Kind::load:
        return require(::pread(files_.at(step.subject).get(), memory.bytes_at(step.to), size,
                               static_cast<off_t>(step.from)) == size,
                       "an input cannot be read");
      case Kind::store:
        return require(::pwrite(files_.at(step.subject).get(), memory.bytes_at(step.from), size,
                                static_cast<off_t>(step.to)) == size,
                       "a result cannot be written");
      case Kind::move:
        std::memmove(memory.bytes_at(step.to), memory.bytes_at(step.from), size);
        return;
      case Kind::fill:
        return fill({memory.bytes_at(step.to), step.size},
                    ledger_.whole(step.subject, ledger::Part::recipe));
      case Kind::launch:
        return launch(launches_.at(step.subject), memory);
    }
  }

  static void fill(std::span<std::byte> bytes, const std::string& pattern) {
    require(!pattern.empty(), "a memset has no recipe");
    for (std::size_t at = 0; at < bytes.size(); at += pattern.size()) {
      std::memcpy(&bytes[at], pattern.data(), std::min(pattern.size(), bytes.size() - at));
    }
  }

  void launch(const LaunchRecipe& recipe, const ReplayMemory& memory) const {
    const LaunchRecipe::Shape& shape = recipe.shape;
    const ptx::Module& module = modules_.at(shape.code);
    const ptx::Kernel* const kernel = module.find_kernel(recipe.kernel);
    require(kernel != nullptr && kernel->parameter_bytes == recipe.parameters.size(),
            "a launch has no recipe");
    ReplayHost host(memory, recipe.allocations);
    const ptx::Result result =
        ptx::launch(module, *kernel,
                    {.grid = shape.grid,
                     .block = shape.block,
                     .dynamic_shared_bytes = shape.shared_bytes,
                     .parameters = recipe.parameters,
                     .variables = recipe.variables,
                     .cooperative = shape.cooperative != 0,
                     .multiprocessors = shape.multiprocessors,
                     .budget = instructions_factor * shape.instructions + (1 << 20),
                     .threads = std::thread::hardware_concurrency()},
                    host);
    require(!host.wanted_heap, "a kernel calls malloc");
    if (!result.failure) return;
    const ptx::Failure::Kind kind = result.failure->kind;
    if (kind == ptx::Failure::Kind::assertion || kind == ptx::Failure::Kind::trap) {
      std::_Exit(refused_status);
    }
    throw MachineError("a kernel stopped: {}", result.failure->message);
  }

  static void require(bool holds, const char* problem) {
    if (!holds) throw MachineError(problem);
  }

  ledger::Reader ledger_;
  std::vector<ScriptStep> steps_;
  std::vector<Descriptor> files_;
  std::map<Id, ptx::Module> modules_;
  std::map<Id, LaunchRecipe> launches_;
  /// A module has its variables once on each device.
  std::set<std::pair<Id, std::vector<std::uint64_t>>> variables_;
};

}  // namespace
}  // namespace overlab::sim

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  try {
    overlab::sim::Replayer(argv[1], argv[2], {argv + 3, argv + argc}).run();
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
