title: "Week 3: the host's side"
column: Week 3
points: 100
labs:
  - check-errors
  - event-timing
  - host-overlap
  - host-callback
