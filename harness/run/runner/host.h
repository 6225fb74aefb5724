#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "lab_api/definition.h"
#include "run/runner/backend.h"

namespace overlab::runner {

/// What a solution does on the host that bears on order: the lab's host functions, its copies
/// within host memory, its frees and its sleeps. All but the first arrive through the linker's
/// --wrap, so a process has one Host.
class Host final : public lab::Services {
 public:
  Host(Backend& backend, Nanos time_limit);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  /// Between these two, copies that touch `buffers` or pinned memory are recorded.
  void begin_round(lab::Secret secret, std::vector<LabBuffer> buffers);
  void end_round();
  /// What was reported since the last time.
  std::map<std::string, double> take_reports();

  void host_work(const char* name, const lab::Work& work,
                 const std::function<void(lab::Secret)>& body) override;
  void report(const char* name, double value) override;

  /// `source` is null for a memset.
  void copy(const char* name, void* destination, const void* source, std::size_t size,
            const Backend::Body& body);
  /// Notes it when a block that the solution is about to free is still registered with CUDA.
  void before_free(const void* block, std::size_t size);
  void sleep(const char* name, Nanos duration, const Backend::Body& really);

 private:
  bool matters(const void* pointer, std::size_t size);

  Backend& backend_;
  Nanos time_limit_;
  std::atomic<Nanos> long_sleeps_ = 0;
  std::atomic<int> copies_left_ = 0;
  std::mutex mutex_;  ///< for the rest: host functions run on threads that are not ours
  lab::Secret secret_{};
  std::vector<LabBuffer> buffers_;
  std::map<std::string, double> reports_;
};

}  // namespace overlab::runner
