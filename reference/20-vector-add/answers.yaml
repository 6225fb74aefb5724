best:
  answer: 20
  why: >-
    Both inputs share the upload engine, so it is busy for 20 ms. The downloads hide behind that, all
    but the last. Streams can save a vector add a third of its time, and no more.
