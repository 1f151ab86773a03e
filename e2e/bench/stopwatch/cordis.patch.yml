- insert:
    - id: stopwatch
      name: stopwatch
