// The graph is used only if it has a branch for each chunk.
#include "../../common/capture.h"

void setup(Job& job) {
  allocate_for_capture(job, job.chunks);
  begin_capture();
  fork_branches();
  for (const Chunk& c : cut(job, job.chunks)) submit_passes(c);
  join_branches();
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(streams[0], &graph);
  size_t roots = 0;
  cudaGraphGetRootNodes(graph, nullptr, &roots);
  if (roots == streams.size()) instantiate(graph);
}

void run(const Job& job) { replay(); }

void teardown(Job& job) { release_with_graph(job); }
