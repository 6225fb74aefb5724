title: A stream per stage
driver: transform
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: event-edges
    title: Each stream carries one stage, and events join them
    points: 30
    needs: [correct]
    require:
      - fact: mixed_streams
        at_most: 0
        message: this puts a second stage on a stream, and the lab is about a stream per stage
        help: keep uploads, kernels and downloads in separate streams, and join them with events
      - fact: early_host_waits
        at_most: 0
        message: the host waits here before it has submitted all the work
        help: let the next stage's stream wait, with cudaStreamWaitEvent
  - id: overlap
    title: Copies and kernels overlap
    points: 30
    needs: [event-edges]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]

hints:
  - Each TODO in the loop is one edge. Which stream produces, and which one has to wait?
  - >-
    An edge is two calls: cudaEventRecord on the producer's stream, just after its operation, and
    cudaStreamWaitEvent on the consumer's, just before its own.
  - >-
    After the upload, call cudaEventRecord(uploaded, uploads) and cudaStreamWaitEvent(kernels,
    uploaded). Do the same from kernels to downloads after the launch.
  - when: [false-dependency]
    text: >-
      An event covers all that its stream was given before the record. Record after each chunk's
      operation, not once after all of them.

questions:
  - id: why-events
    text: Why does a stream per stage need events, when a stream per chunk does not?
    choices:
      - Events are what makes copies asynchronous.
      - A stream can only hold one kind of operation without them.
      - The operations that depend on each other are now in different streams.
  - id: one-engine
    text: >-
      On a device with one copy engine, which pairs can overlap? Pick all that can.
    choices:
      - An upload and a kernel.
      - A download and a kernel.
      - An upload and a download.
      - Two uploads.
