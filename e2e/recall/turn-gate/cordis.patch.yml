- insert:
    - id: turn-gate
      name: turn-gate

    # With these, DSH throws on any event that breaks its rules for a log, and refuses to open a session that has one.
    - id: invariants
      name: '@deepseek-ai/dsh-invariants'
    - id: session-invariant
      name: '@deepseek-ai/dsh-session/invariant'
    - id: title-invariant
      name: '@deepseek-ai/dsh-session-title/invariant'
    - id: goal-invariant
      name: '@deepseek-ai/dsh-goal/invariant'
    - id: todo-invariant
      name: '@deepseek-ai/dsh-tool-todo/invariant'
