- id: agent-default-model
  config:
    provider: kimi
    model: !!js process.env.KIMI_MODEL

- insert:
    - id: subscriptions
      name: '@goodandready/dsh-subscriptions'
