#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace overlab::ptx {

struct Parameter {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;
};

struct Kernel {
  /// Mangled, as the program registers it.
  std::string name;
  std::vector<Parameter> parameters;
  std::uint32_t parameter_bytes = 0;
  /// Its own and that of every function that it can call.
  std::uint32_t static_shared_bytes = 0;
  std::uint32_t local_bytes = 0;
  /// From `__launch_bounds__`; 0 without.
  std::uint32_t max_threads = 0;
  /// Which of the module's texts defines it.
  std::size_t text = 0;
  /// It, or a function that it can call, has a load that sees others' writes while it runs.
  bool polls = false;
};

/// A `__device__`, `__constant__` or `__managed__` variable, or one that the compiler made, such as
/// a format string. The host gives each an allocation of its own on each device.
struct Variable {
  enum class Space { global, constant, managed };

  std::string name;
  Space space = Space::global;
  /// At least 1.
  std::uint64_t size = 1;
  std::uint32_t alignment = 1;
  std::size_t text = 0;
};

class Program;

/// Device code. A function's instructions are decoded when a launch first needs them, so one that
/// the engine lacks costs nothing in a kernel that never runs. Threads may share a module.
class Module {
 public:
  /// Several texts are linked, as `-rdc` does. Throws InputError for text that is not PTX.
  explicit Module(std::vector<std::string> texts);
  Module(Module&&) noexcept;
  Module& operator=(Module&&) noexcept;
  ~Module();

  const std::vector<Kernel>& kernels() const;
  /// Null if there is none.
  const Kernel* find_kernel(std::string_view name) const;

  const std::vector<Variable>& variables() const;
  /// Writes the first value of `variables()[index]` into `bytes`, which must be zero already. A
  /// value can hold addresses, so `addresses` says where each of `variables()` was placed.
  void initialise(std::size_t index, std::span<const std::uint64_t> addresses,
                  std::byte* bytes) const;

  /// What the engine lacks in the kernel and the functions that it can call, each by name. A launch
  /// fails only if a thread gets to one of these.
  std::vector<std::string> unsupported_in(const Kernel& kernel) const;

  /// For the engine's own use.
  const Program& program() const { return *program_; }

 private:
  std::unique_ptr<Program> program_;
};

}  // namespace overlab::ptx
