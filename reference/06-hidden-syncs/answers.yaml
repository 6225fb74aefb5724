sync-each-copy:
  answer: c
  why: >-
    An asynchronous copy that is awaited at once is a blocking copy. Wait only where the host
    itself is about to read a result, or to reuse a buffer.
