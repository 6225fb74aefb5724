hyper-q:
  answer: b
  why: >-
    With one queue, an operation that waited at its head blocked those of every stream behind it,
    so the order of submission decided what overlapped. Since Kepler there are up to 32 queues.
    CUDA opens 8 of them unless CUDA_DEVICE_MAX_CONNECTIONS says otherwise.
wide-kernels:
  answer: 8
  tolerance: 1
  why: >-
    Streams allow kernels to overlap, but add no multiprocessors. Only kernels that leave room gain
    from running together.
