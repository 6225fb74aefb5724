title: Hidden syncs
driver: transform
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: no-hidden-sync
    title: No call in run hides a wait
    points: 30
    needs: [correct]
    without: [implicit-sync, pageable-copy]
  - id: released
    title: Everything is released
    points: 10
    needs: [no-hidden-sync]
    without: [leak]
    require:
      - fact: leaked_resources
        at_most: 0
        code: leak
        message: what this call makes is never released
        help: release it in teardown, or in its stream with cudaFreeAsync
  - id: overlap
    title: Copies and kernels overlap
    points: 20
    needs: [no-hidden-sync]
    without: [early-sync, default-stream, false-dependency, wrong-technique, no-overlap]

hints:
  - Which calls in the loop take no stream? How could they know what is safe without waiting?
  - >-
    Either wait alone is enough to keep the chunks apart, so both have to go. The download has an
    asynchronous form. The buffer does not have to be made and released once per chunk.
  - >-
    Allocate job.n floats on the device in setup, and free them in teardown. In the loop, let data
    point `first` floats into that buffer, and download with cudaMemcpyAsync on streams[c].
  - when: [race]
    text: >-
      Chunks that are in flight together each need their own part of the device's memory, and a
      chunk's download must be in the stream of its kernel.

questions:
  - id: sync-each-copy
    text: >-
      A kernel follows its upload in the same stream. What does a cudaStreamSynchronize between
      them buy?
    choices:
      - Without it, the kernel may start before the data has arrived.
      - It makes the copy go faster.
      - Nothing. The stream already orders them, and the host stops submitting other work.
