title: "Capstone: a whole pipeline"
column: Capstone
points: 100
labs:
  - pipeline
