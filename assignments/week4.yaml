title: "Week 4: the whole device"
column: Week 4
points: 100
labs:
  - concurrent-kernels
  - priorities
  - chunk-size
  - graph-capture
  - multi-gpu
