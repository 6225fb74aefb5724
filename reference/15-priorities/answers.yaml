only-a-hint:
  answer: d
  why: >-
    A priority only sways which waiting blocks get the next free room. B may start first, or run
    beside A, and copies ignore priorities altogether. Order comes from edges alone.
