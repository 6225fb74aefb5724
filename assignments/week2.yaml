title: "Week 2: what serialises, and what races"
column: Week 2
points: 100
labs:
  - stream-per-chunk
  - default-stream
  - hidden-syncs
  - missing-edge
  - stage-streams
  - buffer-reuse
