title: Capturing a graph
driver: passes
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: in-a-graph
    title: All of the work is submitted by a graph
    points: 20
    needs: [correct]
    require:
      - fact: work_outside_graphs
        at_most: 0
        message: every run submits {value} operations one call at a time
        help: capture them once, between cudaStreamBeginCapture and cudaStreamEndCapture
  - id: replayed
    title: One graph is made once, and replayed
    points: 15
    needs: [in-a-graph]
    require:
      - fact: graphs_made_in_run
        at_most: 0
        message: every run makes the graph again, which costs more than the calls that it saves
        help: capture and instantiate in setup, and only launch in run
      - fact: graph_launches
        at_most: 1
        message: a run launches {value} graphs
        help: capture all the chunks into one graph, as parallel branches
  - id: overlap
    title: Copies and kernels overlap
    points: 25
    needs: [in-a-graph]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]

hints:
  - >-
    submit_chunks can stay as it is. It has to be called once, in setup, while all of the streams
    are part of one capture.
  - >-
    Begin the capture on streams[0]. The other streams enter it by waiting for an event recorded in
    streams[0], and must be joined back, by an event from each, before it ends.
  - >-
    In setup: begin the capture; record an event in streams[0] and have every other stream wait for
    it; call submit_chunks; for every other stream, record the event there and have streams[0] wait;
    end the capture; instantiate. In run: cudaGraphLaunch, and then the sync.
  - when: [false-dependency]
    text: Fork before any work is captured. A branch follows all that came before its event.
  - when: [work-skipped]
    text: Chunks in streams that never waited for a captured event are not in the graph.

questions:
  - id: no-independence
    text: You capture nine operations from one stream. What can overlap when the graph is launched?
    choices:
      - Whatever touches different bytes, since CUDA analyses the graph.
      - Copies with kernels, but not kernels with each other.
      - Nothing, since the graph has the same edges as the stream had.
