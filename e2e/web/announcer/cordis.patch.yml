- insert:
    - id: announcer
      name: announcer
