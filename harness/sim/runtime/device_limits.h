#pragma once

#include <array>
#include <cstddef>

/// The simulated device's figures. They are an H100's, but for the sizes of its memories.
namespace overlab::sim::limits {

inline constexpr std::size_t memory_bytes = std::size_t{16} << 30;
inline constexpr int multiprocessors = 132;
inline constexpr int warp = 32;
inline constexpr int threads_per_block = 1024;
inline constexpr int threads_per_multiprocessor = 2048;
inline constexpr int blocks_per_multiprocessor = 32;
inline constexpr int registers = 65536;
inline constexpr std::array<int, 3> block = {1024, 1024, 64};
inline constexpr std::array<int, 3> grid = {2147483647, 65535, 65535};
inline constexpr int shared_bytes = 48 << 10;
inline constexpr int shared_bytes_opt_in = 227 << 10;
inline constexpr std::size_t heap_bytes = 8 << 20;
inline constexpr int blocks_per_cluster = 8;
inline constexpr int cache_bytes = 32 << 20;
inline constexpr int persisting_cache_bytes = 16 << 20;
inline constexpr std::size_t access_window_bytes = 128 << 20;
inline constexpr int sync_domains = 4;
inline constexpr int texture_alignment = 512;
inline constexpr int texture_pitch_alignment = 32;
inline constexpr int linear_texture = 1 << 28;
inline constexpr std::array<unsigned, 2> texture_2d = {131072, 65536};
inline constexpr int texture_3d = 16384;
inline constexpr int texture_layers = 2048;

}  // namespace overlab::sim::limits
