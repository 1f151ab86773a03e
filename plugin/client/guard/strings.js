// Every string that the guard's notice and command show.

export const NAMESPACE = 'channel-guard'

export const en = {
  dismiss: 'Dismiss',
  'notice.restart': 'Channel Guard patched Subscriptions. Restart DSH to load the patch.',
  'notice.unsupported': 'Channel Guard does not support this version of Subscriptions.',
  'notice.failed': 'Channel Guard could not patch Subscriptions.',
  'notice.sidecar': 'Channel Guard’s sidecar cannot start.',
  'notice.rival': 'Remove dsh-kimi-channel-guard: Channel Guard replaces it.',
}

/** @type {typeof en} */
export const zh = {
  dismiss: '关闭提示',
  'notice.restart': 'Channel Guard 已修补 Subscriptions，请重启 DSH 使补丁生效。',
  'notice.unsupported': 'Channel Guard 不支持此版本的 Subscriptions。',
  'notice.failed': 'Channel Guard 未能修补 Subscriptions。',
  'notice.sidecar': 'Channel Guard 的后台程序无法启动。',
  'notice.rival': '请卸载 dsh-kimi-channel-guard，Channel Guard 已取代它。',
}

/** @typedef {(key: keyof typeof en, params?: object) => string} Translate */
