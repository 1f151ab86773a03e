- insert:
    - id: canary-probe
      name: canary-probe
