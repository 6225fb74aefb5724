title: Concurrent kernels
driver: small_kernels
points: 100

# Two kernels to a stream double the ideal time, and still give most of the gain.
thresholds: {chain_cost: 1.5}

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: overlap
    title: The kernels overlap each other
    points: 60
    needs: [correct]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]

hints:
  - The kernels do not touch each other's elements. What makes each wait for the one before?
  - >-
    Give each problem a stream. Its kernel still has to follow its upload, and its download has to
    follow its kernel.
  - >-
    Create job.chunks streams in setup. In the loop, upload job.width elements, launch and download
    them, all on streams[c]. Then wait once, with cudaDeviceSynchronize.
  - when: [race]
    text: >-
      The one upload and the one download are no longer in the kernels' stream. Cut them up too, or
      tie them to every kernel with events.

questions:
  - id: hyper-q
    text: What did Hyper-Q change?
    choices:
      - Kernels in one stream may overlap.
      - Streams feed the device through many hardware queues instead of one, so work that waits in
        one stream no longer holds up another.
      - It added a second copy engine.
      - The null stream no longer waits for other streams.
  - id: wide-kernels
    text: >-
      Eight independent kernels take 1 ms each, and each fills every multiprocessor. About how long
      do they take on eight streams?
    unit: ms
