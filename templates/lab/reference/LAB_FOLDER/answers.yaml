pipelined:
  answer: 15
  why: The first uploads take 2 ms, the four kernels run back to back for 12, and one download is left.
