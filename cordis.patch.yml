# The plugin's two components, which the Plugins page lists and switches. It finds the title of each at NAME/locale/.
- insert:
    - id: channel-guard
      name: dsh-channel-guard/protection

    # Needs neither Subscriptions nor the sidecar.
    - id: channel-guard-recall
      name: dsh-channel-guard/recall
      config:
        part: recall

    # DSH serves a web client only while a row bears the package's bare name. This one runs nothing, and as a group it
    # is not listed as a component, so either of the two can be switched off without the other losing its page.
    - id: channel-guard-page
      name: dsh-channel-guard
      group: true
      config:
        part: page
