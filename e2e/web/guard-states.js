// Every kind of state that the host half can report, with what the page must say of each.

const FAMILIES = ['kimi', 'chat', 'claude', 'gemini', 'codex']
const families = (state, reasons = []) => FAMILIES.map((family) => ({ family, state, reasons }))
const DETAIL = 'ReferenceError: <b>x</b> is not defined at C:\\Users\\someone\\.dsh\\profiles\\web\\node_modules\\lib\\wire.js'

const versions = { guard: '0.1.0', subscriptions: '0.9.5', running: '0.9.5', dsh: '0.2.2', node: '24.9.0', platform: 'win32-x64', profile: 'web' }
export const PROTECTED = {
  protection: 'protected',
  problems: [],
  action: 'turn-off',
  versions,
  disk: 'ok',
  patchLoaded: true,
  kimiCallsWork: true,
  families: families('protected'),
  fixes: [],
  watcher: { state: 'running' },
  missingFeatures: [],
  session: { answersRecovered: 12, callsLost: 1, repliesParted: 2, callsStopped: 1 },
}

const unpatched = { protection: 'unprotected', patchLoaded: false, kimiCallsWork: false }
const unchecked = { ...unpatched, action: undefined, disk: 'unknown', families: [], versions: { ...versions, subscriptions: undefined, running: undefined } }
const problem = (code, cause) => ({ problems: [{ code, cause, detail: DETAIL }] })
const newRelease = { ...versions, subscriptions: '0.9.6', running: '0.9.6' }
const goBack = 'dsh plugin --profile web add "@goodandready/dsh-subscriptions@0.9.5"'
const unsupported = { ...unpatched, ...problem('unsupported'), disk: 'unsupported', families: families('unprotected', ['cannot-run']) }
const watcherFailed = (cause) => ({ ...unchecked, protection: 'unknown', ...problem('watcher-failed', cause), watcher: { state: 'failed', cause } })
const patchFailed = (cause) => ({ ...unpatched, ...problem('patch-failed', cause), disk: 'failed', families: [] })
const restart = (cause) => ({ ...unpatched, ...problem('restart', cause), families: [] })

function leftOut(reasonsByFamily) {
  return {
    protection: 'partial',
    ...problem('left-out'),
    families: FAMILIES.map((family) => ({ family, state: reasonsByFamily[family] ? 'partial' : 'protected', reasons: reasonsByFamily[family] ?? [] })),
    fixes: Object.values(reasonsByFamily).flat().map((reason) => ({ fix: 'a fix', families: [], state: 'left-out', reason, detail: DETAIL })),
  }
}

const kimiLeftOut = {
  protection: 'partial',
  ...problem('kimi-left-out'),
  families: [{ family: 'kimi', state: 'unprotected', reasons: ['constant'] }, ...families('protected').slice(1)],
}

/** Each is a state's name, how it differs from PROTECTED, and words that the card must have in English and in Chinese. */
export const STATES = [
  ['protected', {}, 'Protected', '已保护'],
  ['checking', { ...unchecked, protection: 'checking', watcher: { state: 'starting' } }, 'Checking…', '正在检查'],
  ['off', { ...unpatched, protection: 'off', action: 'turn-on', disk: 'held', families: [] }, 'Until you turn it on', '重新开启之前'],
  ['not-needed', { protection: 'not-needed', disk: 'ok', patchLoaded: false, families: families('not-needed') }, 'works without a patch', '不打补丁也能'],
  ['no-subscriptions', { ...unchecked, protection: 'no-subscriptions', disk: 'missing' }, 'nothing to patch', '无需打补丁'],
  ['subscriptions-off', { ...unchecked, protection: 'subscriptions-off' }, 'DSH is not running it', 'DSH 没有运行它'],
  ['unresponsive', { protection: 'unknown', watcher: { state: 'unresponsive' } }, 'is not answering', '没有响应'],
  ['restarting', { protection: 'unknown', watcher: { state: 'restarting' } }, 'being started again', '意外退出'],
  ['building', { ...unchecked, protection: 'checking', ...problem('building'), watcher: { state: 'building' } }, 'is building its background program', '正在构建后台程序'],
  ['unsupported', { ...unsupported, goBack, versions: { ...newRelease, lastPatched: '0.9.5' } }, '@goodandready/dsh-subscriptions@0.9.5', '上一次成功修补的版本是 0.9.5'],
  ['unsupported-from-the-start', { ...unsupported, versions: newRelease }, 'Look for an update', '是否有更新'],
  ['unsupported-not-loaded', { ...problem('unsupported', 'after-restart'), disk: 'unsupported', goBack, versions: { ...versions, subscriptions: '0.9.7', lastPatched: '0.9.5' } }, '0.9.5 (0.9.7 installed)', '重启后 Kimi 可能'],
  ['kimi-left-out', { ...kimiLeftOut, kimiCallsWork: false, goBack, versions: { ...newRelease, lastPatched: '0.9.5' } }, 'refuses sessions in which', '已经调用过工具的会话'],
  ['kimi-left-out-with-history', { ...kimiLeftOut, versions: newRelease }, 'may be lost or fail', '可能丢失或失败'],
  ['kimi-left-out-not-loaded', { ...problem('kimi-left-out', 'after-restart'), goBack, versions: { ...versions, subscriptions: '0.9.7', lastPatched: '0.9.5' } }, 'cannot protect Kimi on Subscriptions 0.9.7', '重启后 Kimi 可能'],
  ['left-out', leftOut({ chat: ['not-found', 'constant', 'not-reached'], claude: ['bypassed', 'cannot-run'], gemini: ['probe-failed', 'needs-other-fix', 'brand-new'] }), 'Partly protected', '部分保护'],
  ['no-node', { ...leftOut({ claude: ['cannot-run'] }), fixes: [{ reason: 'cannot-run', sandboxOnly: true }] }, 'without Node.js', '没有 Node.js'],
  ['timed-out', leftOut({ claude: ['timed-out'] }), 'try again by itself', '稍后会自动重试'],
  ['permission', patchFailed('permission'), 'no permission', '没有修改文件的权限'],
  ['disk-full', patchFailed('disk-full'), 'disk is full', '磁盘已满'],
  ['prover', patchFailed('prover'), 'nothing was changed', '未改动任何文件'],
  ['incomplete', patchFailed('incomplete'), 'is incomplete', '安装不完整'],
  ['changed', patchFailed('changed'), 'kept changing', '一直在变化'],
  ['locked', patchFailed('locked'), 'Another copy', '另一个 Channel Guard'],
  ['other-failure', patchFailed('brand-new'), 'Try again, and file a bug', '请重试'],
  ['no-binary', watcherFailed('no-binary'), 'not installed with the plugin', '没有随插件一起装上'],
  ['unreleased', watcherFailed('unreleased'), 'not a released version', '不是正式发布的版本'],
  ['other-platform', watcherFailed('other-platform'), 'this kind of computer', '这类电脑'],
  ['build-failed', watcherFailed('build-failed'), 'could not be built', '构建后台程序失败'],
  ['state-unwritable', watcherFailed('state-unwritable'), 'could not be saved', '无法把后台程序保存'],
  ['cannot-start', watcherFailed('cannot-start'), 'security software', '安全软件'],
  ['wrong-version', watcherFailed('wrong-version'), 'another version of the plugin', '版本不一致'],
  ['keeps-stopping', { ...watcherFailed('keeps-stopping'), patchLoaded: true, kimiCallsWork: true }, 'current patch still works', '现有补丁仍然有效'],
  ['named-binary', watcherFailed('named-binary'), 'Correct or remove it', '请修正或删除该变量'],
  ['no-profile', watcherFailed('no-profile'), 'profile was not found', '找不到 DSH 的配置目录'],
  ['other-source', restart('other-source'), 'has changed since DSH loaded it', '加载之后有了改动'],
  ['needs-fresh-load', restart('needs-fresh-load'), 'only be loaded when DSH starts', '只能在 DSH 启动时加载'],
  ['refused', restart('refused'), 'could not be made in the running DSH', '无法在运行中的 DSH'],
  ['rival', problem('rival'), 'Uninstall dsh-kimi-channel-guard', '请卸载 dsh-kimi-channel-guard'],
  ['missing-features', { ...problem('missing-features'), missingFeatures: ['recall', 'recovered'].map((feature) => ({ feature, need: 'x', half: 'page' })) }, 'showing recovered answers', '显示找回的回答'],
  ['unknown-problem', problem('brand-new'), 'has run into a problem', '遇到了问题'],
].map(([name, changes, english, chinese]) => ({ name, state: { ...PROTECTED, ...changes }, english, chinese }))
