holds-the-stream:
  answer: b
  why: >-
    It is a step of its stream like any other, and CUDA may run the host functions of all streams
    one at a time. Long work is better handed on to a thread of your own.
more-work:
  answer: c
  why: >-
    A host function may make no CUDA call, on any stream. One may fail with cudaErrorNotPermitted,
    and nothing promises even that.
