#pragma once

#include <cstring>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/ptx/launch.h"

namespace overlab::ptx::test {

/// The least runtime that a kernel needs: one module, and memory for it.
class Device : public Host {
 public:
  explicit Device(std::vector<std::string> texts);
  explicit Device(const std::string& text) : Device(std::vector{text}) {}

  /// Zeros, with a gap on each side.
  std::uint64_t add_buffer(std::uint64_t size);
  template <class T>
  std::uint64_t upload(const std::vector<T>& values) {
    const std::uint64_t address = add_buffer(values.size() * sizeof(T));
    std::memcpy(view<T>(address).data(), values.data(), values.size() * sizeof(T));
    return address;
  }
  /// The whole of the buffer that starts there.
  template <class T>
  std::span<T> view(std::uint64_t address) {
    std::vector<std::byte>& bytes = buffers_.at(address);
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <class T>
  std::vector<T> download(std::uint64_t address) {
    return {view<T>(address).begin(), view<T>(address).end()};
  }

  /// Each argument is the low bytes of a number. Throws std::out_of_range for an unknown kernel.
  Result run(std::string_view kernel, Launch shape, const std::vector<std::uint64_t>& arguments);

  std::optional<Allocation> allocation_near(std::uint64_t address) override;
  std::optional<Texture> texture(std::uint64_t handle) override;
  std::optional<Texture> surface(std::uint64_t handle) override { return texture(handle); }
  std::uint64_t allocate(std::uint64_t size) override;
  bool release(std::uint64_t address) override;
  void print(std::string_view text) override { printed += text; }

  const Module module;
  /// Where each of the module's variables is.
  std::vector<std::uint64_t> variables;
  /// A handle is one more than the index.
  std::vector<Texture> textures;
  std::set<std::uint64_t> read_only;
  std::string printed;

 private:
  std::map<std::uint64_t, std::vector<std::byte>> buffers_;
  std::set<std::uint64_t> heap_;
  std::uint64_t next_address_ = std::uint64_t{0x7000} << 32;
};

}  // namespace overlab::ptx::test
