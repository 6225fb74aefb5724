title: Move the sync
driver: transform
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: one-join
    title: No wait holds back work that could have started
    points: 30
    needs: [correct]
    without: [early-sync, implicit-sync]
  - id: overlap
    title: Copies and kernels overlap
    points: 30
    needs: [one-join]
    without: [pageable-copy, default-stream, false-dependency, wrong-technique, no-overlap]

hints:
  - Follow the host through the loop. At the moment when it submits chunk 1, what is chunk 0 doing?
  - >-
    A stream already keeps a chunk's upload, kernel and download in order, and no chunk reads
    another's data. The only one who needs the results is whoever called run.
  - Move cudaDeviceSynchronize() out of the loop, to be the last line of run.
  - when: [unfinished-work]
    text: >-
      The sync was in the wrong place, but it had a job: the output is read the moment that run
      returns. Wait once, after the loop, for every stream.

questions:
  - id: serial
    text: >-
      Three chunks each take 2 ms to upload, 5 ms in the kernel and 2 ms to download. How long do
      they take one after another?
    unit: ms
  - id: pipelined
    text: How long do they take as a pipeline, on a device that runs one such kernel at a time?
    unit: ms
