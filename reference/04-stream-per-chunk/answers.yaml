one-chain:
  answer: a
  why: >-
    A stream is one chain, whatever engines are idle. "Asynchronous" is about the host, which does
    not wait; it says nothing of operations running beside each other.
destroy:
  answer: c
  why: >-
    The call may return at once, and the stream is released when its work is over. You must still
    wait for that work before you read its results.
