right-output:
  answer: c
  why: >-
    The timings barely change from run to run, so the same side wins each time. Another process on
    the GPU, or a larger input, can change the winner. Only an edge rules the race out.
