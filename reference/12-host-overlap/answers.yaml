not-ready:
  answer: b
  why: >-
    It is an answer and not a failure, so a macro that stops at anything but cudaSuccess must not
    wrap a query.
total:
  answer: 3
  tolerance: 0.1
  why: >-
    The two run side by side, so the longer one sets the time. Waiting first would make it 5 ms. A
    known amount of host work needs no query, only the right order.
