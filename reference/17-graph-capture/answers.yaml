no-independence:
  answer: c
  why: >-
    A graph saves the cost of submitting. It keeps the order that you captured, needless edges and
    all, and does not look at which bytes an operation touches.
