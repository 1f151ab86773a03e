export const name = 'channel-guard'

export function apply() {}
