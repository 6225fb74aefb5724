title: "Whole programs"
column: Programs
points: 100
labs:
  - vector-add
  - halo
  - partial-sums
  - managed-prefetch
  - larger-than-memory
