#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "model/trace/access.h"
#include "sim/ptx/launch.h"

namespace overlab::sim {

/// A launch, as a ledger keeps it. A memset's recipe is just the bytes that it repeats.
struct LaunchRecipe {
  struct Shape {
    Id code = 0;  ///< the owner of its PTX in the ledger, whose texts each end in a zero byte
    ptx::Dim3 grid = {};
    ptx::Dim3 block = {};
    std::uint32_t shared_bytes = 0;
    std::uint32_t cooperative = 0;
    std::uint32_t multiprocessors = 0;
    std::uint64_t instructions = 0;  ///< that it took
  };

  Shape shape;
  std::string kernel;
  std::vector<std::byte> parameters;
  std::vector<std::uint64_t> variables;
  std::vector<ByteRange> allocations;  ///< those that it touched

  std::string encode() const {
    std::string bytes(reinterpret_cast<const char*>(&shape), sizeof shape);
    each_list(*this, [&](const auto& list) {
      const std::uint64_t size = list.size() * sizeof list[0];
      bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
      bytes.append(reinterpret_cast<const char*>(list.data()), size);
    });
    return bytes;
  }

  /// Bytes that are cut short leave the rest empty.
  static LaunchRecipe decode(std::string_view bytes) {
    const auto take = [&](void* into, std::size_t size) {
      bytes.remove_prefix(bytes.copy(static_cast<char*>(into), size));
    };
    LaunchRecipe recipe;
    take(&recipe.shape, sizeof recipe.shape);
    each_list(recipe, [&](auto& list) {
      std::uint64_t size = 0;
      take(&size, sizeof size);
      list.resize(std::min(size, bytes.size()) / sizeof list[0]);
      take(list.data(), list.size() * sizeof list[0]);
    });
    return recipe;
  }

 private:
  static void each_list(auto& recipe, const auto& visit) {
    visit(recipe.kernel);
    visit(recipe.parameters);
    visit(recipe.variables);
    visit(recipe.allocations);
  }
};

}  // namespace overlab::sim
