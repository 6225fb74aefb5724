stream-sync:
  answer: c
  why: >-
    Both stop the host, and neither stops work that is already submitted. They differ in what is
    awaited: one stream, or all. Here either would keep the host from submitting the uploads. Only
    cudaStreamWaitEvent makes a stream wait and leaves the host free.
