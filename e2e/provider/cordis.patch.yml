- id: agent-default-model
  config:
    provider: scripted
    model: any

- insert:
    - id: scripted-provider
      name: scripted-provider
