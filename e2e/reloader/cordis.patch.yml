- insert:
    - id: reloader
      name: reloader
