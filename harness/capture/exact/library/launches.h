#pragma once

#include <sanitizer.h>

#include "capture/callbacks/call_feed.h"
#include "capture/exact/library/collector.h"
#include "capture/exact/library/modules.h"

namespace overlab::exact {

/// Gives each launch and each kernel node of a graph launch a tag, and queues the kernel that
/// collects its bytes. Any thread may call it.
class Launches {
 public:
  Launches(record::Recorder& recorder, Modules& modules, Footprints& footprints,
           std::filesystem::path collecting_kernel);

  void add_context(CUcontext context);
  void remove_context(CUcontext context);
  /// Gives the thread's current context its table, if it has none. The driver allows that at either
  /// end of a call, but not in the middle of a launch.
  void prepare(record::Handle context);
  /// After a call that has made an executable graph.
  void add_graph(const record::Request& instantiation);
  void forget_graph(CUgraphExec graph);

  /// The thread's outermost call begins.
  void begin_call(const record::ApiCall& call);
  /// CUDA is about to start a kernel for that call; `node` is null outside a graph.
  void start(const Sanitizer_LaunchData& launch, CUgraphNode node);
  void start_node(const Sanitizer_GraphNodeLaunchData& node);
  /// The call has returned, and has been recorded.
  void end_call(const record::Recorder::State::Result& made);

  /// Waits for all the work of every context.
  void wait_for_devices();

 private:
  /// An executable graph keeps its tags from launch to launch.
  struct Graph {
    Tags tags;
    /// By grid, as first announced: a node goes by its original's handle only while that lives.
    std::unordered_map<std::uint64_t, CUgraphNode> nodes;
    record::Handle last_stream = nullptr;
    CUevent collected = nullptr;
  };

  /// Needs the lock. There are none when they have run out.
  Tags take_tags(Tag count);
  std::shared_ptr<Collector> collector_of(CUcontext context);
  void begin_graph(record::Handle executable);
  void note_collected(record::Handle executable, record::Handle stream);

  record::Recorder& recorder_;
  Modules& modules_;
  Footprints& footprints_;
  std::filesystem::path collecting_kernel_;
  /// Held around our own calls. Callbacks from within the driver must not wait for it.
  std::mutex preparing_;
  std::mutex mutex_;
  std::uint64_t next_tag_ = 1;
  std::set<record::Handle> unprepared_;
  std::unordered_map<record::Handle, std::shared_ptr<Collector>> collectors_;
  std::unordered_map<record::Handle, Graph> graphs_;
};

}  // namespace overlab::exact
