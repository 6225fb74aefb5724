title: Two GPUs
driver: two_devices
points: 100

# One device alone, with fine pieces, comes to 0.79 of the ideal for two.
thresholds: {model_overlap: 0.85}

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: both-busy
    title: Both devices are busy, with copies and kernels overlapping
    points: 60
    needs: [correct]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]
    require:
      - fact: remote_kernels
        at_most: 0
        message: a kernel reaches this buffer across the link between the devices, which is slow
        help: give each device a buffer of its own, by calling cudaSetDevice before its cudaMalloc

hints:
  - Which device is current when setup makes the stream and the buffer that chunk 1 uses?
  - >-
    Three things go by the current device: cudaMalloc, cudaStreamCreate and cudaDeviceSynchronize.
    Each needs a cudaSetDevice before it.
  - >-
    In setup, call cudaSetDevice(d) before allocating buffers[d], and cudaSetDevice(c %
    device_count) before creating streams[c]. End run by waiting for every stream.
  - when: [unfinished-work]
    text: cudaDeviceSynchronize waits only for the device that the last cudaSetDevice chose.

questions:
  - id: shared-link
    text: Two GPUs halve the kernels' time. When would they not halve the time of the whole job?
    choices:
      - When a single host thread feeds both.
      - When the copies take longer than the kernels, and both GPUs share one link to the host.
      - When the host buffers are pinned.
