title: The default stream
driver: transform
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: no-barrier
    title: Nothing on the null stream holds up other streams
    points: 30
    needs: [correct]
    without: [default-stream]
  - id: overlap
    title: Copies and kernels overlap
    points: 30
    needs: [no-barrier]
    without: [pageable-copy, implicit-sync, early-sync, false-dependency, wrong-technique,
              no-overlap]

hints:
  - Count the operations in the loop, and then count how often streams[c] appears.
  - >-
    "Async" in a name does not choose a stream. cudaMemsetAsync takes one as an optional last
    argument, and a launch as an optional fourth value.
  - >-
    Write cudaMemsetAsync(out, 0, bytes, streams[c]), and launch with
    <<<blocks, block, 0, streams[c]>>>.
  - when: [race]
    text: >-
      The barrier was slow, but it also kept each kernel between its upload and its download.
      Without it, all four operations of a chunk have to be in the same stream.

questions:
  - id: flat-line
    text: >-
      A program has eight streams, and its timeline is still one flat line. Which of these can be
      the cause? Pick all that can.
    choices:
      - The host waits inside the loop.
      - The host buffers are pageable.
      - One call in the loop lacks its stream.
      - The streams all have the same priority.
  - id: who-waits
    text: Whom does a kernel on the null stream hold up?
    choices:
      - The host, until the kernel ends.
      - Later work in streams made by cudaStreamCreate.
      - Later work in every stream, non-blocking ones too.
      - Nobody.
