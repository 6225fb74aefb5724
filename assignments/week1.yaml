title: "Week 1: overlap"
column: Week 1
points: 100
labs:
  - move-the-sync
  - pinned-memory
  - event-not-device-sync
