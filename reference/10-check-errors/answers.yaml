sync-is-silent:
  answer: a
  why: >-
    A wait reports what went wrong in the work that it waited for, and a refused launch never
    became work. Only cudaGetLastError and cudaPeekAtLastError have its error.
late-error:
  answer: c
  why: >-
    A fault inside a kernel happens after the launch has returned, and it ruins the whole context.
    So the call that reports it is often innocent, and checking the final join is enough to see it.
