- insert:
    - id: channel-guard
      name: dsh-channel-guard

    # Needs neither Subscriptions nor the sidecar. To turn it off, put this in the profile's cordis.patch.yml:
    #   - id: channel-guard-recall
    #     disabled: true
    - id: channel-guard-recall
      name: dsh-channel-guard
      config:
        part: recall
