#pragma once

#include <type_traits>
#include <utility>

#include "lab_api/definition.h"
#include "lab_api/loop.h"

// Runs a description of work, as driver.h shows one: on the device, or on the host.
namespace overlab::lab {
namespace detail {

static __device__ DeviceState device_state;
static Services* services = nullptr;

constexpr Size every_thread = ~Size{0};

/// A kernel's `work` takes the launch's threads first; a host function's does not.
template <class Task, class... Arguments>
Work whole_work(const Arguments&... arguments) {
  if constexpr (std::is_invocable_v<decltype(&Task::work), Size, const Arguments&...>) {
    return Task::work(every_thread, arguments...);
  } else {
    return Task::work(arguments...);
  }
}

template <class Task, class... Arguments>
void run_elements(Secret secret, Size amount, const Arguments&... arguments) {
  for_each_element(amount, [=](Size index) { Task::element(secret, index, arguments...); });
}

template <class Task, class... Parameters, std::size_t... Index>
KernelInfo kernel_info(void (*function)(Parameters...), std::index_sequence<Index...>) {
  return {Task::name,
          reinterpret_cast<const void*>(function),
          {sizeof(Parameters)...},
          [](Size threads, void* const* values) {
            return Task::work(threads, *static_cast<const Parameters*>(values[Index])...);
          },
          [](Secret secret, Size amount, void* const* values) {
            run_elements<Task>(secret, amount, *static_cast<const Parameters*>(values[Index])...);
          }};
}

template <class Task, class... Parameters>
KernelInfo kernel_info(void (*function)(Parameters...)) {
  return kernel_info<Task>(function, std::index_sequence_for<Parameters...>());
}

__device__ __forceinline__ Size device_time() {
  Size time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ __forceinline__ void spin_until(Size time) {
  while (device_time() < time) {
  }
}

/// Blocks that do not fit on the device together run in waves, and each wave takes its share.
__device__ __forceinline__ void pad(const Work& work, unsigned busy_blocks, unsigned block_size) {
  const unsigned occupied = (block_size + 31) / 32 * 32;
  const unsigned resident =
      device_state.multiprocessors * min(device_state.blocks_per_multiprocessor,
                                         device_state.threads_per_multiprocessor / occupied);
  const unsigned waves = (busy_blocks + resident - 1) / resident;
  const float share = static_cast<float>(work.nominal) * device_state.time_scale / waves;
  spin_until(device_time() + static_cast<Size>(share));
}

}  // namespace detail

/// The whole body of a lab's kernel. Threads are numbered across all of a launch's dimensions.
template <class Task, class... Arguments>
__device__ __forceinline__ void run_kernel(const Arguments&... arguments) {
  const unsigned block_size = blockDim.x * blockDim.y * blockDim.z;
  const Size block = blockIdx.x + Size{gridDim.x} * (blockIdx.y + Size{gridDim.y} * blockIdx.z);
  const Size threads = Size{gridDim.x} * gridDim.y * gridDim.z * block_size;
  const Work work = Task::work(threads, arguments...);
  if (block * block_size >= work.amount) return;
  // The timer is slow to read: were every warp to watch it, a wave would last twice as long.
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const auto busy_threads = static_cast<unsigned>(work.amount < threads ? work.amount : threads);
  if (thread == 0) detail::pad(work, (busy_threads + block_size - 1) / block_size, block_size);
  __syncthreads();
  for (Size index = block * block_size + thread; index < work.amount; index += threads) {
    Task::element(detail::device_state.secret, index, arguments...);
  }
}

/// The whole body of a lab's host function, which a solution may call from any thread or from a
/// stream's host function.
template <class Task, class... Arguments>
void run_host_function(const Arguments&... arguments) {
  const Work work = Task::work(arguments...);
  detail::services->host_work(Task::name, work, [&](Secret secret) {
    detail::run_elements<Task>(secret, work.amount, arguments...);
  });
}

/// Keeps a number that the solution gave, for a rubric to judge. Call it from a host function.
static inline void report(const char* name, double value) { detail::services->report(name, value); }

/// Does a kernel's or host function's work here and now. Expected answers are made of these.
template <class Task, class... Arguments>
void compute(Secret secret, const Arguments&... arguments) {
  detail::run_elements<Task>(secret, detail::whole_work<Task>(arguments...).amount, arguments...);
}

}  // namespace overlab::lab
