lag:
  answer: 10
  why: >-
    Chunk 0 cannot come down until chunk 1 is up, at 2 ms, and then the 8 downloads run back to back.
    That is one chunk longer than with no halo. Chunks that bring their own halo take 9 ms.
