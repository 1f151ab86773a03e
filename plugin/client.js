/* Built from plugin/client/ by npm run build:client. */ window.__ModuleLoader__.load({ id: 'dsh-channel-guard', factory(require) { const module = {};
"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// plugin/client/index.js
var index_exports = {};
__export(index_exports, {
  apply: () => apply
});
module.exports = __toCommonJS(index_exports);

// plugin/wording/strings.js
var strings_exports = {};
__export(strings_exports, {
  en: () => en,
  english: () => english,
  keyFor: () => keyFor,
  zh: () => zh
});
var en = {
  "protection.checking": "Checking…",
  "protection.protected": "Protected",
  "protection.partial": "Partly protected",
  "protection.unprotected": "Not protected",
  "protection.off": "Turned off",
  "protection.not-needed": "Not needed",
  "protection.no-subscriptions": "No Subscriptions",
  "protection.subscriptions-off": "Subscriptions is off",
  "protection.unknown": "State unknown",
  "protection.waiting": "Checking…",
  "protection.switched-off": "Protection is switched off",
  "protection.unreachable": "Not answering",
  needsAttention: "Needs attention",
  "summary.checking": "Channel Guard is getting ready to protect Subscriptions.",
  "summary.protected": "Thoughts, answers and tool calls are kept apart.",
  "summary.partial": "Some fixes are in force and others are not.",
  "summary.unprotected": "The patch is not in force. Answers are still kept apart from thoughts.",
  "summary.off": "Until you turn it on, Subscriptions is not patched and can mix up thoughts, answers and tool calls. Kimi can refuse sessions in which it has already used a tool.",
  "summary.not-needed": "This version of Subscriptions works without a patch. Each upgrade is checked again.",
  "summary.no-subscriptions": "Subscriptions is not installed, so there is nothing to patch. Recall and edit do not need it.",
  "summary.subscriptions-off": "Subscriptions is installed, but DSH is not running it. Switch it on under Plugins to use its models.",
  "summary.waiting": "Asking DSH for the state.",
  "summary.switched-off": "A patch that was already applied stays, but the next upgrade of Subscriptions will not be patched. Switch the component on under Plugins → Channel Guard.",
  "summary.unreachable": "Check that DSH is running. If you have just updated Channel Guard, restart DSH.",
  "summary.unknown": "Subscriptions could not be checked, and no patch is in force.",
  unknownButPatched: "Subscriptions could not be checked. An earlier patch is still in force.",
  "watcher.unresponsive": "The background program is not answering and is being replaced.",
  "watcher.restarting": "The background program stopped and is being started again.",
  versionRunning: "Subscriptions {running} ({installed} installed)",
  "family.kimi": "Kimi",
  "family.chat": "GLM, Qwen, Copilot and other chat providers",
  "family.claude": "Claude",
  "family.gemini": "Gemini (Antigravity)",
  "family.codex": "Codex and Grok",
  noFixNeeded: "No fix needed",
  "reason.not-found": "The code to fix was not found in this version of Subscriptions.",
  "reason.constant": "The code to fix is written in a way that cannot be patched.",
  "reason.not-reached": "Requests do not reach the code that would be fixed.",
  "reason.bypassed": "Subscriptions would go around the fix.",
  "reason.cannot-run": "Some code of Subscriptions could not be run, so a fix could not be tested.",
  "reason.probe-failed": "A fix did not pass its tests on this version of Subscriptions.",
  "reason.needs-other-fix": "A fix depends on another that was left out.",
  "reason.timed-out": "Testing a fix took too long. It will be tried again.",
  "reason.other": "A fix was left out. The report has the details.",
  "problem.watcher-failed": "Channel Guard’s background program cannot run.",
  "problem.unsupported": "Channel Guard cannot patch {subscriptions}.",
  "problem.kimi-left-out": "Channel Guard cannot protect Kimi on {subscriptions}.",
  "problem.patch-failed": "Channel Guard could not apply its patch.",
  "problem.restart": "Restart DSH to finish Channel Guard’s change.",
  "problem.left-out": "Channel Guard does not fully protect {subscriptions}.",
  "problem.rival": "Channel Guard replaces dsh-kimi-channel-guard.",
  "problem.building": "Channel Guard is building its background program.",
  "problem.missing-features": "Some features of Channel Guard are off on {dsh}.",
  "problem.other": "Channel Guard has run into a problem.",
  thisDsh: "this DSH",
  "effect.kimiCallsStop": "Kimi cannot use tools after thinking, and refuses sessions in which it has already used one.",
  "effect.kimiCallsWait": "Until then Kimi cannot use tools after thinking.",
  "effect.kimiCallsAtRisk": "Kimi’s tool calls may be lost or fail.",
  "effect.thoughtsReplayed": "A model’s thoughts can be sent back to it as things that it said.",
  "effect.afterRestart": "DSH is still running the patched version. After a restart, Kimi may be unable to use tools.",
  "effect.upgradesUnpatched": "The current patch still works, but the next upgrade of Subscriptions will not be patched.",
  "effect.notChecked": "Subscriptions is not being checked or patched.",
  "effect.families": "Affected: {names}.",
  "effect.features": "Off: {names}.",
  listSeparator: "; ",
  sentenceSeparator: " ",
  "watcher-failed.no-binary": "The program was not installed with the plugin. Uninstall Channel Guard, add it again, and restart DSH. If it is still missing, your download mirror does not have it yet, so try again later.",
  "watcher-failed.unreleased": "This copy of Channel Guard is not a released version, so it comes without the program. Install a released version, or install Go and try again.",
  "watcher-failed.other-platform": "There is no ready-made program for this kind of computer. Install Go and try again to have it built.",
  "watcher-failed.build-failed": "The program could not be built with Go. The report gives the reason. Fix that, and try again.",
  "watcher-failed.state-unwritable": "The program could not be saved in DSH’s data folder. Check that the disk has free space and the folder can be written, and try again.",
  "watcher-failed.cannot-start": "Check that no security software blocks the program, and try again. If that does not help, uninstall Channel Guard and add it again.",
  "watcher-failed.wrong-version": "The program belongs to another version of the plugin. Uninstall Channel Guard, add it again, and restart DSH.",
  "watcher-failed.keeps-stopping": "The program keeps stopping. Try again, and file a bug with the report if it happens again.",
  "watcher-failed.named-binary": "The environment variable DSH_CHANNEL_GUARD_BINARY names a program that does not work. Correct or remove it, and restart DSH.",
  "watcher-failed.no-profile": "The folder of DSH’s profile was not found. Please file a bug with the report.",
  "patch-failed.permission": "There is no permission to change the files. Give your user write access to DSH’s folder, and try again.",
  "patch-failed.disk-full": "The disk is full. Free some space, and try again.",
  "patch-failed.prover": "Testing the patch did not finish, so nothing was changed. Try again when the computer is less busy.",
  "patch-failed.incomplete": "The installation of Subscriptions is incomplete. Uninstall Subscriptions and add it again.",
  "patch-failed.changed": "The files of Subscriptions kept changing. Wait for any installation to finish, and try again.",
  "patch-failed.locked": "Another copy of Channel Guard is working on the same files. Wait a moment, and try again.",
  "restart.other-source": "Subscriptions has changed since DSH loaded it.",
  "restart.needs-fresh-load": "This patch can only be loaded when DSH starts.",
  "restart.refused": "The change could not be made in the running DSH.",
  "step.tryAgain": "Try again, and file a bug with the report if it fails again.",
  "step.report": "Please file a bug with the report.",
  "step.update": "Look for an update of Channel Guard. If there is none, please file a bug with the report.",
  "step.installNode": "Some fixes could not be tested in full without Node.js. Install version 20 or later, and restart DSH.",
  "step.goBack": "Version {version} was the last one patched here. To go back to it, run this and restart DSH:",
  "step.goBackInDesktop": "In Desktop, uninstall Subscriptions under Plugins and add {spec}.",
  "step.wait": "This can take a few minutes. The patch then follows by itself.",
  "step.retriesItself": "Channel Guard will try again by itself.",
  "step.removeRival": "Uninstall dsh-kimi-channel-guard, so that the two do not change the same files. Its backups still work.",
  "feature.live-guard": "keeping replies apart while the patch is not loaded",
  "feature.healing": "repairing what the model is sent of damaged sessions",
  "feature.command": "the /channel-guard command",
  "feature.status": "the card and the notice",
  "feature.recovered": "showing recovered answers",
  "feature.notes": "the notes under a reply",
  "feature.plugins-page": "the state on the Plugins page",
  "feature.recall": "recalling and editing messages",
  "feature.recall-edit": "editing and resending a message",
  "feature.recall-steering": "recalling a message that steered a turn",
  "feature.recall-titles": "keeping recalled messages out of automatic titles",
  "feature.recall-reverts": "putting plan mode and the goal back after a recall",
  "feature.recall-readers": "keeping recalled turns out of DSH’s uploads and searches",
  "feature.recall-marker": "hiding recalled turns in the chat",
  "feature.recall-panels": "closing the side panels of recalled turns",
  "feature.recall-earlier-turns": "loading the turns before a long recall by itself",
  "feature.recall-open-copy": "opening a copy with the recalled turns",
  "feature.recall-command-check": "noticing a command such as /model in an edit",
  "feature.recall-focus": "returning to the message box after a recall or an edit",
  session: "In this session",
  "session.answersRecovered": "Answers recovered",
  "session.callsLost": "Earlier tool calls found lost",
  "session.repliesParted": "Replies kept apart while streaming",
  "session.callsStopped": "Turns stopped before a tool call",
  "session.nothing": "No reply has needed repair.",
  providers: "Providers",
  turnOn: "Turn on",
  turnOff: "Turn off",
  tryAgain: "Try again",
  working: "Working…",
  copyReport: "Copy report",
  reportHint: "For a bug report. It contains no conversation text.",
  copyCommand: "Copy command",
  copied: "Copied",
  copyByHand: "The browser did not allow copying. Select this text and copy it yourself.",
  dismiss: "Dismiss",
  showState: "Show the current state",
  actionFailed: "That did not work. The report has the reason.",
  commandFailed: "The command failed when it was run.",
  usage: "That is not one of the command’s words. Use /channel-guard to see the state, /channel-guard apply to turn the guard on, or /channel-guard restore to turn it off."
};
var zh = {
  "protection.checking": "正在检查…",
  "protection.protected": "已保护",
  "protection.partial": "部分保护",
  "protection.unprotected": "未保护",
  "protection.off": "已关闭",
  "protection.not-needed": "无需保护",
  "protection.no-subscriptions": "未安装 Subscriptions",
  "protection.subscriptions-off": "Subscriptions 未运行",
  "protection.unknown": "状态未知",
  "protection.waiting": "正在检查…",
  "protection.switched-off": "“保护”组件已停用",
  "protection.unreachable": "没有响应",
  needsAttention: "需要处理",
  "summary.checking": "Channel Guard 正在为保护 Subscriptions 做准备。",
  "summary.protected": "思考、回答和工具调用各归其位。",
  "summary.partial": "部分修复已生效，其余尚未生效。",
  "summary.unprotected": "补丁未生效，但回答仍会与思考分开。",
  "summary.off": "重新开启之前不会修补 Subscriptions，思考、回答和工具调用可能混在一起，Kimi 还可能拒绝已经调用过工具的会话。",
  "summary.not-needed": "这个版本的 Subscriptions 不打补丁也能正常工作。每次升级后都会重新检查。",
  "summary.no-subscriptions": "没有安装 Subscriptions，无需打补丁。撤回和编辑功能不依赖它。",
  "summary.subscriptions-off": "Subscriptions 已安装，但 DSH 没有运行它。要使用它的模型，请在“插件”页启用。",
  "summary.waiting": "正在向 DSH 查询状态。",
  "summary.switched-off": "已打的补丁仍会保留，但 Subscriptions 下次升级后不会自动修补。可在“插件”→ Channel Guard 中启用该组件。",
  "summary.unreachable": "请确认 DSH 正在运行。如果刚更新过 Channel Guard，请重启 DSH。",
  "summary.unknown": "未能检查 Subscriptions，目前没有补丁生效。",
  unknownButPatched: "未能检查 Subscriptions，但之前的补丁仍然有效。",
  "watcher.unresponsive": "后台程序没有响应，正在重新启动。",
  "watcher.restarting": "后台程序意外退出，正在重新启动。",
  versionRunning: "Subscriptions {running}（已安装 {installed}）",
  "family.kimi": "Kimi",
  "family.chat": "GLM、Qwen、Copilot 等 Chat 格式服务商",
  "family.claude": "Claude",
  "family.gemini": "Gemini（Antigravity）",
  "family.codex": "Codex 和 Grok",
  noFixNeeded: "无需修复",
  "reason.not-found": "在这个版本的 Subscriptions 中找不到要修复的代码。",
  "reason.constant": "要修复的代码换了写法，无法打补丁。",
  "reason.not-reached": "请求不会经过要修复的代码。",
  "reason.bypassed": "Subscriptions 会绕过这项修复。",
  "reason.cannot-run": "Subscriptions 的部分代码无法运行，因此不能验证修复。",
  "reason.probe-failed": "有一项修复在这个版本的 Subscriptions 上没有通过验证。",
  "reason.needs-other-fix": "所依赖的另一项修复未能应用。",
  "reason.timed-out": "验证修复超时，稍后会自动重试。",
  "reason.other": "有一项修复未能应用，详情见诊断报告。",
  "problem.watcher-failed": "Channel Guard 的后台程序无法运行。",
  "problem.unsupported": "Channel Guard 无法修补 {subscriptions}。",
  "problem.kimi-left-out": "Channel Guard 无法在 {subscriptions} 上保护 Kimi。",
  "problem.patch-failed": "Channel Guard 未能应用补丁。",
  "problem.restart": "请重启 DSH，让 Channel Guard 的更改生效。",
  "problem.left-out": "Channel Guard 未能完整修补 {subscriptions}。",
  "problem.rival": "Channel Guard 已取代 dsh-kimi-channel-guard。",
  "problem.building": "Channel Guard 正在构建后台程序。",
  "problem.missing-features": "Channel Guard 的部分功能在 {dsh} 上不可用。",
  "problem.other": "Channel Guard 遇到了问题。",
  thisDsh: "DSH",
  "effect.kimiCallsStop": "Kimi 思考后无法调用工具，已经调用过工具的会话也无法继续。",
  "effect.kimiCallsWait": "在此之前，Kimi 思考后无法调用工具。",
  "effect.kimiCallsAtRisk": "Kimi 的工具调用可能丢失或失败。",
  "effect.thoughtsReplayed": "模型的思考可能被当作它说过的话再发给它。",
  "effect.afterRestart": "DSH 目前仍在运行打过补丁的版本，重启后 Kimi 可能无法调用工具。",
  "effect.upgradesUnpatched": "现有补丁仍然有效，但 Subscriptions 下次升级后不会自动修补。",
  "effect.notChecked": "目前无法检查或修补 Subscriptions。",
  "effect.families": "受影响的有：{names}。",
  "effect.features": "不可用：{names}。",
  listSeparator: "；",
  sentenceSeparator: "",
  "watcher-failed.no-binary": "后台程序没有随插件一起装上。请卸载 Channel Guard 后重新添加，再重启 DSH。如果仍然缺失，说明下载镜像还没有同步，请稍后再试。",
  "watcher-failed.unreleased": "当前的 Channel Guard 不是正式发布的版本，因此不带后台程序。请改装正式版本，或安装 Go 后重试。",
  "watcher-failed.other-platform": "没有适用于这类电脑的现成后台程序。请安装 Go 后重试，届时会自动构建。",
  "watcher-failed.build-failed": "用 Go 构建后台程序失败，原因见诊断报告。请解决后重试。",
  "watcher-failed.state-unwritable": "无法把后台程序保存到 DSH 的数据目录。请确认磁盘有剩余空间且该目录可写，然后重试。",
  "watcher-failed.cannot-start": "请确认后台程序没有被安全软件拦截，然后重试。如果仍然不行，请卸载 Channel Guard 后重新添加。",
  "watcher-failed.wrong-version": "后台程序与插件的版本不一致。请卸载 Channel Guard 后重新添加，再重启 DSH。",
  "watcher-failed.keeps-stopping": "后台程序反复退出。请重试；如果再次出现，请附上诊断报告反馈问题。",
  "watcher-failed.named-binary": "环境变量 DSH_CHANNEL_GUARD_BINARY 指定的程序无法使用。请修正或删除该变量，然后重启 DSH。",
  "watcher-failed.no-profile": "找不到 DSH 的配置目录。请附上诊断报告反馈问题。",
  "patch-failed.permission": "没有修改文件的权限。请为当前用户开放 DSH 目录的写入权限，然后重试。",
  "patch-failed.disk-full": "磁盘已满。请清理出一些空间，然后重试。",
  "patch-failed.prover": "补丁的验证没有完成，因此未改动任何文件。请在电脑空闲一些时重试。",
  "patch-failed.incomplete": "Subscriptions 安装不完整。请卸载 Subscriptions 后重新添加。",
  "patch-failed.changed": "Subscriptions 的文件一直在变化。请等安装结束后重试。",
  "patch-failed.locked": "另一个 Channel Guard 正在处理同一批文件。请稍后重试。",
  "restart.other-source": "Subscriptions 在 DSH 加载之后有了改动。",
  "restart.needs-fresh-load": "这个补丁只能在 DSH 启动时加载。",
  "restart.refused": "这项更改无法在运行中的 DSH 里直接生效。",
  "step.tryAgain": "请重试；如果仍然失败，请附上诊断报告反馈问题。",
  "step.report": "请附上诊断报告反馈问题。",
  "step.update": "请查看 Channel Guard 是否有更新；如果没有，请附上诊断报告反馈问题。",
  "step.installNode": "没有 Node.js，部分修复无法完整验证。请安装 20 或更高版本，然后重启 DSH。",
  "step.goBack": "本机上一次成功修补的版本是 {version}。要退回该版本，请运行以下命令并重启 DSH：",
  "step.goBackInDesktop": "使用桌面版时，请在“插件”页卸载 Subscriptions，再添加 {spec}。",
  "step.wait": "这可能需要几分钟。构建完成后会自动打上补丁。",
  "step.retriesItself": "稍后会自动重试。",
  "step.removeRival": "请卸载 dsh-kimi-channel-guard，以免两者修改同一批文件。它留下的备份仍然可用。",
  "feature.live-guard": "补丁加载前的实时保护",
  "feature.healing": "向模型发送修复后的历史",
  "feature.command": "/channel-guard 命令",
  "feature.status": "状态卡片和提示",
  "feature.recovered": "显示找回的回答",
  "feature.notes": "回复下方的说明",
  "feature.plugins-page": "“插件”页上的状态",
  "feature.recall": "撤回和编辑消息",
  "feature.recall-edit": "编辑并重发消息",
  "feature.recall-steering": "撤回在对话中途插入的消息",
  "feature.recall-titles": "避免自动标题用到已撤回的消息",
  "feature.recall-reverts": "撤回后还原计划模式和目标",
  "feature.recall-readers": "避免 DSH 上传或搜索到已撤回的内容",
  "feature.recall-marker": "在对话中隐藏已撤回的内容",
  "feature.recall-panels": "关闭已撤回对话的侧边面板",
  "feature.recall-earlier-turns": "撤回较多轮次后自动加载更早的对话",
  "feature.recall-open-copy": "打开包含已撤回内容的副本",
  "feature.recall-command-check": "识别编辑内容中的 /model 等命令",
  "feature.recall-focus": "撤回或编辑后自动回到输入框",
  session: "本会话",
  "session.answersRecovered": "找回的回答",
  "session.callsLost": "此前丢失的工具调用",
  "session.repliesParted": "实时分开的回复",
  "session.callsStopped": "在调用工具前停止的轮次",
  "session.nothing": "没有需要修复的回复。",
  providers: "服务商",
  turnOn: "开启保护",
  turnOff: "关闭保护",
  tryAgain: "重试",
  working: "正在处理…",
  copyReport: "复制诊断报告",
  reportHint: "用于反馈问题，不含任何对话内容。",
  copyCommand: "复制命令",
  copied: "已复制",
  copyByHand: "浏览器不允许自动复制，请手动选中并复制下面的文字。",
  dismiss: "关闭提示",
  showState: "查看当前状态",
  actionFailed: "操作没有成功，原因见诊断报告。",
  commandFailed: "这条命令当时没有执行成功。",
  usage: "无法识别这个参数。输入 /channel-guard 查看状态，/channel-guard apply 开启保护，/channel-guard restore 撤销补丁并关闭保护。"
};
function keyFor(group, code) {
  const key = `${group}.${code}`;
  return Object.hasOwn(en, key) ? (
    /** @type {keyof typeof en} */
    key
  ) : void 0;
}
var english = (key, params) => en[key].replace(/\{(\w+)\}/g, (_, name) => (
  /** @type {any} */
  params[name]
));

// plugin/client/compat.js
var NAMESPACE = "channel-guard";
async function call(ctx, name, payload, signal) {
  const result = await ctx.connection.rpc.call("/api", `channel-guard.${name}`, payload, signal);
  if (!result.ok) throw new HostError(result.error.message);
  return result.value;
}
var HostError = class extends Error {
};
function whyCallFailed(error) {
  if (error instanceof HostError) return "failed";
  const status = /HTTP (\d+)$/.exec(String(error))?.[1];
  if (status === "404" || status === "405") return "absent";
  const isFromProxy = status === "502" || status === "503" || status === "504";
  return status && !isFromProxy ? "failed" : "unreachable";
}
function onWindowEvent(ctx, type, listener) {
  ctx.effect(() => {
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  });
}
var CHAT_ROWS = "conversation.chat.node";
var COMPOSER_DOCK = "conversation.input.dock";
var COMMAND_VIEW = "conversation.chat.commandview";
var OVERLAY = "shell.overlay";
var TURN_FOOTER = "conversation.chat.turnTail";
var PLUGIN_BADGE = "plugins.detail.badge";
var PLUGIN_SETTINGS = "plugins.bundle.config";
var PLUGIN_ENABLED = "plugins.bundle.activation";
function fillSlot(ctx, entry, component) {
  ctx.slots.inject(entry.name, () => ctx.slots.register({ ...entry, locale: NAMESPACE }, component));
}
function onCrash(ctx, listener) {
  const onError = (_slot, { component }, error) => listener(component, error);
  ctx.effect(() => ctx.slots.onEntryError?.(onError) ?? (() => {
  }));
}
function follow(subscribe, read, install) {
  let entries = read();
  let undos = entries.map(install);
  const uninstall = () => undos.forEach((undo) => undo?.());
  const unsubscribe = subscribe(() => {
    const next = read();
    if (next.length === entries.length && next.every((entry, at) => entry === entries[at])) return;
    uninstall();
    entries = next;
    undos = entries.map(install);
  });
  return () => {
    unsubscribe();
    uninstall();
  };
}
function define(ctx, definition, matchers) {
  const registry = ctx.uiConversation.events;
  const match = registry.forEvent ? matchers : (event) => matchers[event.type]?.(event) ?? null;
  registry.register({ start: () => ({}), update: ({ state }) => state, ...definition, match });
}
function defineRow(ctx, { kind, on, id: idOf, view }, Row) {
  function match(event) {
    const id = idOf(event);
    return id ? { id, role: "start" } : null;
  }
  const buildViewNode = ({ key, id, start }) => start ? { key, id, kind, target: "chat", location: { kind: "session" }, visibility: "visible", ...view(start.event) } : null;
  define(ctx, { kind, target: "chat", buildViewNode }, { [on]: match });
  fillSlot(ctx, { name: CHAT_ROWS, key: kind }, Row);
}

// plugin/client/edit/style.css
var style_default = "/* Where a draft is offered */\n\n.dcg-draft, .dcg-unsent { display: flex; flex-wrap: wrap; gap: 0 8px; font-size: var(--dsh-content-font-size-secondary); line-height: 1.6; }\n.dcg-draft { justify-content: flex-end; margin: 0 0 4px; color: var(--dsw-alias-label-tertiary); }\n.dcg-unsent { align-self: center; margin: 0 16px; padding: 4px 12px; border: 1px solid var(--dsw-alias-state-warn-label); border-radius: var(--dsw-radius-lg); background: var(--dsw-specific-input-major); color: var(--dsw-alias-label-primary); }\n\n/* The dialog */\n\n.dcg-body textarea, .dcg-tile > :first-child, .dcg-add { box-sizing: border-box; border: 1px solid var(--dsw-alias-border-l2); border-radius: var(--dsw-radius-lg); background: none; }\n.dcg-body textarea {\n  width: 100%;\n  min-height: 112px;\n  max-height: 40vh;\n  padding: 10px 14px;\n  outline: none;\n  color: inherit;\n  font: inherit;\n  font-size: var(--dsh-content-font-size);\n  line-height: 1.6;\n  field-sizing: content;\n  resize: none;\n}\n.dcg-body textarea:focus { border-color: var(--dsw-alias-label-tertiary); }\n\n.dcg-mentions, .dcg-attachments { display: flex; flex-wrap: wrap; align-items: center; gap: 10px; min-width: 0; overflow-wrap: anywhere; }\n.dcg-mentions :not(:checked) + span { opacity: 0.5; }\n\n.dcg-tile { position: relative; max-width: 100%; scroll-margin: 6px; }\n.dcg-tile img, .dcg-add { display: grid; place-items: center; width: 64px; height: 64px; object-fit: cover; }\n.dcg-tile.dcg-refused > :first-child { border: 2px solid var(--dsw-alias-state-error-primary); }\n.dcg-file { display: grid; grid-template-columns: auto 1fr; align-content: center; align-items: center; column-gap: 10px; width: 200px; max-width: 100%; height: 64px; padding: 0 26px 0 12px; }\n.dcg-file > :first-child { grid-row: span 2; }\n.dcg-file > span { overflow: hidden; font-weight: 500; text-overflow: ellipsis; white-space: nowrap; }\n.dcg-file > small { color: var(--dsw-alias-label-tertiary); font-size: 12px; line-height: 15px; }\n.dcg-add { border-style: dashed; border-color: var(--dsw-alias-border-l3); color: var(--dsw-alias-label-tertiary); cursor: pointer; }\n.dcg-add:hover { background: var(--dsw-alias-interactive-bg-hover); }\n.dcg-tile > button {\n  position: absolute;\n  top: 4px;\n  right: 4px;\n  display: grid;\n  place-items: center;\n  width: 18px;\n  height: 18px;\n  padding: 0;\n  border: none;\n  border-radius: 50%;\n  corner-shape: round;\n  background: var(--dsw-alias-button-contrast-fill);\n  color: var(--dsw-alias-label-primary-inverted);\n  cursor: pointer;\n}\n.dcg-tile .dcg-icon { width: 10px; height: 10px; }\n";

// plugin/client/features.js
var primitives = __toESM(require("@deepseek-ai/dsh-client-ui-primitives"), 1);

// plugin/recall/wrap-method.js
function wrapMethod(object, name, replacement) {
  const original = object[name];
  let isInForce = true;
  function wrapper(...args) {
    return isInForce ? replacement(original, this, ...args) : original.apply(this, args);
  }
  object[name] = wrapper;
  return () => {
    isInForce = false;
    if (object[name] === wrapper) object[name] = original;
  };
}

// plugin/client/recall/hidden-rows.js
var MARKER = "channel-guard-recall";
var SPOKEN = /* @__PURE__ */ new Set(["user", "steering", "turn-trigger", "assistant-step"]);
var TURN_FRAME = /* @__PURE__ */ new Set(["turn-process", "turn-tail"]);
var isCompaction = ({ kind }) => kind === "compaction" || kind === "manual-compaction";
var turnOf = (row) => row.location?.turn?.turn ?? NaN;
function recalledKeys(rows) {
  const ranges = rows.filter(({ kind }) => kind === MARKER).map(({ data }) => data);
  const inRange = new Set(rows.filter(({ anchorSeq }) => ranges.some(({ from, to }) => anchorSeq >= from && anchorSeq < to)));
  const turnsWith = (matches) => new Set(rows.filter(matches).map(turnOf).filter(Number.isInteger));
  const touched = turnsWith((row) => inRange.has(row));
  const goingOn = turnsWith((row) => SPOKEN.has(row.kind) && !inRange.has(row));
  const eventful = turnsWith((row) => !TURN_FRAME.has(row.kind));
  const isInRecalledTurn = (row) => touched.has(turnOf(row)) && (!goingOn.has(turnOf(row)) || TURN_FRAME.has(row.kind));
  const isInEmptyTurn = (row) => touched.has(turnOf(row) - 1) && !eventful.has(turnOf(row));
  return new Set(rows.filter((row) => !isCompaction(row) && (inRange.has(row) || isInRecalledTurn(row) || isInEmptyTurn(row))).map(({ key }) => key));
}
function hidingRecalledRows(builder, report2) {
  let rows = /* @__PURE__ */ new Map();
  let hidden = /* @__PURE__ */ new Set();
  const shown = (row) => hidden.has(row.key) ? { ...row, visibility: "hidden" } : row;
  function wrap(method, hide) {
    const original = builder[method];
    builder[method] = (input) => {
      let marked = input;
      try {
        marked = hide(input);
      } catch (error) {
        report2(`rows of the chat that can be hidden (${error})`);
      }
      return original.call(builder, marked);
    };
  }
  wrap("replace", (input) => {
    rows = new Map(input.nodes.map((row) => [row.key, row]));
    hidden = recalledKeys(input.nodes);
    return { ...input, nodes: input.nodes.map(shown) };
  });
  wrap("apply", (input) => {
    const { upserts } = input;
    const hasMoved = (row, old = rows.get(row.key)) => old?.anchorSeq !== row.anchorSeq || !Object.is(turnOf(old), turnOf(row));
    const mayChange = upserts.some((row) => row.kind === MARKER || hidden.size > 0 && hasMoved(row));
    for (const row of upserts) rows.set(row.key, row);
    if (!mayChange) return hidden.size > 0 ? { ...input, upserts: upserts.map(shown) } : input;
    const before = hidden;
    const all = [...rows.values()];
    hidden = recalledKeys(all);
    const changed = /* @__PURE__ */ new Set([...upserts, ...all.filter(({ key }) => before.has(key) !== hidden.has(key))]);
    return { ...input, upserts: [...changed].map(shown) };
  });
  return builder;
}
var chatViews = (views) => views.entries().filter(({ target }) => target === "chat");
function hideRecalledRows(ctx, report2) {
  const { views } = ctx.uiConversation;
  const wrap = (view) => wrapMethod(view, "create", (create) => hidingRecalledRows(create.call(view), report2));
  ctx.effect(() => follow((onChange) => views.subscribe(onChange), () => chatViews(views), wrap));
}

// patch/js/channels.js
function kindOf(chunk) {
  switch (chunk.type) {
    case "text-delta":
      return "text";
    case "reasoning-delta":
      return "reasoning";
    case "tool-call-delta":
      return "tool-call";
    case "block-start":
      return chunk.blockType;
    case "block-end":
      return chunk.block?.type;
    default:
      return void 0;
  }
}
function channelRouter(openAll = false) {
  const channelsByIndex = /* @__PURE__ */ new Map();
  const usedIndexes = /* @__PURE__ */ new Set();
  let nextFreeIndex = 0;
  const moved = (chunk, { index }) => index === chunk.index ? chunk : { ...chunk, index };
  return (chunk) => {
    const from = chunk?.index;
    if (typeof from !== "number") return [chunk];
    const kind = kindOf(chunk);
    const isStart = chunk.type === "block-start";
    const channels = channelsByIndex.get(from) ?? [];
    const known3 = kind ? channels.find((channel2) => channel2.kind === kind) : channels[0];
    if (known3) return isStart && known3.isOpenedByUs ? [] : [moved(chunk, known3)];
    if (!kind) return [chunk];
    const index = usedIndexes.has(from) ? nextFreeIndex : from;
    const channel = { kind, index, isOpenedByUs: !isStart && (openAll || index !== from) };
    channelsByIndex.set(from, [...channels, channel]);
    usedIndexes.add(index);
    nextFreeIndex = Math.max(nextFreeIndex, index + 1);
    return channel.isOpenedByUs ? [{ type: "block-start", index, blockType: kind }, moved(chunk, channel)] : [moved(chunk, channel)];
  };
}

// plugin/heal/split.js
var isProse = (block) => block.type === "text" || block.type === "reasoning";
var isVisibleProse = (block) => isProse(block) && Boolean(block.text?.trim());
function assembleProse(chunks) {
  const blocks = /* @__PURE__ */ new Map();
  const ended = /* @__PURE__ */ new Set();
  for (const chunk of chunks) {
    const type = kindOf(chunk);
    if (!type || ended.has(chunk.index)) continue;
    const block = blocks.get(chunk.index) ?? { type, text: "" };
    block.text += chunk.text ?? "";
    blocks.set(chunk.index, chunk.block ?? block);
    if (chunk.block) ended.add(chunk.index);
  }
  return [...blocks.values()].filter(isProse);
}
function isFinishedWithoutCalls(chunks) {
  const reason = chunks.find((chunk) => chunk.type === "finish")?.reason;
  const isFinished = reason?.kind === "stop" && reason.message !== "runaway_loop_detected";
  return isFinished && !chunks.some((chunk) => kindOf(chunk) === "tool-call");
}
function splitReply(stored, readChunks) {
  const storedProse = stored.filter(isVisibleProse);
  if (storedProse.some((block) => block.type !== storedProse[0].type)) return void 0;
  const chunks = readChunks();
  if (!chunks.every((chunk) => chunk !== void 0)) return void 0;
  const loggedProse = assembleProse(chunks).filter(isVisibleProse);
  const addsUp = loggedProse.length === storedProse.length && loggedProse.every(({ type, text }, at) => type === storedProse[at].type && text === storedProse[at].text);
  if (!addsUp) return void 0;
  const routed = chunks.flatMap(channelRouter());
  const prose = assembleProse(routed);
  const hasAnswer = prose.some((block) => block.type === "text" && isVisibleProse(block));
  if (!hasAnswer && isFinishedWithoutCalls(chunks)) return void 0;
  if (routed.every((chunk, at) => chunk === chunks[at])) return stored;
  return Object.freeze([...prose, ...stored.filter((block) => !isProse(block))].map((block) => Object.freeze({ ...block })));
}

// plugin/recovered/chunks.js
var chunksOfStream = (stream) => stream.map(unpack);
function unpack({ type, index, texts, id, name, chunk }) {
  switch (type) {
    case "chunk":
      return chunk;
    case "text-chunks":
      return { type: "text-delta", index, text: texts.join("") };
    case "reasoning-chunks":
      return { type: "reasoning-delta", index, text: texts.join("") };
    case "tool-call-chunks":
      return { type: "tool-call-delta", index, id, name };
    default:
      return void 0;
  }
}

// plugin/recovered/reply.js
var isProseType = (type) => type === "text" || type === "reasoning";
var textOfType = (blocks, type) => blocks.filter((block) => block.type === type).map((block) => block.text).join("").trim();
var known = /* @__PURE__ */ new WeakMap();
function recoveryOf(reply) {
  if (!known.has(reply)) known.set(reply, recoverReply(reply.data.message.content, chunksOfStream(reply.data.stream)));
  return known.get(reply);
}
function recoverReply(stored, chunks) {
  const lostCalls = swallowedCalls(stored, chunks);
  const split = splitReply(stored, () => chunks) ?? stored;
  const answerDiffers = textOfType(split, "text") !== textOfType(stored, "text");
  const thoughtDiffers = textOfType(split, "reasoning") !== textOfType(stored, "reasoning");
  if (!answerDiffers && !thoughtDiffers) {
    if (lostCalls.length > 0) return { lostCalls };
    return finishedWithOnlyAThought(stored, chunks) ? { lostCalls, hasNoAnswer: true } : void 0;
  }
  const answerWasHidden = answerDiffers && textOfType(stored, "text") === "";
  return {
    prose: split.filter((block) => isProseType(block.type) && block.text?.trim()),
    recovered: answerWasHidden ? "answer" : "thought",
    lostCalls
  };
}
function finishedWithOnlyAThought(stored, chunks) {
  const isOnlyAThought = stored.every((block) => isProseType(block.type)) && textOfType(stored, "text") === "" && textOfType(stored, "reasoning") !== "";
  if (!isOnlyAThought || !chunks.every((chunk) => chunk !== void 0)) return false;
  return isFinishedWithoutCalls(chunks) && !chunks.some((chunk) => chunk.type === "text-delta" && chunk.text?.trim());
}
function swallowedCalls(stored, chunks) {
  const firstKindAt = /* @__PURE__ */ new Map();
  const dropped = /* @__PURE__ */ new Map();
  for (const chunk of chunks) {
    if (!chunk) return [];
    const kind = kindOf(chunk);
    if (!kind) continue;
    if (!firstKindAt.has(chunk.index)) firstKindAt.set(chunk.index, kind);
    if (kind !== "tool-call" || !isProseType(firstKindAt.get(chunk.index))) continue;
    const known3 = dropped.get(chunk.index);
    const { id, name } = chunk.block ?? chunk;
    dropped.set(chunk.index, { id: known3?.id || id, name: known3?.name || name });
  }
  const wasStored = (id) => stored.some((block) => block.type === "tool-call" && block.id === id);
  return [...dropped.values()].filter(({ id }) => !wasStored(id)).map(({ name }) => name ?? "");
}

// plugin/client/replies/correct.js
var replyDefinitions = (definitions) => definitions.entries().filter(({ kind }) => kind === "assistant-step");
function canCorrect(definition) {
  const property = Object.getOwnPropertyDescriptor(definition, "buildLocationData");
  return typeof property?.value === "function" && property.writable === true;
}
function correctReplies(definition, corrected, reportMissing2) {
  return wrapMethod(definition, "buildLocationData", (build, _self, context, ...rest) => {
    const built = build.call(definition, context, ...rest);
    if (!built?.value?.finalNode) return built;
    try {
      const { value } = built;
      const reply = context.matches.findLast(({ event }) => event.seq === value.finalNode.seq)?.event;
      const prose = reply?.type === "assistant/message" && recoveryOf(reply)?.prose;
      if (!prose) return built;
      const otherBlocks = value.blocks.filter((block) => !isProseType(block.kind));
      const blocks = [...prose.map(({ type, text }) => ({ kind: type, text })), ...otherBlocks];
      corrected.add(reply);
      return { ...built, value: { ...value, blocks, finalNode: { ...value.finalNode, blocks } } };
    } catch {
      reportMissing2("stored replies and their chunks in a known form");
      return built;
    }
  });
}

// plugin/client/store.js
function createStore(value) {
  const listeners = /* @__PURE__ */ new Set();
  return {
    get: () => value,
    /** @param {T} next */
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    /** @param {() => void} listener */
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    }
  };
}

// plugin/client/wrap-renderer.js
var import_react = require("react");
var PRIORITY = -7.31;
var renderersOf = (slots, key) => slots.entries(CHAT_ROWS).filter(({ options }) => options.key === key && (options.priority ?? 0) > PRIORITY);
function wrapRenderer(ctx, key, wrap, report2) {
  const { slots } = ctx;
  if (!slots.entries || !slots.subscribe) return;
  const copyName = (slot2) => `channel-guard.${key}/${slot2}`;
  const shadowed = () => renderersOf(slots, key);
  const onError = (error) => void report2?.(`a way to wrap "${key}" rows (${error})`);
  function registerCopy(entry, place, component) {
    try {
      const childSlots = Object.entries(entry.children ?? {});
      const children = entry.children && Object.fromEntries(childSlots.map(([slot2, spec]) => [copyName(slot2), spec]));
      const unregister = slots.register({ ...entry, ...entry.options, ...place, children }, component);
      const stops = childSlots.map(([slot2]) => keepCopyFilled(slot2));
      return () => [...stops, unregister].forEach((stop) => stop());
    } catch (error) {
      onError(error);
    }
  }
  function keepCopyFilled(slot2) {
    const copy = (child) => registerCopy(child, { name: copyName(slot2) }, drawingCopies(child, copyName));
    return follow((onChange) => slots.subscribe(slot2, onChange), () => slots.entries(slot2), copy);
  }
  let Wrapper;
  slots.inject(CHAT_ROWS, () => follow((onChange) => slots.subscribe(CHAT_ROWS, onChange), () => shadowed().slice(0, 1), (stock) => {
    Wrapper = withoutLoops(wrap(drawingCopies(stock, copyName)), shadowed);
    return registerCopy(stock, { name: CHAT_ROWS, priority: PRIORITY }, Wrapper);
  }));
  onCrash(ctx, (component, error) => component === Wrapper && onError(error));
}
function drawingCopies({ component, children }, copyName) {
  if (!children) return component;
  const redirected = (render) => render && ((slot2, ...rest) => {
    try {
      return render(copyName(slot2), ...rest);
    } catch {
      return render(slot2, ...rest);
    }
  });
  return function WithCopiedSlots(props) {
    const { renderSlot, renderSlotChain } = props;
    const renderers = (0, import_react.useMemo)(() => ({ renderSlot: redirected(renderSlot), renderSlotChain: redirected(renderSlotChain) }), [renderSlot, renderSlotChain]);
    return (0, import_react.createElement)(component, { ...props, ...renderers });
  };
}
function withoutLoops(Wrapper, shadowed) {
  const Visit = (0, import_react.createContext)({ rowKey: void 0, returns: 0 });
  return function WrappedRow(props) {
    const rowKey = props.node.key;
    const outer = (0, import_react.useContext)(Visit);
    const returns = outer.rowKey === rowKey ? outer.returns + 1 : 0;
    const visit = (0, import_react.useMemo)(() => ({ rowKey, returns }), [rowKey, returns]);
    const Next = returns === 0 ? Wrapper : shadowed()[returns]?.component;
    return (0, import_react.createElement)(Visit.Provider, { value: visit }, Next && (0, import_react.createElement)(Next, props));
  };
}

// plugin/client/features.js
var service = (name, methods, features) => methods.map((method) => ({
  name: `${name}.${method}`,
  features,
  isMet: (ctx) => ctx.get(name)?.[method]
}));
var slot = (name, features) => ({ name: `the slot ${name}`, features, isMet: (ctx) => ctx.get("slots")?.spec(name) });
var renderer = (key, features) => ({ name: `a renderer for "${key}" rows`, features, isMet: (ctx) => renderersOf(ctx.get("slots"), key).length > 0 });
var components = (names, features) => names.map((name) => ({ name: `the component ${name}`, features, isMet: () => primitives[name] }));
var RECALL = ["recall", "recall-marker"];
var EVERYTHING = [...RECALL, "status", "recovered", "notes"];
var CONTROLS = ["Button", "StateDot", "writeClipboard"];
var hasControls = CONTROLS.every((name) => primitives[name]);
var chatDefinitions = (ctx) => ctx.get("uiConversation")?.events;
var NEEDS = [
  ...service("connection", ["rpc"], [...RECALL, "status"]),
  ...service("locale", ["register", "bind"], EVERYTHING),
  ...service("slots", ["register", "inject"], EVERYTHING),
  slot(CHAT_ROWS, EVERYTHING),
  { name: "uiConversation.events", features: EVERYTHING, isMet: (ctx) => chatDefinitions(ctx)?.register },
  {
    name: "a definition of assistant-step that can be wrapped",
    features: ["recovered"],
    isMet: (ctx) => chatDefinitions(ctx).subscribe && canCorrect(replyDefinitions(chatDefinitions(ctx))[0])
  },
  slot(TURN_FOOTER, ["notes"]),
  ...components(["MarkdownText"], ["notes"]),
  { name: "remote.$on", features: ["status"], isMet: (ctx) => ctx.get("remote").$on },
  ...service("connection", ["generation"], ["status"]),
  // A profile need not have the Plugins page.
  ...[PLUGIN_BADGE, PLUGIN_SETTINGS].map((name) => ({
    ...slot(name, ["plugins-page"]),
    isMet: (ctx) => !ctx.get("pluginNavigation") || ctx.get("slots").spec(name)
  })),
  ...components(["Tag"], ["plugins-page"]),
  slot(COMMAND_VIEW, ["status"]),
  slot(COMPOSER_DOCK, ["status"]),
  ...components(CONTROLS, ["status", "notes"]),
  ...service("slots", ["entries", "subscribe"], ["recall"]),
  renderer("user", ["recall"]),
  renderer("steering", ["recall-steering"]),
  slot(OVERLAY, ["recall"]),
  ...components(["Button", "Modal", "Tooltip", "Checkbox", "StateDot"], ["recall"]),
  { name: "a view of the chat that can be wrapped", features: RECALL, isMet: (ctx) => chatViews(ctx.get("uiConversation").views)[0].create },
  ...service("uiSession", ["provide"], ["recall-marker"]),
  slot(COMPOSER_DOCK, ["recall-panels"]),
  ...service("sidebarRight", ["tabsIn", "closeIn"], ["recall-panels"]),
  ...service("sessions", ["binding"], ["recall-earlier-turns"]),
  ...service("sessions", ["list"], ["recall-open-copy"]),
  ...service("uiWorkspace", ["openSession"], ["recall-open-copy"]),
  { name: "commandUi.directory", features: ["recall-command-check"], isMet: (ctx) => ctx.get("commandUi")?.directory?.resolve },
  ...service("fileUpload", ["upload"], ["recall-edit"]),
  ...service("uiConversation", ["imageUrl"], ["recall-edit"]),
  ...components(["FileTypeIcon", "fileSizeText", "ReferenceChip"], ["recall-edit"])
];
function isMet(ctx, need) {
  try {
    return Boolean(need.isMet(ctx));
  } catch {
    return false;
  }
}
var isSupported = (ctx, feature) => NEEDS.every((need) => !need.features.includes(feature) || isMet(ctx, need));
var foundInUse = createStore(
  /** @type {{feature: string, need: string}[]} */
  []
);
function reportMissing(feature, need) {
  const found = foundInUse.get();
  if (!found.some((it) => it.feature === feature && it.need === need)) foundInUse.set([...found, { feature, need }]);
}
var LONGEST_NAME = 120;
function missingFeatures(ctx) {
  const fromTable = NEEDS.filter((need) => !isMet(ctx, need)).flatMap(({ name, features }) => features.map((feature) => ({ feature, need: name })));
  return [...fromTable, ...foundInUse.get()].map(({ feature, need }) => ({ feature, need: need.slice(0, LONGEST_NAME) }));
}
async function tellHost(ctx, missing) {
  for (const { feature, need } of missing) console.warn(`[channel-guard] The feature "${feature}" is off, because this DSH lacks ${need}.`);
  const byRow = Object.groupBy(missing, ({ feature }) => feature.startsWith("recall") ? "recall" : "guard");
  const connection = ctx.get("connection");
  await Promise.allSettled(Object.entries(byRow).map(([row, ofRow]) => call({ connection }, `missing-${row}`, { missing: ofRow })));
}
var QUIET_MS = 1e3;
function reportMissingFeatures(root) {
  let reported;
  async function report2() {
    await Promise.allSettled([root.get("loader")?.await?.()]);
    const missing = missingFeatures(root);
    if (JSON.stringify(missing) === reported) return;
    reported = JSON.stringify(missing);
    await tellHost(root, missing);
  }
  let timer;
  function reportSoon() {
    clearTimeout(timer);
    timer = setTimeout(report2, QUIET_MS);
  }
  root.on("internal/service", reportSoon);
  root.on("slots/changed", reportSoon);
  root.on("connection/reset", () => {
    reported = void 0;
    reportSoon();
  });
  root.effect(() => {
    reportSoon();
    const unsubscribe = foundInUse.subscribe(reportSoon);
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  });
}

// plugin/client/guard/command.js
var import_react5 = require("react");

// plugin/client/guard/card.js
var import_dsh_client_ui_primitives3 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react4 = require("react");

// plugin/wording/problems.js
var SUBSCRIPTIONS = "@goodandready/dsh-subscriptions";
function describeProblem(state, problem, t) {
  const { subscriptions, dsh } = state.versions;
  const title = t(keyFor("problem", problem.code) ?? "problem.other", {
    subscriptions: subscriptions ? `Subscriptions ${subscriptions}` : "Subscriptions",
    dsh: dsh ? `DSH ${dsh}` : t("thisDsh")
  });
  return { title, ...advise(state, problem, t) };
}
function advise(state, { code, cause }, t) {
  const stepForCause = keyFor(code, cause);
  const kimiEffect = kimiCallsStop(state) ? [t("effect.kimiCallsStop")] : [];
  switch (code) {
    case "watcher-failed": {
      const effect = kimiEffect[0] ?? t(state.patchLoaded ? "effect.upgradesUnpatched" : "effect.notChecked");
      return { sentences: [effect, t(stepForCause ?? "step.report")], asksToTryAgain: true, asksForReport: true };
    }
    case "unsupported":
      return adviseOtherVersion(state, kimiEffect[0] ?? t(cause === "after-restart" ? "effect.afterRestart" : "effect.thoughtsReplayed"), t);
    case "kimi-left-out":
      return adviseOtherVersion(state, kimiEffect[0] ?? t(cause === "after-restart" ? "effect.afterRestart" : "effect.kimiCallsAtRisk"), t);
    case "patch-failed":
      return { sentences: [...kimiEffect, t(stepForCause ?? "step.tryAgain")], asksToTryAgain: true, asksForReport: true };
    case "restart":
      return { sentences: [...stepForCause ? [t(stepForCause)] : [], ...kimiEffect] };
    case "left-out":
      return adviseOnLeftOut(state, kimiEffect, t);
    case "rival":
      return { sentences: [t("step.removeRival")] };
    case "building":
      return { sentences: [t("step.wait"), ...kimiCallsStop(state) ? [t("effect.kimiCallsWait")] : []] };
    case "missing-features": {
      const names = new Set(state.missingFeatures.map(({ feature }) => featureName(feature, t)));
      return { sentences: [t("effect.features", { names: [...names].join(t("listSeparator")) }), t("step.update")], asksForReport: true };
    }
    default:
      return { sentences: [t("step.report")], asksForReport: true };
  }
}
var kimiCallsStop = ({ kimiCallsWork, protection }) => !kimiCallsWork && !["off", "no-subscriptions", "subscriptions-off"].includes(protection);
function featureName(feature, t) {
  const key = keyFor("feature", feature);
  return key ? t(key) : feature;
}
function adviseOnLeftOut(state, kimiEffect, t) {
  const affected = state.families.filter((it) => it.state === "partial" || it.state === "unprotected");
  const names = affected.map(({ family }) => t(`family.${family}`)).join(t("listSeparator"));
  const effects = [...names ? [t("effect.families", { names })] : [], ...kimiEffect];
  const leftOut = state.fixes.filter(({ reason }) => reason);
  const mayPassLater = leftOut.some(({ reason }) => reason === "timed-out") && leftOut.every(({ reason }) => reason === "timed-out" || reason === "needs-other-fix");
  return { sentences: [...effects, ...nodeStep(state, t), t(mayPassLater ? "step.retriesItself" : "step.update")], asksForReport: !mayPassLater };
}
function adviseOtherVersion(state, effect, t) {
  const { goBack, versions: { lastPatched } } = state;
  const first = [effect, ...nodeStep(state, t)];
  if (!goBack) return { sentences: [...first, t("step.update")], asksForReport: true };
  return {
    sentences: [...first, t("step.goBack", { version: lastPatched })],
    wayBack: { command: goBack, inDesktop: t("step.goBackInDesktop", { spec: `${SUBSCRIPTIONS}@${lastPatched}` }) },
    asksForReport: true
  };
}
var nodeStep = ({ fixes }, t) => fixes.some(({ sandboxOnly }) => sandboxOnly) ? [t("step.installNode")] : [];

// plugin/wording/state.js
var COUNTS = (
  /** @type {const} */
  ["answersRecovered", "callsLost", "repliesParted", "callsStopped"]
);
function wordState(state, t) {
  const { families } = state;
  const shared2 = families[0]?.reasons.filter((reason) => families.every(({ reasons }) => reasons.includes(reason))) ?? [];
  return {
    headline: t(`protection.${state.protection}`),
    versions: versionsOf(state, t),
    summary: t(summaryOf(state)),
    problems: state.problems.map((problem) => describeProblem(state, problem, t)),
    families: families.map(({ family, state: state2, reasons }) => ({
      name: t(`family.${family}`),
      state: state2,
      label: t(state2 === "not-needed" ? "noFixNeeded" : `protection.${state2}`),
      why: explain(reasons.filter((reason) => !shared2.includes(reason)), t)
    })),
    whyForAll: explain(shared2, t)
  };
}
var wordActivity = (activity, t) => COUNTS.filter((name) => activity[name] > 0).map((name) => ({ name: t(`session.${name}`), count: activity[name] }));
function explain(reasons, t) {
  const sentences = new Set(reasons.map((reason) => t(keyFor("reason", reason) ?? "reason.other")));
  return [...sentences].join(t("sentenceSeparator"));
}
function summaryOf({ watcher, protection, patchLoaded }) {
  const watcherNews = keyFor("watcher", watcher.state);
  if (watcherNews) return watcherNews;
  return protection === "unknown" && patchLoaded ? "unknownButPatched" : `summary.${protection}`;
}
function versionsOf({ versions: { guard, subscriptions: installed, running = installed } }, t) {
  const guardVersion = `Channel Guard ${guard}`;
  if (!running) return [guardVersion];
  return [installed && installed !== running ? t("versionRunning", { running, installed }) : `Subscriptions ${running}`, guardVersion];
}

// plugin/client/guard/controls.js
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react3 = require("react");

// plugin/client/copy-button.js
var import_dsh_client_ui_primitives = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react2 = require("react");
var COPIED_FOR_MS = 2e3;
function CopyButton({ label, text, hint, t }) {
  const [result, setResult] = (0, import_react2.useState)(
    /** @type {'copied' | 'refused' | null} */
    null
  );
  (0, import_react2.useEffect)(() => {
    if (result !== "copied") return void 0;
    const timer = setTimeout(() => setResult(null), COPIED_FOR_MS);
    return () => clearTimeout(timer);
  }, [result]);
  const copy = async () => setResult(await (0, import_dsh_client_ui_primitives.writeClipboard)(text) ? "copied" : "refused");
  return (0, import_react2.createElement)(
    import_react2.Fragment,
    null,
    (0, import_react2.createElement)(import_dsh_client_ui_primitives.Button, { variant: "outline", size: "sm", title: hint, onClick: copy, "aria-live": "polite" }, result === "copied" ? t("copied") : label),
    result === "refused" && (0, import_react2.createElement)("div", { className: "dcg-by-hand" }, (0, import_react2.createElement)("p", null, t("copyByHand")), (0, import_react2.createElement)("code", { className: "dcg-code" }, text))
  );
}

// plugin/client/guard/controls.js
function Advice({ words: { sentences, wayBack }, t }) {
  return (0, import_react3.createElement)(
    "div",
    { className: "dcg-advice" },
    (0, import_react3.createElement)("p", null, sentences.join(t("sentenceSeparator"))),
    wayBack && (0, import_react3.createElement)("code", { className: "dcg-code" }, wayBack.command),
    wayBack && (0, import_react3.createElement)("p", { className: "dcg-in-desktop" }, wayBack.inDesktop)
  );
}
function Buttons({ state, problems, isCard, status, t }) {
  const { pending, failure, run } = useAction(status, state);
  const canTryAgain = problems.some((words) => words.asksToTryAgain);
  const canTurnOn = state.action === "turn-on" && !canTryAgain;
  const wayBack = problems.find((words) => words.wayBack)?.wayBack;
  const actionButton = (label, endpoint) => (0, import_react3.createElement)(import_dsh_client_ui_primitives2.Button, {
    variant: endpoint === "apply" ? "primary" : "outline",
    size: "sm",
    // `disabled` would drop the keyboard's focus.
    "aria-disabled": pending,
    onClick({ detail: clickCount }) {
      if (clickCount <= 1 && !pending) run(endpoint);
    }
  }, t(pending ? "working" : label));
  return (0, import_react3.createElement)(
    import_react3.Fragment,
    null,
    failure && (0, import_react3.createElement)("p", { className: "dcg-problem", role: "alert" }, t("actionFailed")),
    (0, import_react3.createElement)(
      "div",
      { className: "dcg-buttons" },
      canTryAgain && actionButton("tryAgain", "apply"),
      isCard && (state.action === "turn-off" ? actionButton("turnOff", "restore") : canTurnOn && actionButton("turnOn", "apply")),
      wayBack && (0, import_react3.createElement)(CopyButton, { label: t("copyCommand"), text: wayBack.command, t }),
      (isCard || problems.some((words) => words.asksForReport)) && (0, import_react3.createElement)(CopyButton, { label: t("copyReport"), hint: t("reportHint"), text: report(state, failure), t })
    )
  );
}
function report(state, failure) {
  return `Channel Guard report
\`\`\`json
${JSON.stringify({ ...state, failure, browser: navigator.userAgent }, null, 2)}
\`\`\`
`;
}
var outlineOf = ({ protection, problems }) => String([protection, ...problems.map(({ code }) => code)]);
function useAction(status, state) {
  const [{ pending, failure, failedIn }, setProgress] = (0, import_react3.useState)(
    /** @type {{pending?: boolean, failure?: string, failedIn?: string}} */
    {}
  );
  if (failure && failedIn !== outlineOf(state)) setProgress({});
  async function run(endpoint) {
    setProgress({ pending: true });
    try {
      await status.act(endpoint);
      setProgress({});
    } catch (error) {
      setProgress({ failure: String(error), failedIn: outlineOf(state) });
    }
  }
  return { pending, failure, run };
}

// plugin/client/guard/card.js
var DOTS = {
  protected: "done",
  "not-needed": "done",
  partial: "warning",
  unprotected: "warning",
  unknown: "warning",
  unreachable: "warning",
  off: "idle",
  "switched-off": "idle",
  "no-subscriptions": "idle",
  "subscriptions-off": "idle",
  checking: "ongoing",
  waiting: "ongoing"
};
function Card({ status, session, t }) {
  const state = (0, import_react4.useSyncExternalStore)(status.subscribe, status.get);
  const content = typeof state === "string" ? (0, import_react4.createElement)(Headline, { dot: DOTS[state], headline: t(`protection.${state}`), summary: t(`summary.${state}`) }) : (0, import_react4.createElement)(State, { state, status, session, t });
  return (0, import_react4.createElement)("section", { className: "dcg-card", "aria-label": "Channel Guard" }, content);
}
function State({ state, status, session, t }) {
  const activity = useActivity(status, session?.id, session?.revision);
  const words = wordState(state, t);
  return (0, import_react4.createElement)(
    import_react4.Fragment,
    null,
    (0, import_react4.createElement)(Headline, { dot: DOTS[state.protection], ...words }),
    words.problems.map((problem) => (0, import_react4.createElement)(
      "div",
      { key: problem.title, className: "dcg-trouble" },
      (0, import_react4.createElement)("p", { className: "dcg-title" }, problem.title),
      (0, import_react4.createElement)(Advice, { words: problem, t })
    )),
    words.families.length > 0 && (0, import_react4.createElement)(Families, { ...words, t }),
    activity && (0, import_react4.createElement)(Activity, { activity, t }),
    (0, import_react4.createElement)(Buttons, { state: { ...state, session: activity }, problems: words.problems, isCard: true, status, t })
  );
}
function useActivity(status, sessionId, revision) {
  const [activity, setActivity] = (0, import_react4.useState)(
    /** @type {SessionActivity | undefined} */
    void 0
  );
  (0, import_react4.useEffect)(() => {
    if (sessionId) status.activityIn(sessionId).then(setActivity, () => setActivity(void 0));
  }, [status, sessionId, revision]);
  return activity;
}
function Headline({ dot, headline, summary, versions = [] }) {
  return (0, import_react4.createElement)(
    "div",
    { className: "dcg-headline" },
    (0, import_react4.createElement)("strong", { "aria-live": "polite" }, (0, import_react4.createElement)(import_dsh_client_ui_primitives3.StateDot, { state: dot, size: 14 }), headline),
    (0, import_react4.createElement)("span", { className: "dcg-versions" }, versions.map((version) => (0, import_react4.createElement)("span", { key: version }, version))),
    (0, import_react4.createElement)("p", null, summary)
  );
}
function Families({ families, whyForAll, t }) {
  return (0, import_react4.createElement)(
    "ul",
    { className: "dcg-list", "aria-label": t("providers") },
    families.map(({ name, state, label, why }) => (0, import_react4.createElement)(
      "li",
      { key: name },
      (0, import_react4.createElement)("span", null, name),
      (0, import_react4.createElement)("span", { className: "dcg-value" }, label, (0, import_react4.createElement)(import_dsh_client_ui_primitives3.StateDot, { state: DOTS[state] })),
      why && (0, import_react4.createElement)("p", null, why)
    )),
    whyForAll && (0, import_react4.createElement)("li", null, (0, import_react4.createElement)("p", null, whyForAll))
  );
}
function Activity({ activity, t }) {
  const counts = wordActivity(activity, t);
  return (0, import_react4.createElement)(
    "ul",
    { className: "dcg-list", "aria-label": t("session") },
    (0, import_react4.createElement)("li", null, (0, import_react4.createElement)("p", null, t("session"))),
    counts.length === 0 && (0, import_react4.createElement)("li", null, t("session.nothing")),
    counts.map(({ name, count }) => (0, import_react4.createElement)("li", { key: name }, (0, import_react4.createElement)("span", null, name), (0, import_react4.createElement)("span", { className: "dcg-value" }, count)))
  );
}

// plugin/client/guard/command.js
var COMMAND = "channel-guard";
var KNOWN_WORDS = /^\s*(|status|apply|restore|on|off)\s*$/i;
var JUST_RUN_MS = 1e4;
function addCommand(ctx, status) {
  fillSlot(ctx, { name: COMMAND_VIEW, key: COMMAND }, Line);
  const Row = (row) => (0, import_react5.createElement)(CardRow, { row, status });
  ctx.inject(["uiConversation"], (chat) => defineRow(chat, CARD_ROW, Row));
  runAtOnce(ctx);
}
function Line({ node: { args, outcome }, t }) {
  const failure = KNOWN_WORDS.test(args ?? "") ? (0, import_react5.createElement)("details", null, (0, import_react5.createElement)("summary", null, t("commandFailed")), outcome?.text) : (0, import_react5.createElement)("p", null, t("usage"));
  return (0, import_react5.createElement)(
    "div",
    { className: "dcg-command" },
    (0, import_react5.createElement)("div", { className: "dcg-marker" }, (0, import_react5.createElement)("span", null, `/${COMMAND}${args ?? ""}`)),
    outcome?.kind === "error" && failure
  );
}
var CARD_ROW = {
  kind: "channel-guard-command",
  on: "command/run",
  id: ({ data }) => data.name === COMMAND && data.commandId,
  // Just under DSH's row for the command.
  view: ({ seq, time }) => ({ anchorSeq: seq + 0.1, data: { time } })
};
function CardRow({ row, status }) {
  const order = row.useChat((chat) => chat.order);
  const isLast = !order.slice(order.indexOf(row.node.key) + 1).some((key) => key.includes(CARD_ROW.kind));
  const [staysOpen, setStaysOpen] = (0, import_react5.useState)(false);
  if (isLast && !staysOpen) setStaysOpen(true);
  if (staysOpen) return (0, import_react5.createElement)(OpenCard, { row, rowCount: order.length, status });
  return (0, import_react5.createElement)("div", { className: "dcg-command" }, (0, import_react5.createElement)("button", { type: "button", className: "dcg-show-state", onClick: () => setStaysOpen(true) }, row.t("showState")));
}
function OpenCard({ row: { node, sessionId, useSession, t }, rowCount, status }) {
  const isTurnRunning = useSession((session) => session.running);
  const element = (0, import_react5.useRef)(
    /** @type {HTMLDivElement | null} */
    null
  );
  (0, import_react5.useEffect)(() => {
    const wasJustRun = () => Math.abs(Date.now() - node.data.time) < JUST_RUN_MS;
    const observer = new ResizeObserver(([{ target }]) => wasJustRun() && target.scrollIntoView({ block: "nearest" }));
    observer.observe(
      /** @type {Element} */
      element.current
    );
    return () => observer.disconnect();
  }, [node.data.time]);
  return (0, import_react5.createElement)("div", { ref: element, className: "dcg-card-row" }, (0, import_react5.createElement)(Card, { status, session: { id: sessionId, revision: isTurnRunning || rowCount }, t }));
}
function runAtOnce(ctx) {
  ctx.inject(["commandUi", "sessions", "remote", "remote.commands"], (scope) => {
    const { commandUi } = scope;
    if (!commandUi.decorate || !commandUi.runDetached) return;
    const run = (session) => commandUi.runDetached({ name: COMMAND }, session, `/${COMMAND}`);
    scope.effect(() => commandUi.decorate({ name: COMMAND, available: () => true, ui: { kind: "action", run } }));
  });
}

// plugin/client/guard/notice.js
var import_react8 = require("react");
var import_react_dom = require("react-dom");

// plugin/client/dock.js
var import_react6 = require("react");
function fillDock(ctx, entry, Entry) {
  fillSlot(ctx, { name: COMPOSER_DOCK, ...entry }, (0, import_react6.memo)(Entry, (before, after) => before.sessionId === after.sessionId && before.t === after.t));
}

// plugin/client/icon.js
var primitives2 = __toESM(require("@deepseek-ai/dsh-client-ui-primitives"), 1);
var import_react7 = require("react");
var RecallIcon = (props) => (0, import_react7.createElement)(
  "svg",
  { ...props, viewBox: "0 0 16 16", "aria-hidden": true, fill: "none", stroke: "currentColor" },
  (0, import_react7.createElement)("path", { d: "M5.2 2.3L1.9 5.6l3.3 3.3M2.2 5.6h7.9a4 4 0 0 1 0 8H6" })
);
var icon = (name) => (0, import_react7.createElement)(name === "Recall" ? RecallIcon : primitives2[`Icon${name}OutlineRegular`] ?? "span", { className: "dcg-icon" });

// plugin/client/guard/dismissals.js
var STORAGE_KEY = "dsh-channel-guard.dismissed";
function identify(state, { code, cause }) {
  const { versions, missingFeatures: missingFeatures2, families } = state;
  if (code === "missing-features") return missingFeatures2.map(({ feature }) => JSON.stringify([code, versions.guard, versions.dsh, feature]));
  const affected = code === "left-out" ? families.filter(({ reasons }) => reasons.length > 0).map(({ family }) => family) : [];
  const line = JSON.stringify([code, versions.guard, versions.subscriptions, cause, affected]);
  return state.protection !== "checking" && kimiCallsStop(state) ? [line, `${line} stops Kimi`] : [line];
}
var identifyAll = (state) => state.problems.flatMap((problem) => identify(state, problem));
var isAboutFeatures = (line) => line.startsWith('["missing-features"');
function createDismissals(getStorage) {
  const dismissed = createStore(read());
  function read() {
    try {
      return getStorage().getItem(STORAGE_KEY)?.split("\n").filter(Boolean) ?? [];
    } catch {
      return [];
    }
  }
  function write(lines) {
    dismissed.set(lines);
    try {
      getStorage().setItem(STORAGE_KEY, lines.join("\n"));
    } catch {
    }
  }
  return {
    subscribe: dismissed.subscribe,
    /** For when another tab has written. */
    readAgain: () => dismissed.set(read()),
    /**
     * The gravest problem that has not been dismissed.
     * @param {GuardState} state
     */
    firstToShow: (state) => state.problems.find((problem) => identify(state, problem).some((line) => !dismissed.get().includes(line))),
    /**
     * Dismisses every problem of the state, so that the next does not take the place of the first.
     * @param {GuardState} state
     */
    dismiss: (state) => write([.../* @__PURE__ */ new Set([...dismissed.get(), ...identifyAll(state)])]),
    /**
     * Forgets the problems that have ended, so that one that comes back is shown again.
     * @param {GuardState} state
     */
    forgetEnded(state) {
      const hasLooked = state.watcher.state === "running" && state.protection !== "checking";
      if (!hasLooked) return;
      const present = identifyAll(state);
      const kept = dismissed.get().filter((line) => present.includes(line) || isAboutFeatures(line));
      if (kept.length !== dismissed.get().length) write(kept);
    }
  };
}

// plugin/client/guard/notice.js
var ID = "channel-guard.notice";
var ABOVE_OTHER_DOCKS = -10;
function addNotice(ctx, status) {
  const dismissals = createDismissals(() => localStorage);
  ctx.effect(() => status.subscribe(() => {
    const state = status.get();
    if (typeof state !== "string") dismissals.forgetEnded(state);
  }));
  onWindowEvent(ctx, "storage", ({ key }) => key === STORAGE_KEY && dismissals.readAgain());
  const docksInPage = createStore(0);
  function useNotice(t) {
    const state = (0, import_react8.useSyncExternalStore)(status.subscribe, status.get);
    const problem = (0, import_react8.useSyncExternalStore)(dismissals.subscribe, () => typeof state !== "string" && dismissals.firstToShow(state));
    if (typeof state === "string" || !problem) return null;
    return (0, import_react8.createElement)(Notice, { key: problem.code, state, problem, status, onDismiss: () => dismissals.dismiss(state), t });
  }
  fillDock(ctx, { id: ID, order: ABOVE_OTHER_DOCKS }, function InDock({ t }) {
    (0, import_react8.useLayoutEffect)(() => {
      docksInPage.set(docksInPage.get() + 1);
      return () => docksInPage.set(docksInPage.get() - 1);
    }, []);
    return useNotice(t);
  });
  fillSlot(ctx, { name: OVERLAY, id: ID }, function WithoutDock({ t }) {
    const hasDock = (0, import_react8.useSyncExternalStore)(docksInPage.subscribe, docksInPage.get) > 0;
    const notice = useNotice(t);
    return notice && !hasDock ? (0, import_react8.createElement)(UnderComposer, null, notice) : null;
  });
}
function watchPage(onChange) {
  const observer = new MutationObserver(onChange);
  observer.observe(document.body, { childList: true, subtree: true });
  return () => observer.disconnect();
}
function UnderComposer({ children }) {
  const seat = (0, import_react8.useSyncExternalStore)(watchPage, () => document.querySelector("[data-composer-seat]"));
  return seat && (0, import_react_dom.createPortal)(children, seat);
}
function Notice({ state, problem, status, onDismiss, t }) {
  const words = describeProblem(state, problem, t);
  const isOnlyNews = problem.code === "building";
  return (0, import_react8.createElement)(
    "div",
    { className: "dcg-notice", role: isOnlyNews ? "status" : "alert" },
    (0, import_react8.createElement)(
      "div",
      { className: "dcg-notice-head" },
      icon(isOnlyNews ? "Clock" : "Warning"),
      (0, import_react8.createElement)("p", { className: "dcg-title" }, words.title),
      (0, import_react8.createElement)("button", { type: "button", className: "dcg-button", "aria-label": t("dismiss"), onClick: onDismiss }, icon("Close"))
    ),
    (0, import_react8.createElement)(Advice, { words, t }),
    (0, import_react8.createElement)(Buttons, { state, problems: [words], status, t })
  );
}

// plugin/client/guard/plugins-page.js
var import_dsh_client_ui_primitives4 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react9 = require("react");
var PACKAGE = "dsh-channel-guard";
var TONES = (
  /** @type {const} */
  { done: "success", warning: "warning", idle: "neutral", ongoing: "neutral" }
);
function addToPluginsPage(ctx, status) {
  function Badge({ subject, t }) {
    const state = (0, import_react9.useSyncExternalStore)(status.subscribe, status.get);
    if (subject.pkg?.name !== PACKAGE) return null;
    const headline = typeof state === "string" ? state : state.protection;
    const hasProblem = typeof state !== "string" && state.problems.length > 0;
    if (hasProblem && DOTS[headline] === "done") return (0, import_react9.createElement)(import_dsh_client_ui_primitives4.Tag, { tone: "warning" }, t("needsAttention"));
    return (0, import_react9.createElement)(import_dsh_client_ui_primitives4.Tag, { tone: TONES[DOTS[headline]] }, t(`protection.${headline}`));
  }
  function Settings({ t }) {
    (0, import_react9.useEffect)(() => void status.refresh({ fresh: true }), []);
    return (0, import_react9.createElement)(Card, { status, t });
  }
  fillSlot(ctx, { name: PLUGIN_BADGE, id: PACKAGE }, Badge);
  fillSlot(ctx, { name: PLUGIN_SETTINGS, key: PACKAGE }, Settings);
  fillSlot(ctx, { name: PLUGIN_ENABLED, key: PACKAGE }, OpenOurPage);
}
function OpenOurPage({ onOpenDetails }) {
  (0, import_react9.useEffect)(() => onOpenDetails(), [onOpenDetails]);
  return null;
}

// plugin/client/row-state.js
var RETRY_MS = 2e3;
function followRow(ctx, ask) {
  const store = createStore(
    /** @type {State | NoState} */
    "waiting"
  );
  let lastAsked = 0;
  let lastAnswered = 0;
  let isDisposed = false;
  ctx.effect(() => () => isDisposed = true);
  async function refresh(payload = {}) {
    const turn = ++lastAsked;
    const answer = await ask(payload).catch((error) => (
      /** @type {NoState} */
      whyCallFailed(error) === "absent" ? "switched-off" : "unreachable"
    ));
    if (isDisposed || turn < lastAnswered) return;
    lastAnswered = turn;
    store.set(answer);
    if (answer === "unreachable") setTimeout(() => turn === lastAsked && refresh(), RETRY_MS);
  }
  ctx.inject(["remote"], (scope) => {
    scope.effect(() => scope.remote.$on("commands/change", () => refresh()));
    scope.effect(() => scope.connection.generation.subscribe(() => refresh()));
  });
  refresh();
  return { get: store.get, subscribe: store.subscribe, refresh };
}

// plugin/client/guard/status.js
function followStatus(ctx) {
  const row = followRow(ctx, async (payload) => {
    const state = await call(ctx, "status", payload);
    return state?.protection ? state : "unreachable";
  });
  return {
    ...row,
    /** @type {(endpoint: 'apply' | 'restore') => Promise<unknown>} Turns the guard on or off. The state is current once it settles. */
    act: (endpoint) => call(ctx, endpoint, {}).finally(() => row.refresh()),
    /** @param {string} sessionId */
    activityIn: async (sessionId) => (await call(ctx, "status", { sessionId })).session
  };
}

// plugin/client/guard/index.js
function addGuard(ctx) {
  if (!hasControls) return;
  const status = followStatus(ctx);
  addToPluginsPage(ctx, status);
  addNotice(ctx, status);
  addCommand(ctx, status);
}

// plugin/client/guard/style.css
var style_default2 = ".dcg-card, .dcg-notice { display: grid; grid-template-columns: minmax(0, 1fr); box-sizing: border-box; border-radius: 12px; }\n:is(.dcg-card, .dcg-notice, .dcg-command) p { margin: 0; }\n.dcg-title { color: var(--dsw-alias-label-primary); font-weight: 500; }\n\n/* The card */\n\n.dcg-card { gap: 12px; padding: 14px 16px; border: 1px solid var(--dsw-alias-border-l2); }\n.dcg-headline { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 4px 16px; }\n.dcg-headline strong { display: flex; align-items: center; gap: 8px; color: var(--dsw-alias-label-primary); font-size: 1.2em; font-weight: 500; }\n.dcg-headline p { flex-basis: 100%; }\n.dcg-versions { display: flex; flex-wrap: wrap; gap: 0 12px; color: var(--dsw-alias-label-tertiary); }\n.dcg-trouble { display: grid; gap: 2px; padding: 10px 12px; border-radius: 8px; background: var(--dsw-specific-tip); }\n\n.dcg-list { display: grid; gap: 6px; margin: 0; padding: 12px 0 0; border-top: 1px solid var(--dsw-alias-border-l1); list-style: none; }\n.dcg-list li { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 0 12px; align-items: start; color: var(--dsw-alias-label-primary); }\n.dcg-list p { grid-column: 1 / -1; color: var(--dsw-alias-label-tertiary); }\n.dcg-value { display: flex; align-items: center; gap: 6px; color: var(--dsw-alias-label-secondary); white-space: nowrap; }\n\n/* The command in the chat. The composer lies over the bottom of the chat. */\n\n.dcg-card-row { margin-bottom: 10px; scroll-margin: 16px 0 calc(var(--dsh-composer-height, 152px) + 16px); }\n.dcg-command summary { cursor: pointer; }\n.dcg-show-state { display: block; margin: 0 auto; padding: 0; border: none; background: none; color: inherit; font: inherit; cursor: pointer; }\n.dcg-show-state:hover { text-decoration: underline; }\n\n/* The notice. It is as wide as the composer, and its advice scrolls rather than push the chat off a small screen. */\n\n.dcg-notice {\n  flex: none;\n  gap: 2px;\n  width: calc(100% - 2 * var(--dsh-composer-side-clearance, 16px));\n  max-width: var(--dsh-composer-card-max-width, 780px);\n  margin: 0 auto;\n  padding: 10px 6px 10px 12px;\n  border: 1px solid var(--dsw-alias-border-l1);\n  background: var(--dsw-specific-tip);\n}\n.dcg-notice-head { display: flex; gap: 8px; }\n.dcg-notice-head > .dcg-icon { margin-top: calc((1lh - 16px) / 2); }\n[role=alert] > .dcg-notice-head > .dcg-icon { color: var(--dsw-alias-state-warn-label); }\n.dcg-notice-head > .dcg-button { margin: -4px 0 -4px auto; }\n.dcg-notice .dcg-advice { max-height: 28vh; padding-right: 6px; overflow-y: auto; }\n.dcg-notice .dcg-buttons { margin-top: 6px; }\n@media (min-width: 600px) {\n  .dcg-notice > :not(.dcg-notice-head) { padding-left: 24px; }\n}\n@media (max-width: 480px) {\n  /* A screen this narrow is a phone's. The card still has the step for Desktop. */\n  .dcg-notice .dcg-in-desktop { display: none; }\n  /* A card at the end of the chat says all that the notice does, and needs the room. */\n  [data-conversation-scroll]:has([data-chat-flow-key]:last-child .dcg-card) .dcg-notice > :not(.dcg-notice-head) { display: none; }\n}\n";

// plugin/client/recall/index.js
var import_react27 = require("react");

// plugin/recall/placeholder.js
var ID_PREFIX = "channel-guard-recall-1-";
var RECALLS = "channelGuardRecalls";
function isPlaceholder(event) {
  return event?.type === "user/message" && event.surfaceOp?.op === "replace" && String(event.data.id).startsWith(ID_PREFIX);
}

// plugin/client/edit/offers.js
var import_react10 = require("react");

// plugin/client/edit/draft-files.js
var DATABASE = "dsh-channel-guard.draft-files";
var FILES = "files";
var resultOf = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});
var database;
function openDatabase() {
  const request = indexedDB.open(DATABASE, 1);
  request.onupgradeneeded = () => request.result.createObjectStore(FILES);
  return resultOf(request);
}
async function withFiles(mode, makeRequest) {
  try {
    database ??= openDatabase();
    return await resultOf(makeRequest((await database).transaction(FILES, mode).objectStore(FILES)));
  } catch {
    return void 0;
  }
}
var known2 = /* @__PURE__ */ new Map();
function copyFile(key, picked) {
  known2.set(key, new Response(picked.stream()).blob().then((bytes) => new File([bytes], picked.name, { type: picked.type }), () => void 0));
}
var storeFile = (key) => known2.get(key)?.then((file) => file && known2.has(key) && withFiles("readwrite", (files) => files.put(file, key)));
async function readFile(key) {
  if (known2.has(key)) return known2.get(key);
  const file = await withFiles("readonly", (files) => files.get(key));
  if (file) known2.set(key, Promise.resolve(file));
  return file;
}
function deleteFile(key) {
  known2.delete(key);
  withFiles("readwrite", (files) => files.delete(key));
}

// plugin/recall/text.js
var textOf = (content) => content.flatMap(({ type, text }) => type === "text" ? text : []).join("\n");
function asCommand(text) {
  const [, name, words] = /^\/(\S+)(.*)$/s.exec(text.trim()) ?? [];
  return { name, hasWords: Boolean(words) };
}
var wouldRun = (command, hasWords) => Boolean(command && (!hasWords || command.input !== void 0));

// plugin/client/edit/drafts.js
var KEY_PREFIX = "dsh-channel-guard.draft.2:";
var keyOf = ({ sessionId, messageId }) => `${KEY_PREFIX}${messageId}:${sessionId}`;
var randomId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("-");
var draftOf = (content) => ({
  text: textOf(content),
  items: content.flatMap(({ type, attachment }, at) => attachment ? { key: `kept-${at}`, type, name: attachment.name ?? "", bytes: attachment.bytes, attachment } : []),
  removedMentions: []
});
var versionOf = ({ text, items, removedMentions }) => JSON.stringify([text.trim(), items.map(({ key }) => key), removedMentions]);
function createDrafts(ctx, isBeingEdited) {
  const store = createStore(new Map(storedUnder(KEY_PREFIX).filter(([key, entry]) => isWhole(key, entry))));
  const entries = () => [...store.get().values()];
  function setInMemory(key, entry) {
    const next = new Map(store.get());
    if (entry) next.set(key, entry);
    else next.delete(key);
    store.set(next);
  }
  const addedKeys = () => entries().flatMap(({ draft }) => draft.items).flatMap(({ key, attachment }) => attachment ? [] : key);
  function set({ sessionId, messageId }, draft) {
    const place = { sessionId, messageId };
    const before = addedKeys();
    setInMemory(keyOf(place), draft && { place, draft });
    const after = new Set(addedKeys());
    for (const key of before) if (!after.has(key)) deleteFile(key);
    try {
      const isStored = localStorage.getItem(keyOf(place)) !== null;
      for (const { key } of draft?.items ?? []) if (!isStored || !before.includes(key)) storeFile(key);
      if (draft) localStorage.setItem(keyOf(place), JSON.stringify({ place, draft }));
      else localStorage.removeItem(keyOf(place));
      return true;
    } catch {
      return false;
    }
  }
  function followOtherTab({ key, newValue }) {
    if (!key?.startsWith(KEY_PREFIX)) return;
    const entry = parse(newValue);
    const known3 = store.get().get(key);
    if (isWhole(key, entry)) setInMemory(key, entry);
    else if (known3 && !isBeingEdited(known3.place)) setInMemory(key, void 0);
  }
  onWindowEvent(ctx, "storage", followOtherTab);
  return {
    subscribe: store.subscribe,
    /** @type {(place: Place) => Draft | undefined} */
    get: (place) => store.get().get(keyOf(place))?.draft,
    set,
    /** @param {Place} place */
    discard: (place) => set(place, void 0),
    /** @param {string} sessionId */
    entriesIn: (sessionId) => entries().filter(({ place }) => place.sessionId === sessionId)
  };
}
function isWhole(key, entry) {
  const { text, items, removedMentions } = entry?.draft ?? {};
  return typeof text === "string" && Array.isArray(items) && Array.isArray(removedMentions) && keyOf(entry.place ?? {}) === key;
}
function parse(json) {
  try {
    return JSON.parse(String(json));
  } catch {
    return void 0;
  }
}
function storedUnder(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map((key) => [key, parse(localStorage.getItem(key))]);
  } catch {
    return [];
  }
}

// plugin/client/edit/old-drafts.js
var oldDraftsIn = (sessionId) => storedUnder("dsh-channel-guard.draft.1:").filter(([, entry]) => {
  const { text, pictures, attempts } = entry?.draft ?? {};
  return entry?.place?.sessionId === sessionId && typeof text === "string" && Array.isArray(pictures) && Array.isArray(attempts);
});
async function migrateDrafts({ ask, drafts }, sessionId) {
  const old = oldDraftsIn(sessionId);
  if (old.length === 0) return;
  const { problem, messages } = await ask({ action: "findDrafted", sessionId, seqs: old.map(([, { place }]) => place.seq) });
  if (problem) return;
  for (const [at, [key, entry]] of old.entries()) {
    const draft = await converted(entry.draft, messages[at]?.content ?? []);
    if (localStorage.getItem(key) === null) continue;
    const found = messages[at] && { sessionId, messageId: messages[at].id };
    const other = found && drafts.get(found);
    const isFree = found && (!other || versionOf(other) === versionOf(draft));
    if (drafts.set(isFree ? found : { sessionId, messageId: `was-${entry.place.seq}` }, draft)) localStorage.removeItem(key);
  }
}
async function converted({ text, pictures, attempts, origin }, content) {
  const images = await Promise.all(pictures.map(async ({ key, name, attachment }) => ({ key, type: "image", name, attachment, bytes: attachment?.bytes ?? (await readFile(key))?.size ?? 0 })));
  const files = draftOf(content).items.filter(({ type }) => type !== "image");
  const draft = { text, items: [...images, ...files], removedMentions: [], origin };
  const attempt = attempts.at(-1);
  const isAsSaved = attempt?.version === JSON.stringify([text.trim(), pictures.map(({ key }) => key)]);
  return { ...draft, attempt: attempt && { requestId: attempt.requestId, version: isAsSaved ? versionOf(draft) : "" } };
}

// plugin/client/edit/offers.js
var Offer = ({ t, className, text, onOpen }) => (0, import_react10.createElement)("p", { className }, text, (0, import_react10.createElement)("button", { type: "button", className: "dcg-link", onClick: onOpen }, t("openDraft")));
function KeptDraft({ recall: { t, drafts }, row, onOpen }) {
  const key = (0, import_react10.useSyncExternalStore)(drafts.subscribe, () => {
    const draft = drafts.get({ sessionId: row.sessionId, messageId: row.node.id });
    return draft && (draft.attempt ? "draftBeingSaved" : "draftKept");
  });
  return key && (0, import_react10.createElement)(Offer, { t, className: "dcg-draft", text: t(key), onOpen });
}
function DraftsWithoutMessage(props) {
  const { t, drafts, dialog } = props.recall;
  const { sessionId } = props.chat;
  const { gone, unsent } = useDraftFacts(props);
  const stranded = (0, import_react10.useSyncExternalStore)(drafts.subscribe, () => gone.find((messageId) => {
    const draft = drafts.get({ sessionId, messageId });
    return draft && !draft.attempt;
  }));
  const offer = (text, open) => (0, import_react10.createElement)(Offer, { t, className: "dcg-unsent", text, onOpen: () => dialog.set({ ...open, sessionId }) });
  if (unsent) return offer(t("unsent"), { kind: "edit", ...unsent });
  return stranded && offer(t("draftOfRecalled"), { kind: "stranded", messageId: stranded, seq: -1, content: [] });
}
function useDraftFacts({ recall, chat, isOpen, lastRecall }) {
  const { ask, drafts, saver } = recall;
  const { sessionId } = chat;
  const [facts, setFacts] = (0, import_react10.useState)(
    /** @type {DraftFacts} */
    { gone: [] }
  );
  const places = () => drafts.entriesIn(sessionId).map(({ place }) => place);
  (0, import_react10.useEffect)(() => {
    if (isOpen) migrateDrafts(recall, sessionId);
  }, [isOpen]);
  const drafted = (0, import_react10.useSyncExternalStore)(drafts.subscribe, () => places().map(({ messageId }) => messageId).join());
  const lastRow = chat.useChat(({ order }) => order.at(-1));
  const isRunning = chat.useSession((session) => session.running);
  (0, import_react10.useEffect)(() => {
    if (!isOpen || !drafted && lastRecall === void 0) return;
    const stop = new AbortController();
    const { signal } = stop;
    ask({ action: "draftFacts", sessionId, messageIds: places().map(({ messageId }) => messageId) }, signal).then(({ problem, gone, unsent }) => {
      if (problem) return;
      setFacts({ gone, unsent });
      for (const place of places()) saver.settle(place, { withdraw: gone.includes(place.messageId), signal });
    });
    return () => stop.abort();
  }, [isOpen, drafted, lastRecall, isRunning || lastRow]);
  return facts;
}

// plugin/client/recall/dialogs.js
var import_react22 = require("react");

// plugin/client/edit/edit-dialog.js
var import_react19 = require("react");

// plugin/client/recall/confirmation.js
var import_react12 = require("react");

// plugin/client/recall/task.js
var import_react11 = require("react");
var SLOW_MS = 8e3;
function useTask() {
  const [state, setState] = (0, import_react11.useState)(
    /** @type {{activity?: Activity, upload?: Upload, isSlow?: boolean, problem?: Problem}} */
    {}
  );
  const latest = (0, import_react11.useRef)(
    /** @type {AbortController | undefined} */
    void 0
  );
  (0, import_react11.useEffect)(() => {
    if (!state.activity || state.isSlow) return;
    const timer = setTimeout(() => setState({ ...state, isSlow: true }), SLOW_MS);
    return () => clearTimeout(timer);
  }, [state]);
  return {
    ...state,
    isBusy: Boolean(state.activity && !state.isSlow),
    /**
     * Gives up on the request before, which would otherwise keep one of the browser's few connections.
     * @param {Activity} activity
     * @param {(signal: AbortSignal) => Promise<Problem | undefined>} job
     */
    async run(activity, job) {
      latest.current?.abort();
      latest.current = new AbortController();
      const { signal } = latest.current;
      setState({ activity });
      const problem = await job(signal);
      if (!signal.aborted) setState({ problem });
    },
    /** @param {Upload | undefined} upload Undefined once it has ended. */
    showUpload: (upload) => setState(({ activity, problem }) => ({ activity, problem, upload })),
    /** @param {Problem | undefined} problem */
    setProblem: (problem) => setState({ problem })
  };
}

// plugin/client/recall/confirmation.js
var FINAL = /* @__PURE__ */ new Set(["recalled", "compacted", "format", "unsupported"]);
function useConfirmation({ ctx, t, ask }, { sessionId, seq }, { label, activity, send }) {
  const task = useTask();
  const [preview, setPreview] = (0, import_react12.useState)(
    /** @type {Preview | undefined} */
    void 0
  );
  const [keepRunning, setKeepRunning] = (0, import_react12.useState)(false);
  const lastSeenSeq = useLastSeenSeq(ctx, sessionId);
  const loadPreview = () => task.run("counting", async (signal) => {
    const { problem, ...fresh } = await ask({ action: "preview", sessionId, seq }, signal);
    if (!problem) setPreview(
      /** @type {Preview} */
      fresh
    );
    return problem;
  });
  (0, import_react12.useEffect)(() => void loadPreview(), []);
  const submit = ({ revision }) => task.run(activity, async (signal) => {
    const problem = await send({ revision, keepRunning }, signal);
    if (problem?.code === "busy" && ctx.get("uiSession")?.sessionStatus?.getSnapshot().get(sessionId)?.pendingInteraction) return { code: "awaitsAnswer" };
    if (problem?.code === "changed") setPreview(problem.preview);
    if (!problem?.callFailed) return problem;
    return { ...problem, code: problem.code === "unreachable" ? "answerLost" : problem.code, isInDoubt: true };
  });
  const isInDoubt = Boolean(task.problem?.isInDoubt);
  const previewFailed = !preview && task.problem !== void 0 && !FINAL.has(task.problem.code);
  const isRetry = Boolean(task.isSlow) || isInDoubt || previewFailed;
  return {
    task,
    preview,
    /** The props of `Consequences`. */
    consequences: { t, preview, isBehind: (preview?.last?.seq ?? -1) > lastSeenSeq, keepRunning, setKeepRunning },
    isInDoubt,
    /** A request has left and cannot be called back, so the dialog must not offer to cancel it. */
    mayTakeEffect: task.activity === activity || isInDoubt,
    confirm: {
      label: isRetry ? t("tryAgain") : label,
      disabled: task.isBusy || !preview && !isRetry,
      onPress: () => void (preview ? submit(preview) : loadPreview())
    }
  };
}
function useLastSeenSeq(ctx, sessionId) {
  const feed = ctx.get("sessions")?.binding?.(sessionId)?.eventSource;
  return (0, import_react12.useSyncExternalStore)((listener) => feed?.subscribe(listener) ?? (() => {
  }), () => feed?.getSnapshot().entries.at(-1)?.event.seq ?? Infinity);
}

// plugin/client/recall/consequences.js
var import_dsh_client_ui_primitives5 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react13 = require("react");

// plugin/client/recall/strings.js
var strings_exports2 = {};
__export(strings_exports2, {
  en: () => en3,
  zh: () => zh3
});

// plugin/client/edit/strings.js
var en2 = {
  draftKept: "You have an unsent edit.",
  draftBeingSaved: "DSH has not confirmed your edit yet.",
  openDraft: "Open the draft",
  closeAndKeep: "Keep the draft",
  discard: "Discard the draft",
  draft: "Unsent edit",
  stranded: "The message that you were editing is no longer in the conversation. Copy what you need, and send it from the composer.",
  stillSaving: "DSH has not answered your save yet. It may still go through, and cannot be cancelled.",
  resend: "Save and resend",
  text: "Message",
  image: "Image",
  addFiles: "Add images or files",
  remove: "Remove {name}",
  mentions: "Sessions sent with it:",
  "origin.unsent": "The old turns were removed, but DSH did not send your edit. Here it is, to send again.",
  "origin.laterChanges": "Your edit was sent as it stood when you saved. What you changed after that was not. Save again to replace it.",
  editWorked: "Your edit was sent, once. Only DSH’s answer was lost.",
  unsent: "Your edited message was not sent.",
  draftOfRecalled: "You had an unsent edit of a recalled message.",
  saving: "Saving…",
  uploading: "Uploading {name}: {percent}%",
  "failure.notSaved": "Your edit did not reach DSH, and nothing was removed. Save it again.",
  "failure.saveFailed": "Your edit was not saved, and nothing was removed: {reason}",
  "failure.editQueued": "The old turns are removed, and your edit is waiting in DSH’s queue. The draft is kept until it is sent.",
  "failure.archived": "This session is archived. Bring it back before you resend.",
  "failure.empty": "Write something, or add an image or a file.",
  "failure.command": "/{name} is a command, and an edit cannot run it. Recall this message, then type the command in the composer.",
  "failure.badReference": "“{reference}” does not name a session that DSH can read. Remove or correct it.",
  "failure.tooManyMentions": "Take off a mention of another session. DSH says: {reason}",
  "failure.noModel": "The session’s model is not available. Pick another. DSH says: {reason}",
  "failure.noVision": "{model} does not accept images. Remove them, or pick another model.",
  "failure.tooManyImages": "A message can have at most {limit} images. Remove some.",
  "failure.imagesTooLarge": "The images of a message can total at most {limit}. Remove some.",
  "failure.imageTooLarge": "{name} is larger than {limit}. Remove it, or add a smaller one.",
  "failure.imageTooWide": "{name} has a side of more than {limit} pixels. Remove it, or add a smaller one.",
  "failure.imageTooManyPixels": "{name} has more than {limit} pixels. Remove it, or add a smaller one.",
  "failure.imageMismatch": "{name} is not the kind of image that its name says. Remove it, or correct its extension and add it again.",
  "failure.badImage": "{name} is damaged, or is not an image. Remove it.",
  "failure.unreadable": "{name} cannot be read: it is a folder, or the browser did not keep it. Remove it, and add the file again.",
  "failure.notStored": "DSH no longer has {name} for this message. Remove it and add it again."
};
var zh2 = {
  draftKept: "有一份未发送的修改。",
  draftBeingSaved: "DSH 尚未确认你的修改。",
  openDraft: "打开草稿",
  closeAndKeep: "保留草稿",
  discard: "丢弃草稿",
  draft: "未发送的修改",
  stranded: "你编辑的那条消息已不在对话中。请复制需要的内容，再从输入框发送。",
  stillSaving: "DSH 还没有回应你的保存。它仍可能生效，且无法取消。",
  resend: "保存并重发",
  text: "消息",
  image: "图片",
  addFiles: "添加图片或文件",
  remove: "移除 {name}",
  mentions: "一并发送的会话：",
  "origin.unsent": "原来的对话已移除，但 DSH 没有发出你的修改。草稿如下，可以再次发送。",
  "origin.laterChanges": "已发出的是你点击保存时的内容，之后的改动尚未发送。再次保存即可替换它。",
  editWorked: "你的修改其实已经发出（仅一次），只是没有收到 DSH 的回应。",
  unsent: "你编辑的消息没有发出。",
  draftOfRecalled: "一条已撤回的消息还有未发送的修改。",
  saving: "正在保存…",
  uploading: "正在上传 {name}：{percent}%",
  "failure.notSaved": "你的修改没有送达 DSH，也没有移除任何内容。请再次保存。",
  "failure.saveFailed": "你的修改没有保存，也没有移除任何内容：{reason}",
  "failure.editQueued": "原来的对话已移除，你的修改正在 DSH 的队列中等待。发出之前草稿会一直保留。",
  "failure.archived": "此会话已归档，请先取消归档再重发。",
  "failure.empty": "请输入文字，或添加图片或文件。",
  "failure.command": "/{name} 是一条命令，编辑时无法执行。请先撤回这条消息，再在输入框中输入该命令。",
  "failure.badReference": "“{reference}”不是 DSH 能读取的会话，请删除或更正它。",
  "failure.tooManyMentions": "请去掉一个引用的会话。DSH 的说明：{reason}",
  "failure.noModel": "此会话的模型不可用，请换一个模型。DSH 的说明：{reason}",
  "failure.noVision": "{model} 不支持图片。请移除图片或换一个模型。",
  "failure.tooManyImages": "一条消息最多包含 {limit} 张图片，请移除一些。",
  "failure.imagesTooLarge": "一条消息的图片总大小不能超过 {limit}，请移除一些。",
  "failure.imageTooLarge": "{name} 超过了 {limit}。请移除它，或换一张更小的图片。",
  "failure.imageTooWide": "{name} 的边长超过了 {limit} 像素。请移除它，或换一张更小的图片。",
  "failure.imageTooManyPixels": "{name} 的像素总数超过了 {limit}。请移除它，或换一张更小的图片。",
  "failure.imageMismatch": "{name} 的实际格式与扩展名不符。请移除它，或改正扩展名后重新添加。",
  "failure.badImage": "{name} 已损坏或不是图片，请移除它。",
  "failure.unreadable": "无法读取 {name}：它是文件夹，或浏览器没有保留它。请移除后重新添加文件。",
  "failure.notStored": "DSH 已找不到这条消息的 {name}。请移除后重新添加。"
};

// plugin/client/recall/strings.js
var en3 = {
  ...en2,
  // The buttons on a message
  edit: "Edit and resend",
  recall: "Recall",
  summarized: "Why this cannot be edited or recalled",
  // The dialogs
  ok: "OK",
  recallTitle: "Recall this message?",
  summarizedTitle: "This message is in a summary",
  summarizedAdvice: "It cannot be edited or recalled here. To go on without it, open a copy of this session that ends just before it.",
  branchBefore: "Open a copy without it",
  labelled: "{what}: {label}",
  recallWorked: "The recall did go through. Only DSH’s answer was lost.",
  // What a recall will do
  noTurnGoes: "No more turns will be removed.",
  oneTurnGoes: "1 turn, from this message on, will leave the page and the model’s context.",
  turnsGo: "{count} turns, from this message on, will leave the page and the model’s context.",
  erasesNothing: "Nothing is erased on disk, what tools have done is not undone, and the totals of usage stay.",
  behind: "This page has missed updates, so turns that it does not show will go too. The latest message is “{text}”. Reload to see them first.",
  stopRunning: "Stop what these turns left running",
  keepsRunning: "Each will report to the model when it ends, and may repeat what you took back.",
  outlasts: "These will stay as they are:",
  "outlasts.job": "A running job",
  "outlasts.subagent": "A subagent",
  "outlasts.subagentSession": "A subagent’s own session",
  "outlasts.teammate": "A teammate",
  "outlasts.teamTask": "A task of the team",
  "outlasts.teamMessage": "Messages to teammates",
  "outlasts.question": "A question that you have not answered",
  "outlasts.model": "The choice of model",
  "outlasts.schedule": "A scheduled task",
  "outlasts.goal": "The goal",
  "outlasts.planMode": "Plan mode",
  "outlasts.permissions": "The permissions",
  "outlasts.notice": "A notice that the model has not read yet",
  "outlasts.other": "Something that these turns changed",
  reverts: "These will be put back:",
  "reverts.planModeOn": "Plan mode will be on again",
  "reverts.planModeOff": "Plan mode will be off again",
  "reverts.todos": "The earlier to-do list comes back (items: {count})",
  "reverts.noTodos": "The to-do list is cleared",
  "reverts.goal": "The earlier goal comes back, and is not started: {objective}",
  "reverts.noGoal": "The goal is cleared",
  "reverts.workingDirectory": "The working directory goes back to {path}",
  "reverts.title": "The title, which came from these turns, is replaced",
  // The marker
  marker: "Recalled on {when}",
  markerOfOne: "1 turn recalled on {when}",
  markerOfMany: "{count} turns recalled on {when}",
  markerHint: "Recalled messages are hidden from the model",
  openCopy: "Open a copy",
  openCopyHint: "Opens a copy of this session as it was just before this recall",
  copyTitle: "Copy {number}: {title}",
  // While DSH is asked
  counting: "Counting the turns…",
  recalling: "Recalling…",
  copying: "Making the copy…",
  slow: "DSH has not answered yet. You can wait, or try again.",
  // Problems, by their code
  "failure.failed": "That did not work: {reason}",
  "failure.unreachable": "DSH cannot be reached. Check that it is running, and try again.",
  "failure.absent": "Recall is turned off, or DSH is still starting.",
  "failure.answerLost": "DSH did not answer, so it is not known whether this worked. Check that it is running. Trying again cannot do it twice.",
  "failure.busy": "The session is busy. Wait for it, or stop it, and try again.",
  "failure.awaitsAnswer": "DSH is waiting for your answer below the chat. Close this and answer or decline there. Then wait for the turn, or stop it, and try again.",
  "failure.queued": "A message is waiting in the queue. Send or remove it first.",
  "failure.recalled": "This message has already been recalled.",
  "failure.compacted": "This message is now part of a summary, so it cannot be edited or recalled here. Its ⓘ button offers a copy of the session without it.",
  "failure.first": "Nothing comes before this message. Start a new session.",
  "failure.changed": "The conversation has changed since this opened. Check what will be removed, and confirm again.",
  "failure.format": "This session is in format {version}, which Channel Guard does not know. Update the plugin.",
  "failure.unsupported": "This version of DSH lacks something that recall needs. Type /channel-guard to see what."
};
var zh3 = {
  ...zh2,
  // The buttons on a message
  edit: "编辑并重发",
  recall: "撤回",
  summarized: "为什么无法编辑或撤回",
  // The dialogs
  ok: "知道了",
  recallTitle: "撤回这条消息？",
  summarizedTitle: "这条消息已压缩进摘要",
  summarizedAdvice: "它无法在这里编辑或撤回。若要去掉它再继续，可以打开此会话到这条消息之前为止的副本。",
  branchBefore: "打开不含它的副本",
  labelled: "{what}：{label}",
  recallWorked: "撤回其实已经成功，只是没有收到 DSH 的回应。",
  // What a recall will do
  noTurnGoes: "不会再移除任何对话。",
  oneTurnGoes: "从这条消息起的 1 轮对话将从页面和模型上下文中移除。",
  turnsGo: "从这条消息起的 {count} 轮对话将从页面和模型上下文中移除。",
  erasesNothing: "磁盘上的记录不会被删除，工具已执行的操作不会撤销，用量统计也不会减少。",
  behind: "此页面没有收到最新的更新，尚未显示的对话也会被移除。最新的一条消息是“{text}”。可以先刷新页面查看。",
  stopRunning: "停止这些对话启动且仍在运行的任务",
  keepsRunning: "它们结束时会向模型汇报，可能带出你撤回的内容。",
  outlasts: "以下内容不会随之撤回：",
  "outlasts.job": "正在运行的后台任务",
  "outlasts.subagent": "子智能体",
  "outlasts.subagentSession": "子智能体自己的会话",
  "outlasts.teammate": "团队成员",
  "outlasts.teamTask": "团队任务",
  "outlasts.teamMessage": "发给团队成员的消息",
  "outlasts.question": "一个你尚未回答的问题",
  "outlasts.model": "所选的模型",
  "outlasts.schedule": "定时任务",
  "outlasts.goal": "目标",
  "outlasts.planMode": "计划模式",
  "outlasts.permissions": "权限设置",
  "outlasts.notice": "一条模型尚未读到的通知",
  "outlasts.other": "这些对话改变的其他内容",
  reverts: "以下内容会一并回退：",
  "reverts.planModeOn": "重新开启计划模式",
  "reverts.planModeOff": "重新关闭计划模式",
  "reverts.todos": "任务清单回到之前的 {count} 项",
  "reverts.noTodos": "清空任务清单",
  "reverts.goal": "之前的目标会还原，但不会自动开始：{objective}",
  "reverts.noGoal": "清除目标",
  "reverts.workingDirectory": "工作目录回到 {path}",
  "reverts.title": "更换由这些对话生成的会话标题",
  // The marker
  marker: "{when} 撤回",
  markerOfOne: "{when} 撤回了 1 轮对话",
  markerOfMany: "{when} 撤回了 {count} 轮对话",
  markerHint: "已撤回的消息对模型不可见",
  openCopy: "打开副本",
  openCopyHint: "打开此会话在这次撤回之前的副本",
  copyTitle: "副本 {number}：{title}",
  // While DSH is asked
  counting: "正在统计轮数…",
  recalling: "正在撤回…",
  copying: "正在创建副本…",
  slow: "DSH 还没有回应。可以继续等待，也可以重试。",
  // Problems, by their code
  "failure.failed": "操作失败：{reason}",
  "failure.unreachable": "无法连接 DSH。请确认它正在运行，然后重试。",
  "failure.absent": "撤回功能已关闭，或 DSH 仍在启动。",
  "failure.answerLost": "DSH 没有回应，暂时无法确定是否成功。请确认它正在运行；重试不会重复执行。",
  "failure.busy": "会话正在运行。请等它结束或将其停止后重试。",
  "failure.awaitsAnswer": "DSH 正在对话下方等待你的答复。请先关闭此窗口，在那里答复或拒绝，再等这一轮结束或将其停止后重试。",
  "failure.queued": "队列中还有待发送的消息，请先发送或移除。",
  "failure.recalled": "这条消息已经撤回。",
  "failure.compacted": "这条消息已被压缩进摘要，无法在这里编辑或撤回。点击它的 ⓘ 按钮，可以打开不含它的会话副本。",
  "failure.first": "这条消息之前没有其他内容，请新建会话。",
  "failure.changed": "打开此窗口后对话已有变化。请核对将被移除的内容后再次确认。",
  "failure.format": "Channel Guard 不认识此会话的格式（{version}），请更新插件。",
  "failure.unsupported": "此版本的 DSH 缺少撤回所需的功能。输入 /channel-guard 可查看详情。"
};

// plugin/client/recall/consequences.js
function Consequences({ t, preview, isBehind, keepRunning, setKeepRunning }) {
  const list = (heading, lines, className) => lines.length > 0 && (0, import_react13.createElement)(
    "div",
    { className },
    (0, import_react13.createElement)("p", null, heading),
    (0, import_react13.createElement)("ul", null, lines.map((line, at) => (0, import_react13.createElement)("li", { key: at }, line)))
  );
  const stopRunning = (0, import_react13.createElement)(import_dsh_client_ui_primitives5.Checkbox, { label: t("stopRunning"), checked: !keepRunning, onChange: (checked) => setKeepRunning(!checked) });
  return (0, import_react13.createElement)(
    "div",
    { className: "dcg-consequences", "aria-live": "polite" },
    isBehind && (0, import_react13.createElement)("p", { className: "dcg-callout" }, t("behind", { text: shorten(preview?.last?.text ?? "") })),
    (0, import_react13.createElement)(
      "div",
      null,
      preview && (0, import_react13.createElement)("p", null, wordExtent(t, preview.turns)),
      (0, import_react13.createElement)("p", { className: "dcg-note" }, t("erasesNothing"))
    ),
    preview && list(stopRunning, preview.running.map((it) => wordOutlasting(t, it))),
    keepRunning && (0, import_react13.createElement)("p", { className: "dcg-callout" }, t("keepsRunning")),
    preview && list(t("outlasts"), preview.outlasts.map((it) => wordOutlasting(t, it)), "dcg-outlasts"),
    preview && list(t("reverts"), preview.reverts.map((it) => wordRevert(t, it)))
  );
}
function wordExtent(t, turns) {
  if (turns === 0) return t("noTurnGoes");
  return turns === 1 ? t("oneTurnGoes") : t("turnsGo", { count: turns });
}
var LONGEST_LABEL = 80;
function shorten(label) {
  const characters = [...label];
  return characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL).join("")}…` : label;
}
function wordOutlasting(t, { kind, label }) {
  const key = (
    /** @type {keyof typeof en} */
    `outlasts.${kind}`
  );
  const what = t(key in en3 ? key : "outlasts.other");
  return label ? t("labelled", { what, label: shorten(label) }) : what;
}
function wordRevert(t, { kind, active, count, objective, path }) {
  switch (kind) {
    case "planMode":
      return t(active ? "reverts.planModeOn" : "reverts.planModeOff");
    case "todos":
      return t(count === 0 ? "reverts.noTodos" : "reverts.todos", { count });
    case "goal":
      return objective === null ? t("reverts.noGoal") : t("reverts.goal", { objective: shorten(objective) });
    case "workingDirectory":
      return t("reverts.workingDirectory", { path });
    case "title":
      return t("reverts.title");
    default:
      return kind;
  }
}

// plugin/client/recall/dialog.js
var import_dsh_client_ui_primitives6 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react14 = require("react");
function useWindowEvent(type, listener) {
  (0, import_react14.useEffect)(() => {
    addEventListener(type, listener, true);
    return () => removeEventListener(type, listener, true);
  });
}
function Dialog({ t, title, hasFields, status, cancel, confirm, onClose, children }) {
  const body = (0, import_react14.useRef)(
    /** @type {HTMLDivElement | null} */
    null
  );
  const frame = () => body.current?.closest("[role=dialog]");
  (0, import_react14.useEffect)(() => {
    const hasFocus = document.activeElement?.matches("[role=dialog], [role=dialog] :not(:disabled)");
    if (!hasFocus) frame()?.querySelector("[data-modal-autofocus]")?.focus();
  });
  useWindowEvent("keydown", (event) => {
    const belongsToInputMethod = event.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || belongsToInputMethod) return;
    event.preventDefault();
    event.stopPropagation();
    if (confirm && !confirm.disabled) confirm.onPress();
  });
  useWindowEvent("click", (event) => {
    const isOutside = !frame()?.contains(
      /** @type {Node} */
      event.target
    );
    if (event.detail > 1 && isOutside) event.stopPropagation();
  });
  const autofocus = hasFields ? {} : { "data-modal-autofocus": "" };
  return (0, import_react14.createElement)(import_dsh_client_ui_primitives6.Modal, {
    open: true,
    title,
    closeLabel: t("close"),
    className: hasFields ? "dcg-dialog dcg-wide" : "dcg-dialog",
    contentClassName: "dcg-scroll",
    onClose,
    footer: (0, import_react14.createElement)(
      "div",
      { className: "dcg-footer" },
      status,
      (0, import_react14.createElement)(import_dsh_client_ui_primitives6.Button, { variant: "outline", onClick: cancel.onPress, ...autofocus }, cancel.label),
      confirm && (0, import_react14.createElement)(import_dsh_client_ui_primitives6.Button, { variant: "primary", disabled: confirm.disabled, onClick: confirm.onPress }, confirm.label)
    )
  }, (0, import_react14.createElement)("div", { className: "dcg-body", ref: body }, children));
}

// plugin/client/recall/status.js
var import_dsh_client_ui_primitives7 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react15 = require("react");
var SENTENCES = en3;
var LIMITS_IN_BYTES = /* @__PURE__ */ new Set(["imagesTooLarge", "imageTooLarge"]);
function Status({ t, task, problem: other }) {
  if (task.activity) {
    const doing = task.upload ? t("uploading", task.upload) : t(task.activity);
    return (0, import_react15.createElement)("p", { className: "dcg-status dcg-progress", role: "status" }, (0, import_react15.createElement)(import_dsh_client_ui_primitives7.StateDot, { state: "ongoing" }), task.isSlow ? t("slow") : doing);
  }
  const problem = task.problem ?? other;
  return problem && (0, import_react15.createElement)("p", { className: "dcg-status dcg-problem", role: "alert" }, wordProblem(t, problem));
}
function wordProblem(t, problem) {
  const { code, name, limit } = problem;
  const key = (
    /** @type {keyof typeof en} */
    `failure.${code}`
  );
  if (!(key in SENTENCES)) return t("failure.failed", { reason: code });
  return t(key, {
    ...problem,
    name: name || t("image"),
    limit: LIMITS_IN_BYTES.has(code) ? `${Number((limit / 2 ** 20).toFixed(1))} MiB` : limit?.toLocaleString("en")
  });
}

// plugin/client/edit/attachment-problems.js
var import_react16 = require("react");

// plugin/recall/image-limits.js
function totalRefusal(sizes, { maxImagesPerMessage, maxMessageImageBytes }) {
  if (sizes.length > maxImagesPerMessage) return { code: "tooManyImages", limit: maxImagesPerMessage };
  if (sizes.reduce((sum, bytes) => sum + bytes, 0) > maxMessageImageBytes) return { code: "imagesTooLarge", limit: maxMessageImageBytes };
}

// plugin/client/edit/mentions.js
var atSigns = (text) => [...text.matchAll(/@/g)].map(({ index }) => index);
function keptMentions({ text, removedMentions }, original) {
  const pairs = atSigns(original.text).flatMap((was) => {
    const mention = original.mentions.find(({ at }) => at === was);
    const lookalike = original.mentions.find(({ label }) => original.text.startsWith(`@${label}`, was));
    if (!lookalike) return [];
    const shown = mention ? `@${mention.label}` : original.text.slice(was, was + lookalike.label.length + 2).trimEnd();
    const hasBecomeAddress = (at) => /\w/.test(text.charAt(at - 1)) && !/\w/.test(original.text.charAt(was - 1));
    return atSigns(text).filter((at) => text.startsWith(shown, at) && !hasBecomeAddress(at)).map((at) => ({ was, at, mention, end: at + shown.length, likeness: shared(original.text, was, text, at, 1) + shared(original.text, was, text, at, -1) }));
  });
  const taken = [];
  for (const pair of pairs.sort((a, b) => b.likeness - a.likeness)) {
    if (taken.every(({ was, at, end }) => was !== pair.was && (pair.end <= at || pair.at >= end))) taken.push(pair);
  }
  return taken.flatMap(({ mention, at }) => mention && !removedMentions.includes(mention.written) ? { ...mention, at } : []).sort((a, b) => a.at - b.at);
}
function shared(a, inA, b, inB, step) {
  let count = 0;
  while (a[inA + count * step] !== void 0 && a[inA + count * step] === b[inB + count * step]) count++;
  return count;
}
var withMentions = (draft, original) => keptMentions(draft, original).reduceRight((text, { written, label, at }) => text.slice(0, at) + written + text.slice(at + label.length + 1), draft.text);

// plugin/client/edit/prompt.js
async function promptOf(ctx, sessionId, draft, { original, signal, onUpload }) {
  try {
    const command = await commandIn(ctx, sessionId, draft.text, signal);
    if (command) return { problem: { code: "command", name: command } };
    const attachments = [];
    for (const [index, item] of draft.items.entries()) {
      const part = await partOf(ctx, sessionId, item, signal, onUpload);
      if (!part) return { problem: { code: "unreadable", index, name: item.name } };
      attachments.push(part);
    }
    return { fields: { text: withMentions(draft, original), attachments, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone } };
  } catch (error) {
    return { problem: { code: "saveFailed", reason: (
      /** @type {Error} */
      error.message
    ) } };
  }
}
async function commandIn(ctx, sessionId, text, signal) {
  const { name, hasWords } = asCommand(text);
  const commands = ctx.get("commandUi");
  if (!name || !commands) return void 0;
  if (commands.live.contributions.get(name)?.available({ sessionId })) return hasWords ? void 0 : name;
  await commands.directory.refresh(sessionId);
  await commands.directory.ensureReady(sessionId, signal);
  return wouldRun(commands.directory.resolve(sessionId, name), hasWords) ? name : void 0;
}
async function partOf(ctx, sessionId, { key, type, name, attachment }, signal, onUpload) {
  if (attachment) return { type, attachment };
  const file = await readFile(key);
  if (!file) return void 0;
  if (type === "image") {
    const data = await base64Of(file);
    return data === void 0 ? void 0 : { type, mediaType: file.type, data, name: name || void 0 };
  }
  const onProgress = ({ loaded }) => onUpload?.({ name, percent: Math.floor(100 * loaded / (file.size || 1)) });
  const upload = await ctx.get("fileUpload").upload(sessionId, file, name || void 0, signal, onProgress);
  onUpload?.(void 0);
  if (!upload.ok) throw new Error(`${name}: ${upload.error.message}`);
  return { type, name, receiptId: upload.value.receiptId };
}
var base64Of = (file) => new Promise((resolve) => {
  const reader = new FileReader();
  reader.onloadend = () => resolve(reader.error ? void 0 : String(reader.result).replace(/^[^,]*,?/, ""));
  reader.readAsDataURL(file);
});

// plugin/client/edit/attachment-problems.js
function useAttachmentProblems({ ctx, ask }, sessionId, items, limits) {
  const [problems, setProblems] = (0, import_react16.useState)(
    /** @type {Record<string, Problem | undefined>} */
    {}
  );
  const note = ({ key, name }, problem) => setProblems((known3) => ({ ...known3, [key]: { ...problem, name } }));
  async function check(item) {
    if (!await readFile(item.key)) return note(item, { code: "unreadable" });
    if (item.type !== "image" || !limits) return;
    if (item.bytes > limits.maxImageBytes) return note(item, { code: "imageTooLarge", limit: limits.maxImageBytes });
    const { problem } = await ask({ action: "checkImages", sessionId, attachments: [await partOf(ctx, sessionId, item)] });
    if (problem && (problem.index !== void 0 || problem.code === "noVision")) note(item, problem);
  }
  const checked = (0, import_react16.useRef)(/* @__PURE__ */ new Set());
  const queue = (0, import_react16.useRef)(Promise.resolve());
  (0, import_react16.useEffect)(() => {
    for (const item of items.filter(({ key, attachment }) => !attachment && !checked.current.has(key))) {
      readFile(item.key);
      if (!limits) continue;
      checked.current.add(item.key);
      queue.current = queue.current.then(() => check(item));
    }
  }, [items, limits]);
  const imageSizes = items.filter(({ type }) => type === "image").map(({ bytes }) => bytes);
  return {
    /** @type {Problem | undefined} */
    first: items.map(({ key }) => problems[key]).find(Boolean) ?? (limits && totalRefusal(imageSizes, limits)),
    /** @param {Item} item */
    has: ({ key }) => problems[key] !== void 0,
    note
  };
}

// plugin/client/edit/attachments.js
var import_dsh_client_ui_primitives8 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react17 = require("react");
var IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"];
function takeIn(file) {
  const key = randomId();
  copyFile(key, file);
  return { key, type: IMAGE_TYPES.includes(file.type) ? "image" : "file", name: file.name, bytes: file.size };
}
function Attachments({ recall, sessionId, items, isRefused, onChange }) {
  const { t } = recall;
  const picker = (0, import_react17.useRef)(
    /** @type {HTMLInputElement | null} */
    null
  );
  const add = (files) => onChange([...items, ...[...files].map(takeIn)]);
  function onDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") add(event.dataTransfer.files);
  }
  useWindowEvent("dragenter", onDrag);
  useWindowEvent("dragover", onDrag);
  useWindowEvent("dragleave", onDrag);
  useWindowEvent("drop", onDrag);
  useWindowEvent("paste", (event) => {
    if (!event.clipboardData?.files.length) return;
    add(event.clipboardData.files);
    event.stopPropagation();
    if (!event.clipboardData.types.includes("text/plain")) event.preventDefault();
  });
  return (0, import_react17.createElement)(
    "div",
    { className: "dcg-attachments" },
    items.map((item) => (0, import_react17.createElement)(Tile, {
      key: item.key,
      recall,
      sessionId,
      item,
      isRefused: Boolean(isRefused?.(item)),
      onRemove: () => onChange(items.filter((other) => other !== item))
    })),
    (0, import_react17.createElement)(
      "button",
      { type: "button", className: "dcg-add", title: t("addFiles"), "aria-label": t("addFiles"), onClick: () => picker.current?.click() },
      icon("Plus")
    ),
    (0, import_react17.createElement)("input", {
      ref: picker,
      type: "file",
      multiple: true,
      hidden: true,
      onChange: ({ target }) => {
        add(target.files ?? []);
        target.value = "";
      }
    })
  );
}
function Tile({ recall: { ctx, t }, sessionId, item, isRefused, onRemove }) {
  const [src, setSrc] = (0, import_react17.useState)(
    /** @type {string | undefined} */
    void 0
  );
  (0, import_react17.useEffect)(() => {
    if (item.type !== "image") return;
    if (item.attachment) return void ctx.get("uiConversation").imageUrl(sessionId, item.attachment).then(setSrc, () => {
    });
    const url = readFile(item.key).then((file) => file && URL.createObjectURL(file));
    url.then(setSrc);
    return () => void url.then((made) => made && URL.revokeObjectURL(made));
  }, []);
  const frame = (0, import_react17.useRef)(
    /** @type {HTMLDivElement | null} */
    null
  );
  (0, import_react17.useEffect)(() => {
    if (isRefused) frame.current?.scrollIntoView({ block: "nearest" });
  }, [isRefused]);
  const name = item.name || t("image");
  return (0, import_react17.createElement)(
    "div",
    { className: isRefused ? "dcg-tile dcg-refused" : "dcg-tile", title: name, ref: frame },
    src ? (0, import_react17.createElement)("img", { src, alt: name, onError: () => setSrc(void 0) }) : (0, import_react17.createElement)("div", { className: "dcg-file" }, (0, import_react17.createElement)(import_dsh_client_ui_primitives8.FileTypeIcon, { path: name }), (0, import_react17.createElement)("span", null, name), (0, import_react17.createElement)("small", null, (0, import_dsh_client_ui_primitives8.fileSizeText)(item.bytes))),
    (0, import_react17.createElement)("button", { type: "button", "aria-label": t("remove", { name }), onClick: onRemove }, icon("Close"))
  );
}

// plugin/client/edit/mention-list.js
var import_dsh_client_ui_primitives9 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react18 = require("react");
function MentionList({ t, draft, original, onChange }) {
  const sends = (it, { written }) => keptMentions(it, original).some((kept) => kept.written === written);
  function toggle(mention) {
    if (sends(draft, mention)) return onChange({ removedMentions: [...draft.removedMentions, mention.written] });
    const removedMentions = draft.removedMentions.filter((written) => written !== mention.written);
    const isInText = sends({ ...draft, removedMentions }, mention);
    onChange({ removedMentions, text: isInText ? draft.text : `${draft.text.trimEnd()} @${mention.label}` });
  }
  const distinct = [...new Map(original.mentions.map((mention) => [mention.written, mention])).values()];
  return distinct.length > 0 && (0, import_react18.createElement)(
    "div",
    { className: "dcg-mentions", role: "group", "aria-label": t("mentions") },
    (0, import_react18.createElement)("span", { className: "dcg-note" }, t("mentions")),
    distinct.map((mention) => (0, import_react18.createElement)(import_dsh_client_ui_primitives9.Checkbox, {
      key: mention.written,
      checked: sends(draft, mention),
      onChange: () => toggle(mention),
      label: (0, import_react18.createElement)(import_dsh_client_ui_primitives9.ReferenceChip, { appearance: "session", label: mention.label })
    }))
  );
}

// plugin/client/edit/edit-dialog.js
var ABOUT_THE_DRAFT = /* @__PURE__ */ new Set(["empty", "command", "badReference", "tooManyMentions", "noVision", "tooManyImages", "imagesTooLarge", "saveFailed"]);
var SETTLE_PAUSE_MS = 1e3;
function EditDialog({ recall, open, onClose }) {
  const { t, drafts, saver } = recall;
  const { sessionId, seq } = open;
  const { draft, original, update, discardAndClose } = useDraft({ recall, open, onClose });
  const { attempt } = draft;
  const confirmation = useConfirmation(recall, open, {
    label: t("resend"),
    activity: "saving",
    /** @returns {Promise<import('../recall/service.js').Problem | undefined>} */
    async send(terms, signal) {
      const problem = preview && await saver.save(open, draft, { terms: { seq, ...terms }, original: preview.wording, signal, onUpload: task.showUpload });
      if (problem?.index === void 0) return problem;
      itemProblems.note(draft.items[problem.index], problem);
    }
  });
  const { task, preview, confirm, isInDoubt } = confirmation;
  const itemProblems = useAttachmentProblems(recall, sessionId, draft.items, preview?.imageLimits);
  useSettling(saver, open, attempt, confirmation);
  function change(changes) {
    update(changes);
    if (task.problem && ABOUT_THE_DRAFT.has(task.problem.code)) task.setProblem(void 0);
  }
  function keepAndClose() {
    const hasNothingNew = versionOf(draft) === versionOf(original) && !attempt && !draft.origin;
    drafts.set(open, hasNothingNew ? void 0 : draft);
    onClose();
  }
  const isUnexplained = attempt && !attempt.isQueued && task.activity !== "saving" && !isInDoubt;
  const callout = isUnexplained ? "stillSaving" : draft.origin && /** @type {const} */
  `origin.${draft.origin}`;
  const isForbidden = preview !== void 0 && (attempt?.isQueued || itemProblems.first !== void 0);
  const shownPreview = preview && { ...preview, reverts: preview.reverts.filter(({ kind }) => kind !== "todos") };
  return (0, import_react19.createElement)(
    Dialog,
    {
      t,
      title: t("edit"),
      hasFields: true,
      status: (0, import_react19.createElement)(Status, { t, task: attempt?.isQueued ? { ...task, problem: { code: "editQueued" } } : task, problem: itemProblems.first }),
      cancel: attempt ? { label: t("closeAndKeep"), onPress: keepAndClose } : { label: t("cancel"), onPress: discardAndClose },
      confirm: { ...confirm, disabled: confirm.disabled || isForbidden },
      onClose: keepAndClose
    },
    callout && (0, import_react19.createElement)("p", { className: "dcg-callout", role: "status" }, t(callout)),
    (0, import_react19.createElement)(Consequences, { ...confirmation.consequences, preview: shownPreview }),
    (0, import_react19.createElement)(TextField, { t, text: draft.text, onChange: change }),
    preview && (0, import_react19.createElement)(MentionList, { t, draft, original: preview.wording, onChange: change }),
    (0, import_react19.createElement)(Attachments, { recall, sessionId, items: draft.items, isRefused: itemProblems.has, onChange: (items) => change({ items }) })
  );
}
function StrandedDialog({ recall, open, onClose }) {
  const { t } = recall;
  const { draft, update, discardAndClose } = useDraft({ recall, open, onClose });
  return (0, import_react19.createElement)(
    Dialog,
    { t, title: t("draft"), hasFields: true, cancel: { label: t("discard"), onPress: discardAndClose }, onClose },
    (0, import_react19.createElement)("p", { className: "dcg-callout" }, t("stranded")),
    (0, import_react19.createElement)(TextField, { t, text: draft.text, onChange: update }),
    draft.items.length > 0 && (0, import_react19.createElement)(Attachments, { recall, sessionId: open.sessionId, items: draft.items, onChange: (items) => update({ items }) })
  );
}
function useDraft({ recall: { drafts }, open, onClose }) {
  const original = (0, import_react19.useMemo)(() => draftOf(open.content), [open.content]);
  return {
    original,
    draft: (0, import_react19.useSyncExternalStore)(drafts.subscribe, () => drafts.get(open)) ?? original,
    update: (changes) => void drafts.set(open, { ...drafts.get(open) ?? original, ...changes }),
    discardAndClose() {
      drafts.discard(open);
      onClose();
    }
  };
}
function TextField({ t, text, onChange }) {
  const field = (0, import_react19.useRef)(
    /** @type {HTMLTextAreaElement | null} */
    null
  );
  (0, import_react19.useEffect)(() => field.current?.setSelectionRange(text.length, text.length), []);
  return (0, import_react19.createElement)("textarea", {
    ref: field,
    value: text,
    "aria-label": t("text"),
    "data-modal-autofocus": "",
    onChange: (event) => onChange({ text: event.target.value })
  });
}
function useSettling(saver, place, attempt, { task, isInDoubt }) {
  const [rounds, setRounds] = (0, import_react19.useState)(0);
  const idAtOpening = (0, import_react19.useRef)(attempt?.requestId).current;
  const shouldAsk = attempt !== void 0 && !task.activity;
  (0, import_react19.useEffect)(() => {
    if (!shouldAsk) return;
    const stop = new AbortController();
    const timer = setTimeout(async () => {
      const withdraw = !saver.isUnderWay(attempt) && (isInDoubt || attempt.requestId === idAtOpening);
      const { state } = await saver.settle(place, { withdraw, signal: stop.signal });
      if (state === "pending") setRounds(rounds + 1);
      if (state !== "withdrawn") return;
      const reason = task.problem?.code === "failed" && task.problem.reason;
      task.setProblem(reason ? { code: "saveFailed", reason } : { code: "notSaved" });
    }, SETTLE_PAUSE_MS);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [shouldAsk, rounds]);
}

// plugin/client/recall/open-copy.js
var import_react20 = require("react");

// plugin/recall/fork-titles.js
var COPY_PREFIX = /^(?:(?:Copy|副本) ?(?:(\d+)|[(（][^)）]*[)）])(?:: ?|：|$))+/;
var BRANCH_SUFFIX = / ?[(（]\d+[)）]$/;
var titleStem = (title) => title.replace(BRANCH_SUFFIX, "").replace(COPY_PREFIX, "");
var nextCopyNumber = (titles) => 1 + titles.reduce((highest, title) => Math.max(highest, Number(COPY_PREFIX.exec(title)?.[1] ?? 0)), 0);

// plugin/client/recall/open-copy.js
var unanswered = /* @__PURE__ */ new Map();
function useFork({ ctx, t, ask }, request, onDone) {
  const task = useTask();
  const isShown = (0, import_react20.useRef)(false);
  (0, import_react20.useEffect)(() => {
    isShown.current = true;
    return () => void (isShown.current = false);
  }, []);
  const start = () => task.run("copying", async (signal) => {
    const { list } = ctx.get("sessions");
    const sessions = list.getSnapshot().byId;
    const key = JSON.stringify(request);
    const number = nextCopyNumber([...Object.values(sessions), ...unanswered.values()].map(({ title = "" }) => title));
    const attempt = unanswered.get(key) ?? { requestId: randomId(), title: t("copyTitle", { number, title: titleStem(sessions[request.sessionId]?.title ?? "") }) };
    unanswered.set(key, attempt);
    const madeBefore = Object.keys(sessions).find((id) => sessions[id].title === attempt.title);
    const { problem, sessionId } = madeBefore ? { problem: void 0, sessionId: madeBefore } : await ask({ ...request, ...attempt }, signal);
    if (problem) return problem;
    unanswered.delete(key);
    await listed(list, sessionId);
    if (!isShown.current) return;
    ctx.get("uiWorkspace").openSession(sessionId);
    onDone?.();
  });
  return { task, start };
}
function OpenCopy({ recall, sessionId, seq }) {
  const { t } = recall;
  const { task, start } = useFork(recall, { action: "openCopy", sessionId, seq });
  return (0, import_react20.createElement)(
    import_react20.Fragment,
    null,
    (0, import_react20.createElement)("button", { type: "button", className: "dcg-link", title: t("openCopyHint"), disabled: task.isBusy, onClick: start }, t("openCopy")),
    (0, import_react20.createElement)(Status, { t, task })
  );
}
function SummarizedDialog({ recall, open: { sessionId, seq }, onClose }) {
  const { t } = recall;
  const { task, start } = useFork(recall, { action: "branchBefore", sessionId, seq }, onClose);
  const confirm = { label: t("branchBefore"), disabled: task.isBusy || task.problem?.code === "first", onPress: start };
  return (0, import_react20.createElement)(
    Dialog,
    { t, title: t("summarizedTitle"), status: (0, import_react20.createElement)(Status, { t, task }), cancel: { label: t("close"), onPress: onClose }, confirm, onClose },
    (0, import_react20.createElement)("p", { role: "alert" }, t("summarizedAdvice"))
  );
}
function listed(list, sessionId) {
  return new Promise((resolve) => {
    const check = () => {
      if (!list.getSnapshot().byId[sessionId]) return;
      unsubscribe();
      resolve();
    };
    const unsubscribe = list.subscribe(check);
    check();
  });
}

// plugin/client/recall/recall-dialog.js
var import_react21 = require("react");
function RecallDialog({ recall, open, onClose }) {
  const { t, ask, dialog } = recall;
  const [requestId] = (0, import_react21.useState)(randomId);
  const { task, consequences, confirm, mayTakeEffect } = useConfirmation(recall, open, {
    label: t("recall"),
    activity: "recalling",
    async send(terms, signal) {
      const { problem, repeated } = await ask({ action: "recall", sessionId: open.sessionId, seq: open.seq, requestId, ...terms }, signal);
      if (problem || dialog.get() !== open) return problem;
      if (repeated) dialog.set({ ...open, news: "recallWorked" });
      else dialog.close({ isDone: true });
    }
  });
  const cancel = { label: t(mayTakeEffect ? "close" : "cancel"), onPress: onClose };
  return (0, import_react21.createElement)(Dialog, { t, title: t("recallTitle"), status: (0, import_react21.createElement)(Status, { t, task }), cancel, confirm, onClose }, (0, import_react21.createElement)(Consequences, consequences));
}

// plugin/client/recall/dialogs.js
var DIALOGS = { recall: RecallDialog, edit: EditDialog, stranded: StrandedDialog, summarized: SummarizedDialog };
function Dialogs({ recall }) {
  const { t, dialog } = recall;
  const open = (0, import_react22.useSyncExternalStore)(dialog.subscribe, dialog.get);
  if (!open) return null;
  const { kind, news } = open;
  const onClose = () => dialog.close({ isDone: news !== void 0 });
  if (news) return (0, import_react22.createElement)(Dialog, { t, title: t(kind), cancel: { label: t("ok"), onPress: onClose }, onClose }, (0, import_react22.createElement)("p", { role: "alert" }, t(news)));
  return (0, import_react22.createElement)(DIALOGS[kind], { key: `${open.sessionId}:${open.seq}`, recall, open, onClose });
}

// plugin/client/recall/marker.js
var import_react23 = require("react");

// plugin/client/recall/turn-rail.js
var OUTLINE = "turnOutline";
function keptTurns(outline, recalls) {
  return outline.flatMap((turn, at) => {
    if (recalls.some(({ start, seq }) => turn.seq >= start && turn.seq < seq)) return [];
    const followsRecall = recalls.some(({ seq }) => seq > outline[at - 1]?.seq && seq < turn.seq);
    if (followsRecall && !turn.prompt && !turn.response) return [];
    const isCutShort = recalls.some(({ start }) => start > turn.seq && start < (outline[at + 1]?.seq ?? Infinity));
    return isCutShort ? { ...turn, response: "" } : turn;
  });
}
function keptOutline(outline, view) {
  let last = {};
  return {
    getSnapshot() {
      const [all, recalls] = [outline.getSnapshot(), view.getSnapshot()?.recalls];
      if (all !== last.all || recalls !== last.recalls) last = { all, recalls, kept: all && recalls?.length ? keptTurns(all, recalls) : all };
      return last.kept;
    },
    /** @param {() => void} listener */
    subscribe(listener) {
      const stops = [outline.subscribe(listener), view.subscribe(listener)];
      return () => stops.forEach((stop) => stop());
    }
  };
}
function filterTurnRail(ctx, report2) {
  const filtered = /* @__PURE__ */ new WeakSet();
  ctx.uiSession.provide({
    resolve({ ctx: sessionCtx, session: { projections } }) {
      const outline = projections?.faceOf?.(OUTLINE);
      const canStandIn = Object.hasOwn(outline ?? {}, "getSnapshot");
      if (!canStandIn) report2("an outline of turns that can be filtered");
      if (!canStandIn || filtered.has(outline)) return {};
      filtered.add(outline);
      const original = { ...outline };
      const restore = ctx.effect(() => {
        Object.assign(outline, keptOutline(original, projections.faceOf(RECALLS)));
        return () => {
          filtered.delete(outline);
          Object.assign(outline, original);
        };
      });
      sessionCtx.effect(() => restore);
      return {};
    }
  });
}

// plugin/client/recall/marker.js
var MARKER_ROW = {
  kind: MARKER,
  on: "user/message",
  id: (event) => isPlaceholder(event) && event.data.id,
  view: ({ seq, time, surfaceOp }) => ({ anchorSeq: seq, data: { from: surfaceOp.startSeq, to: seq, time } })
};
function addMarker(ctx, recall, report2) {
  const Row = (row) => (0, import_react23.createElement)(Marker, { recall, row });
  defineRow(ctx, MARKER_ROW, Row);
  onCrash(ctx, (component, error) => component === Row && report2(`a way to draw the marker (${error})`));
}
function Marker({ recall, row }) {
  const { ctx, t } = recall;
  const { from, to: seq, time } = row.node.data;
  const recalled = row.useProjection(RECALLS, (view) => view?.recalls.find((it) => it.seq === seq));
  const start = recalled?.start ?? from;
  const isAvailable = recall.useAvailable();
  useEarlierTurn(ctx, row, start);
  return (0, import_react23.createElement)(
    "div",
    { className: "dcg-recalled" },
    (0, import_react23.createElement)(
      "div",
      { className: "dcg-marker" },
      (0, import_react23.createElement)(
        "div",
        null,
        (0, import_react23.createElement)("span", { title: t("markerHint") }, icon("Recall"), wordMarker(t, recalled?.turns.length, wordTime(ctx, time))),
        isAvailable && canFork(ctx, row.sessionId) && (0, import_react23.createElement)(OpenCopy, { recall, sessionId: row.sessionId, seq })
      )
    )
  );
}
var isSubagent = (ctx, sessionId) => Boolean(ctx.get("sessions")?.binding?.(sessionId)?.session.getSnapshot?.().subagent);
var canFork = (ctx, sessionId) => isSupported(ctx, "recall-open-copy") && !isSubagent(ctx, sessionId);
function useEarlierTurn(ctx, row, start) {
  const isAtTop = row.useChat(({ order }) => order[0] === row.node.key);
  const canLoad = row.useSession((session) => session.openState === "open" && session.hasMore && !session.loadingOlder);
  const target = row.useProjection(OUTLINE, (turns) => turns && (turns.findLast(({ seq }) => seq < start)?.seq ?? 0));
  const triedFrom = (0, import_react23.useRef)(-1);
  (0, import_react23.useEffect)(() => {
    if (!isAtTop || !canLoad || target === void 0 || !isSupported(ctx, "recall-earlier-turns")) return;
    const { session, eventSource } = ctx.get("sessions").binding(row.sessionId);
    const firstSeq = eventSource?.getSnapshot().entries[0]?.event.seq;
    if (triedFrom.current !== firstSeq) session.loadThrough(target);
    triedFrom.current = firstSeq;
  }, [isAtTop, canLoad, target]);
}
function wordMarker(t, count, when) {
  if (!count) return t("marker", { when });
  return t(count === 1 ? "markerOfOne" : "markerOfMany", { count, when });
}
function wordTime(ctx, time) {
  const date = new Date(time);
  const year = date.getFullYear() === (/* @__PURE__ */ new Date()).getFullYear() ? void 0 : "numeric";
  return date.toLocaleString(ctx.locale.getSnapshot?.().active, { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

// plugin/client/recall/message.js
var import_dsh_client_ui_primitives10 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react24 = require("react");
var import_react_dom2 = require("react-dom");
var ICONS = (
  /** @type {const} */
  { edit: "Edit", recall: "Recall", summarized: "Info" }
);
function addMessageButtons(ctx, recall) {
  for (const key of ["user", "steering"]) {
    wrapRenderer(ctx, key, (Stock) => (row) => (0, import_react24.createElement)(Message, { recall, row }, (0, import_react24.createElement)(Stock, row)), (need) => reportMissing("recall", need));
  }
}
function Message({ recall, row, children }) {
  const { ctx, t, dialog } = recall;
  const { sessionId } = row;
  const { seq, content } = row.node.data;
  const isSummarized = row.useProjection?.(RECALLS, (view) => view?.summarized.includes(seq));
  const frame = (0, import_react24.useRef)(
    /** @type {HTMLDivElement | null} */
    null
  );
  const isAvailable = recall.useAvailable();
  const seat = (0, import_react24.useMemo)(() => isAvailable && canRecall(ctx, row) ? Object.assign(document.createElement("span"), { className: "dcg-actions" }) : null, [isAvailable]);
  (0, import_react24.useLayoutEffect)(() => () => seat?.remove(), [seat]);
  (0, import_react24.useLayoutEffect)(() => {
    if (seat && !seat.isConnected && frame.current) placeSeat(seat, frame.current);
  });
  const opens = (kind) => () => dialog.set({ kind, sessionId, seq, messageId: row.node.id, content });
  const button = (kind) => (0, import_react24.createElement)(
    import_dsh_client_ui_primitives10.Tooltip,
    { key: kind, label: t(kind), side: "bottom" },
    (0, import_react24.createElement)("button", { type: "button", className: "dcg-button", "aria-label": t(kind), onClick: opens(kind) }, icon(ICONS[kind]))
  );
  return (0, import_react24.createElement)(
    "div",
    { className: "dcg-message", ref: frame },
    seat && (0, import_react24.createElement)(KeptDraft, { recall, row, onOpen: opens("edit") }),
    children,
    seat && (0, import_react_dom2.createPortal)(isSummarized ? button("summarized") : [isSupported(ctx, "recall-edit") && button("edit"), button("recall")], seat)
  );
}
function canRecall(ctx, row) {
  const { seq, content } = row.node.data;
  const isKnownRow = typeof row.sessionId === "string" && typeof seq === "number" && Array.isArray(content) && row.useProjection;
  if (!isKnownRow) reportMissing("recall", "a user row's sessionId, seq, content and useProjection");
  return Boolean(isKnownRow) && !isSubagent(ctx, row.sessionId) && isSupported(ctx, "recall");
}
function placeSeat(seat, frame) {
  const firstAction = frame.querySelector("[data-clock] > button");
  if (firstAction) firstAction.before(seat);
  else frame.append(seat);
}

// plugin/client/recall/service.js
var import_react25 = require("react");

// plugin/client/edit/saving.js
function createSaver({ ctx, ask, drafts, dialog }) {
  const underWay = /* @__PURE__ */ new Set();
  function draftWith(place, { requestId }) {
    const draft = drafts.get(place);
    return draft?.attempt?.requestId === requestId ? draft : void 0;
  }
  function replaceAttempt(place, attempt, next) {
    const draft = draftWith(place, attempt);
    if (draft) drafts.set(place, { ...draft, attempt: next });
  }
  function conclude(place, attempt, outcome) {
    const { state } = outcome;
    if (state === "queued") {
      if (!attempt.isQueued) replaceAttempt(place, attempt, { ...attempt, isQueued: true });
      return { state: "pending" };
    }
    const draft = draftWith(place, attempt);
    if (!draft) return { state: "concluded" };
    const open = dialog.isEditing(place) && dialog.get();
    if (state === "sent" && versionOf(draft) === attempt.version) {
      const answerWasLost = !underWay.has(attempt.requestId) && !attempt.isQueued;
      drafts.discard(place);
      if (open && answerWasLost) dialog.set({ ...open, news: "editWorked" });
      else if (open) dialog.close({ isDone: true });
      return { state: "concluded" };
    }
    const [seq, messageId] = state === "sent" ? [outcome.messageSeq, outcome.messageId] : [outcome.seq, outcome.markerId];
    drafts.set({ ...place, messageId }, { ...draft, attempt: void 0, origin: state === "sent" ? "laterChanges" : "unsent" });
    if (messageId !== place.messageId) drafts.discard(place);
    if (open) dialog.set({ ...open, seq, messageId });
    return { state: "concluded" };
  }
  async function settle(place, { withdraw, signal }) {
    const attempt = drafts.get(place)?.attempt;
    if (!attempt) return {};
    const { problem, ...outcome } = await ask({ action: "outcome", sessionId: place.sessionId, requestId: attempt.requestId, withdraw }, signal);
    if (problem) return { state: "pending", problem };
    if (outcome.state !== "none") return conclude(place, attempt, outcome);
    if (withdraw) replaceAttempt(place, attempt, void 0);
    return { state: withdraw ? "withdrawn" : "pending" };
  }
  async function save(place, draft, { terms, ...sending }) {
    const { signal } = sending;
    drafts.set(place, draft);
    const earlier = await settle(place, { withdraw: true, signal });
    const latest = drafts.get(place);
    if (!latest || earlier.state === "concluded" || earlier.state === "pending") return earlier.problem;
    const attempt = { requestId: randomId(), version: versionOf(draft) };
    const { requestId } = attempt;
    drafts.set(place, { ...latest, attempt });
    underWay.add(requestId);
    const prompt = await promptOf(ctx, place.sessionId, draft, sending);
    if (!draftWith(place, attempt)) prompt.problem ??= { code: "notSaved" };
    const request = { action: "edit", sessionId: place.sessionId, ...terms, ...prompt.fields, requestId };
    const { problem, ...outcome } = prompt.problem ? prompt : await ask(request, signal);
    if (!problem) conclude(place, attempt, outcome);
    else if (!problem.callFailed) replaceAttempt(place, attempt, void 0);
    underWay.delete(requestId);
    return problem;
  }
  return { save, settle, isUnderWay: ({ requestId }) => underWay.has(requestId) };
}

// plugin/client/recall/open-dialog.js
function createDialogStore(ctx) {
  const store = createStore(
    /** @type {OpenDialog | null} */
    null
  );
  return {
    ...store,
    /** @param {import('../edit/drafts.js').Place} place */
    isEditing({ sessionId, messageId }) {
      const open = store.get();
      return open?.kind === "edit" && !open.news && open.sessionId === sessionId && open.messageId === messageId;
    },
    /**
     * DSH gives the focus back to the button that was pressed. If something was done, or the button has gone, it goes to the composer.
     * @param {{isDone: boolean}} how
     */
    close({ isDone }) {
      const sessionId = store.get()?.sessionId;
      store.set(null);
      queueMicrotask(() => sessionId && (isDone || document.activeElement === document.body) && focusComposer(ctx, sessionId));
    }
  };
}
function focusComposer(ctx, sessionId) {
  const scope = ctx.get("sessions")?.binding?.(sessionId)?.ctx;
  const input = scope && ctx.get("conversation")?.input?.for?.(scope);
  if (scope && !input?.focus) reportMissing("recall-focus", "conversation.input");
  input?.focus?.();
  queueMicrotask(() => {
    if (!document.activeElement?.matches("[contenteditable=true]")) return;
    getSelection()?.selectAllChildren(document.activeElement);
    getSelection()?.collapseToEnd();
  });
}

// plugin/client/recall/service.js
function recallService(ctx) {
  const row = followRow(ctx, async () => !(await call(ctx, "recall", { action: "ping" })).refused);
  const isAvailable = createStore(false);
  row.subscribe(() => row.get() !== "unreachable" && isAvailable.set(row.get() === true));
  async function ask(request, signal) {
    try {
      const { refused, ...result } = await call(ctx, "recall", request, signal);
      return refused ? { problem: refused } : result;
    } catch (error) {
      return { problem: { code: whyCallFailed(error), callFailed: true, reason: (
        /** @type {Error} */
        error.message
      ) } };
    }
  }
  const dialog = createDialogStore(ctx);
  const drafts = createDrafts(ctx, dialog.isEditing);
  return {
    ctx,
    /** @type {import('./strings.js').Translate} */
    t: ctx.locale.bind(NAMESPACE),
    ask,
    dialog,
    drafts,
    saver: createSaver({ ctx, ask, drafts, dialog }),
    /** A hook: whether the plugin's recall row is running, and can work on this DSH. */
    useAvailable: () => (0, import_react25.useSyncExternalStore)(isAvailable.subscribe, isAvailable.get)
  };
}

// plugin/client/recall/side-panels.js
var import_react26 = require("react");
function useClosingOfPanels(ctx, sessionId, view) {
  const { recalls = [], plans = {} } = view ?? {};
  (0, import_react26.useEffect)(() => {
    if (recalls.length === 0) return;
    const sidebar = ctx.get("sidebarRight");
    for (const { id, contentId } of sidebar?.tabsIn?.(sessionId) ?? []) {
      const [, kind, owner, name] = /^dsh-resource:\/\/(plan|changes-review\/session)\/([^/]+)\/([^/]+)/.exec(contentId) ?? [];
      if (owner !== encodeURIComponent(sessionId)) continue;
      const shownSeq = kind === "plan" ? plans[decodeURIComponent(name)] : Number(name);
      if (recalls.some(({ start, seq }) => shownSeq >= start && shownSeq < seq)) sidebar.closeIn?.(sessionId, id);
    }
  }, [sessionId, recalls.at(-1)?.seq]);
}

// plugin/client/recall/index.js
var ID2 = "channel-guard.recall";
function addRecall(ctx) {
  const recall = recallService(ctx);
  const report2 = (need) => reportMissing("recall-marker", need);
  addMarker(ctx, recall, report2);
  hideRecalledRows(ctx, report2);
  ctx.inject(["uiSession"], (child) => filterTurnRail(child, report2));
  fillDock(ctx, { id: ID2 }, function Dock(chat) {
    const isOpen = chat.useSession((session) => session.openState === "open");
    const view = chat.useProjection(RECALLS);
    useClosingOfPanels(ctx, chat.sessionId, isOpen ? view : void 0);
    return recall.useAvailable() && (0, import_react27.createElement)(DraftsWithoutMessage, { key: chat.sessionId, recall, chat, isOpen, lastRecall: view?.recalls.at(-1)?.seq });
  });
  fillSlot(ctx, { name: OVERLAY, id: ID2 }, () => (0, import_react27.createElement)(Dialogs, { recall }));
  ctx.inject([], (child) => addMessageButtons(child, recall));
}

// plugin/client/recall/style.css
var style_default3 = "/* A message's buttons */\n\n.dcg-message { display: contents; }\n.dcg-actions { display: flex; justify-content: flex-end; gap: inherit; }\n.dcg-actions .dcg-button { width: calc(28px + var(--dsh-content-font-delta, 0px)); height: auto; aspect-ratio: 1; }\n.dcg-actions .dcg-icon { width: calc(15px + var(--dsh-content-font-delta, 0px)); height: auto; }\n\n/* A button that reads as part of a sentence */\n\n.dcg-link { padding: 0; border: none; background: none; color: var(--dsw-alias-label-secondary); font: inherit; text-decoration: underline; text-underline-offset: 3px; cursor: pointer; }\n.dcg-link:hover { color: var(--dsw-alias-label-primary); }\n.dcg-link:disabled { opacity: 0.5; cursor: progress; }\n\n/* What a request is doing, and what needs the user's attention */\n\n.dcg-status { margin: 0; overflow-wrap: anywhere; }\n.dcg-progress { display: flex; align-items: center; gap: 6px; color: var(--dsw-alias-label-tertiary); }\n.dcg-callout, .dcg-outlasts { padding-left: 10px; border-left: 2px solid var(--dsw-alias-state-warn-label); }\n\n/* The marker */\n\n.dcg-recalled { display: grid; margin-block: 8px; font-size: var(--dsh-content-font-size-secondary); }\n.dcg-recalled > .dcg-marker { font-size: inherit; }\n.dcg-recalled > .dcg-marker > div { display: flex; flex-wrap: wrap; justify-content: center; gap: 0 10px; text-align: center; }\n.dcg-recalled .dcg-icon { width: 1em; height: 1em; margin-right: 6px; vertical-align: -0.125em; }\n\n/* The dialogs */\n\n.dcg-dialog[role] { width: min(420px, 100%); max-height: 100%; }\n.dcg-wide[role] { width: min(600px, 100%); }\n.dcg-scroll { min-height: 0; overflow-y: auto; }\n.dcg-body { display: grid; gap: 12px; margin-top: -16px; color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 22px; }\n.dcg-body p { margin: 0; }\n.dcg-consequences { display: grid; gap: 8px; overflow-wrap: anywhere; }\n.dcg-consequences ul { margin: 0; padding-left: 18px; font-size: 13px; line-height: 20px; }\n.dcg-footer { display: flex; flex: 1; flex-wrap: wrap; justify-content: flex-end; gap: 8px; min-width: 0; }\n.dcg-footer > .dcg-status { flex: 100%; max-height: 25vh; overflow-y: auto; font-size: 13px; line-height: 20px; }\n.dcg-note { color: var(--dsw-alias-label-tertiary); font-size: 13px; overflow-wrap: anywhere; }\n";

// plugin/client/replies/index.js
var import_react29 = require("react");

// plugin/client/replies/findings.js
var isAttempt = ({ type }) => type === "assistant/attempt";
function findingsIn(events, corrected) {
  const replies = events.filter((event) => !isAttempt(event));
  const recoveries = replies.map(recoveryOf);
  const last = replies.at(-1);
  const recoveredLast = last && corrected.has(last) && recoveries.at(-1)?.recovered;
  return {
    recovered: recoveredLast || replies.some((reply) => corrected.has(reply)) && /** @type {const} */
    "earlier",
    lostCalls: recoveries.flatMap((recovery) => recovery?.lostCalls ?? []),
    hasNoAnswer: Boolean(recoveries.at(-1)?.hasNoAnswer),
    endings: endingsIn(events),
    bestAttempt: bestAttemptIn(events)
  };
}
function endingsIn(events) {
  return events.filter((event) => !isAttempt(event) || event === events.at(-1)).flatMap((event) => {
    const reason = event.data.stream?.findLast(({ chunk }) => chunk?.type === "finish")?.chunk.reason;
    const isKept = !isAttempt(event);
    if (reason?.channelGuard?.version === 1) return { cause: reason.channelGuard.cause, detail: reason.channelGuard.detail, isKept };
    return reason?.message === "runaway_loop_detected" ? { cause: "loop-detector", isKept } : [];
  });
}
function bestAttemptIn(events) {
  const attempts = events.slice(events.findLastIndex((event) => !isAttempt(event)) + 1).map(({ data }) => {
    const chunks = chunksOfStream(data.stream);
    const textOf2 = (type) => chunks.map((chunk) => chunk?.type === type ? chunk.text : "").join("").trim();
    return { answer: textOf2("text-delta"), thought: textOf2("reasoning-delta") };
  });
  const [best] = attempts.sort((a, b) => b.answer.length - a.answer.length || b.thought.length - a.thought.length);
  return best?.answer || best?.thought ? best : void 0;
}

// plugin/client/replies/notes.js
var import_dsh_client_ui_primitives11 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react28 = require("react");

// plugin/client/replies/strings.js
var strings_exports4 = {};
__export(strings_exports4, {
  en: () => en4,
  zh: () => zh4
});

// patch/js/causes.js
var CAUSES = {
  "rate-limit": { code: "RATE_LIMIT", passes: true, what: "The vendor is limiting requests", next: "Wait a minute and send the message again" },
  "server": { code: "SERVER", passes: true, what: "The vendor is overloaded or has a fault", next: "Try again shortly, or pick another model" },
  "connection": { code: "TRANSPORT", passes: true, what: "The connection broke off before the reply was whole", next: "Send the message again" },
  "empty": { code: "EMPTY_RESPONSE", passes: true, what: "The vendor sent no reply", next: "Send the message again, or pick another model" },
  "bad-call": { code: "SERVER", passes: true, what: "The model wrote a tool call that the vendor could not read", next: "Send the message again, or ask for a smaller step" },
  "quota": { code: "QUOTA", passes: false, what: "The account's quota is used up", next: "Wait until it is renewed, or pick another model" },
  "context": { code: "CONTEXT_WINDOW_EXCEEDED", passes: false, what: "The conversation is too long for the model", next: "Run /compact, or start a new session" },
  "filter": { code: "CONTENT_FILTER", passes: false, what: "The vendor's content filter stopped the reply", next: "Reword the message, or pick another model" },
  "loop": { code: "RUNAWAY_LOOP", passes: false, what: "The model was stopped in a runaway loop", next: "Ask it to go on, or reword the message" },
  "token-limit": { code: "MAX_TOKENS", passes: false, what: "The model used up its output tokens", next: "Ask it to go on, or lower the reasoning effort" },
  "time-limit": { code: "TIME_LIMIT", passes: false, what: "The reply took longer than Subscriptions allows", next: "Ask it to go on, or ask for less at a time" },
  "vendor": { code: "VENDOR", passes: false, what: "The vendor ended the reply with an error", next: "Do what its words ask, or pick another model" }
};

// plugin/client/replies/strings.js
var patchEndings = (
  /** @type {Record<`ending.${keyof typeof CAUSES}`, string>} */
  Object.fromEntries(Object.entries(CAUSES).map(([cause, { what, next }]) => [`ending.${cause}`, `${what}. ${next}.`]))
);
var en4 = {
  "recovered.answer": "Answer recovered by Channel Guard",
  "recovered.thought": "Thought separated by Channel Guard",
  "recovered.earlier": "An earlier step of this turn was recovered by Channel Guard",
  why: "Subscriptions stored parts of a reply as one. They are shown apart, and the stored session is unchanged.",
  noAnswer: "The model wrote no separate answer. All that it wrote is in its thought.",
  lostCall: "The model called the tool {name} in this turn, but the call was lost and never ran.",
  lostUnnamedCall: "The model called a tool in this turn, but the call was lost and never ran.",
  stoppedEarly: "This reply stopped early",
  failed: "This turn failed",
  detail: "Reported: {detail}",
  repeated: "It kept repeating: {detail}",
  ...patchEndings,
  "ending.loop-detector": "Subscriptions took it for a runaway loop and cut it off, so the rest is missing. Ask the model to go on.",
  "ending.call-stopped": "Channel Guard did not run the model’s tool call. Without the patch, the vendor would have refused every later message in this session. Ask again once /channel-guard says Protected, or use another model for tools.",
  "ending.call-stopped-elsewhere": "Channel Guard did not run the model’s tool call. The plugin that serves this model mixed it into the thought, so the vendor might have refused every later message in this session. Use another provider for tools.",
  "ending.other": "Send the message again, or pick another model.",
  "attempt.answer": "The best attempt. It is unfinished, and the model will not see it.",
  "attempt.thought": "The best attempt got no further than this thought.",
  copyAttempt: "Copy attempt"
};
var zh4 = {
  "recovered.answer": "回答已由 Channel Guard 找回",
  "recovered.thought": "思考已由 Channel Guard 分离",
  "recovered.earlier": "本轮较早一步的内容已由 Channel Guard 找回",
  why: "Subscriptions 把一条回复的几个部分混存在了一起。这里只是分开显示，会话记录没有改动。",
  noAnswer: "模型没有单独给出回答，它写的全部内容都在思考里。",
  lostCall: "模型在本轮调用了 {name} 工具，但调用丢失，没有执行。",
  lostUnnamedCall: "模型在本轮调用了一个工具，但调用丢失，没有执行。",
  stoppedEarly: "回复提前结束",
  failed: "本轮运行失败",
  detail: "原始信息：{detail}",
  repeated: "不断重复的内容：{detail}",
  "ending.rate-limit": "服务商正在限制请求频率。请等一分钟后重新发送。",
  "ending.server": "服务商过载或出现故障。请稍后重试，或换用其他模型。",
  "ending.connection": "回复还没结束，连接就中断了。请重新发送。",
  "ending.empty": "服务商没有返回任何内容。请重新发送，或换用其他模型。",
  "ending.bad-call": "模型写出的工具调用无法被服务商解析。请重新发送，或把任务拆小一些。",
  "ending.quota": "账号的额度已用尽。请等额度恢复，或换用其他模型。",
  "ending.context": "对话太长，超出了模型的上下文。请运行 /compact，或新建会话。",
  "ending.filter": "服务商的内容过滤中止了回复。请换个说法，或换用其他模型。",
  "ending.loop": "模型陷入不断重复，已被中止。可以让它继续，或换个说法。",
  "ending.token-limit": "模型用完了输出 token。可以让它继续，或降低推理强度。",
  "ending.time-limit": "回复耗时超过了 Subscriptions 的时限。可以让模型继续，或每次少要求一些。",
  "ending.vendor": "服务商报错并结束了回复。请按其提示处理，或换用其他模型。",
  "ending.loop-detector": "Subscriptions 认为模型陷入了重复，截断了回复，其余内容已缺失。可以让模型继续。",
  "ending.call-stopped": "Channel Guard 没有执行模型的工具调用：补丁未生效时执行它，服务商会拒绝本会话此后的所有消息。请等 /channel-guard 显示“已保护”后再问一次，或换用其他模型调用工具。",
  "ending.call-stopped-elsewhere": "Channel Guard 没有执行模型的工具调用：提供此模型的插件把调用混进了思考，执行后服务商可能拒绝本会话此后的所有消息。需要工具时请换用其他服务商。",
  "ending.other": "请重新发送，或换用其他模型。",
  "attempt.answer": "最完整的一次尝试。内容没有写完，模型也不会看到它。",
  "attempt.thought": "最完整的一次尝试只写到了思考。",
  copyAttempt: "复制这次尝试"
};

// plugin/client/replies/notes.js
function Notes({ recovered, lostCalls, hasNoAnswer, endings, bestAttempt, t }) {
  const notes = [
    bestAttempt && (0, import_react28.createElement)(BestAttempt, { ...bestAttempt, t }),
    recovered && (0, import_react28.createElement)("p", { className: "dcg-mark", title: t("why") }, icon("Shield"), t(`recovered.${recovered}`)),
    hasNoAnswer && (0, import_react28.createElement)("p", { className: "dcg-mark" }, icon("Info"), t("noAnswer")),
    ...lostCalls.map((name) => (0, import_react28.createElement)("p", null, (0, import_react28.createElement)(import_dsh_client_ui_primitives11.StateDot, { state: "warning" }), name ? t("lostCall", { name }) : t("lostUnnamedCall"))),
    ...endings.map((ending) => (0, import_react28.createElement)(EndingNote, { ...ending, t }))
  ];
  return notes.some(Boolean) ? (0, import_react28.createElement)("div", { className: "dcg-notes" }, ...notes) : null;
}
function EndingNote({ cause, detail, isKept, t }) {
  const known3 = (
    /** @type {'other'} */
    Object.hasOwn(en4, `ending.${cause}`) ? cause : "other"
  );
  return (0, import_react28.createElement)(
    "p",
    { role: "status", "data-kept": isKept },
    (0, import_react28.createElement)(import_dsh_client_ui_primitives11.StateDot, { state: isKept ? "warning" : "error" }),
    (0, import_react28.createElement)(
      "span",
      null,
      (0, import_react28.createElement)("strong", null, t(isKept ? "stoppedEarly" : "failed")),
      t(`ending.${known3}`),
      detail && (0, import_react28.createElement)("span", { className: "dcg-detail" }, t(cause === "loop" ? "repeated" : "detail", { detail }))
    )
  );
}
function BestAttempt({ answer, thought, t }) {
  const labels = (0, import_react28.useMemo)(() => markdownLabels(t), [t]);
  const text = answer || thought;
  return (0, import_react28.createElement)(
    "details",
    { className: "dcg-attempt", open: Boolean(answer) },
    (0, import_react28.createElement)("summary", null, t(answer ? "attempt.answer" : "attempt.thought")),
    (0, import_react28.createElement)(import_dsh_client_ui_primitives11.MarkdownText, { text, labels }),
    (0, import_react28.createElement)("div", { className: "dcg-buttons" }, (0, import_react28.createElement)(CopyButton, { label: t("copyAttempt"), text, t }))
  );
}
var markdownLabels = (t) => ({
  code: {
    copyLabel: t("copy"),
    copiedLabel: t("copied"),
    toolbarLabels: { codeLabel: t("codeBlock.title"), wrapLabel: t("codeBlock.wrap"), unwrapLabel: t("codeBlock.unwrap") }
  },
  footnotes: t("markdown.footnotes")
});

// plugin/client/replies/index.js
var KIND = "channel-guard-replies";
var NEXT_TO_THE_REPLY = -10;
var turnReplies = {
  kind: KIND,
  update: () => ({}),
  /** @type {(context: {id: string, matches: {event: SessionEvent}[]}, scope: string) => object | null} */
  buildLocationData: ({ id, matches }, scope) => scope === "turn" ? { kind: scope, turn: Number(id), key: KIND, value: matches.map(({ event }) => event) } : null
};
var ofItsTurn = ({ data }) => ({ id: String(data.turn), role: "update" });
var MATCHERS = {
  "assistant/message": (event) => event.surfaceOp === "append" ? ofItsTurn(event) : null,
  "assistant/attempt": ofItsTurn
};
function useReplies(turn) {
  const { subscribe, getSnapshot } = turn.data.source(KIND);
  return (0, import_react29.useSyncExternalStore)(subscribe, getSnapshot);
}
function addReplies(ctx) {
  const corrected = /* @__PURE__ */ new WeakSet();
  const report2 = (need) => reportMissing("recovered", need);
  const correct = (definition) => canCorrect(definition) ? correctReplies(definition, corrected, report2) : void 0;
  function Footer({ turn, t }) {
    const events = useReplies(turn);
    const findings = (0, import_react29.useMemo)(() => events && findingsIn(events, corrected), [events]);
    return findings ? (0, import_react29.createElement)(Notes, { ...findings, t }) : null;
  }
  define(ctx, turnReplies, MATCHERS);
  const definitions = ctx.uiConversation.events;
  ctx.effect(() => follow((onChange) => definitions.subscribe(onChange), () => replyDefinitions(definitions), correct));
  fillSlot(ctx, { name: TURN_FOOTER, id: KIND, order: NEXT_TO_THE_REPLY }, Footer);
  replaceEndingRows(ctx);
}
function replaceEndingRows(ctx) {
  for (const [key, isKept] of Object.entries({ "turn-max-tokens": true, "turn-error": false })) {
    const wrap = (Stock) => function UnlessExplained(row) {
      const isExplained = endingsIn(useReplies(row.node.location.turn) ?? []).some((ending) => ending.isKept === isKept);
      return isExplained && isSupported(ctx, "notes") ? null : (0, import_react29.createElement)(Stock, row);
    };
    wrapRenderer(ctx, key, wrap);
  }
}

// plugin/client/replies/style.css
var style_default4 = ".dcg-notes { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; padding: 4px 0; }\n.dcg-notes > p { display: flex; gap: 8px; margin: 0; }\n/* The dot or the icon stays in the middle of the first line. */\n.dcg-notes > p > :first-child { flex: none; margin-top: calc((1lh - 10px) / 2); }\n.dcg-notes > .dcg-mark { gap: 6px; color: var(--dsw-alias-label-tertiary); }\n.dcg-notes > .dcg-mark > .dcg-icon { width: 14px; height: 14px; margin-top: calc((1lh - 14px) / 2); }\n\n/* As in DSH's own rows for a turn that failed or reached the token limit. */\n.dcg-notes > p strong { margin-right: 6px; color: var(--dsw-alias-state-error-primary); font-weight: 600; }\n.dcg-notes > [data-kept=true] strong { color: var(--dsw-alias-state-warn-primary); }\n.dcg-detail { display: block; color: var(--dsw-alias-label-tertiary); }\n\n.dcg-attempt { padding: 8px 12px; border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px; }\n.dcg-attempt > summary { color: var(--dsw-alias-label-tertiary); cursor: pointer; }\n.dcg-attempt > :not(summary) { margin: 8px 0 4px; }\n";

// plugin/client/style.css
var style_default5 = `/* The styles that more than one feature uses. */

.dcg-icon { flex: none; width: 16px; height: 16px; }

/* The text of the card, the notice and the notes follows DSH's setting for the font size. */
.dcg-card, .dcg-notice, .dcg-command, .dcg-notes {
  color: var(--dsw-alias-label-secondary);
  font-size: var(--dsh-content-font-size-secondary, 13px);
  line-height: calc(20px + var(--dsh-content-font-delta-secondary, 0px));
  overflow-wrap: anywhere;
}

.dcg-button {
  display: inline-flex;
  flex: none;
  align-items: center;
  justify-content: center;
  width: 28px;
  height: 28px;
  padding: 0;
  overflow: hidden;
  border: none;
  border-radius: var(--dsw-radius-sm, 28px);
  background: none;
  color: var(--dsw-alias-label-tertiary);
  cursor: pointer;
}
.dcg-button:hover {
  background: var(--dsw-alias-interactive-bg-hover);
  color: var(--dsw-alias-label-secondary);
}

.dcg-problem { color: var(--dsw-alias-state-error-primary); overflow-wrap: anywhere; }

/* A line across the chat with a label in its middle. */
.dcg-marker, .dcg-marker > span { display: flex; align-items: center; gap: 6px; }
.dcg-marker { gap: 10px; color: var(--dsw-alias-label-tertiary); font-size: 12px; line-height: 20px; }
.dcg-marker::before, .dcg-marker::after { content: ""; flex: 1; border-top: 1px solid var(--dsw-alias-border-l2); }

.dcg-code {
  display: block;
  margin: 4px 0;
  padding: 4px 8px;
  border: 1px solid var(--dsw-alias-border-l1);
  border-radius: 8px;
  background: var(--dsw-alias-bg-base);
  color: var(--dsw-alias-label-primary);
  font: 12px/18px var(--ds-font-family-code, monospace);
  white-space: pre-wrap;
  user-select: all;
}
.dcg-buttons { display: flex; flex-wrap: wrap; gap: 8px; }
.dcg-buttons:empty { display: none; }
.dcg-buttons [aria-disabled=true] { opacity: 0.5; cursor: progress; }
.dcg-by-hand { flex: 1 1 100%; order: 1; min-width: 0; }
.dcg-by-hand .dcg-code { max-height: 120px; overflow-y: auto; }
`;

// plugin/client/index.js
function apply(root) {
  root.inject([], (ctx) => reportMissingFeatures(ctx));
  root.inject(["slots", "locale", "connection"], (ctx) => {
    const inLanguage = (language) => ({ ...strings_exports[language], ...strings_exports2[language], ...strings_exports4[language] });
    ctx.effect(() => ctx.locale.register(NAMESPACE, { en: inLanguage("en"), zh: inLanguage("zh") }));
    ctx.effect(() => addStyles(style_default5 + style_default2 + style_default3 + style_default + style_default4));
    ctx.inject([], (child) => addGuard(child));
    addToChat(ctx, "recall", "a way to add the marker, or the dialogs", addRecall);
    addToChat(ctx, "recovered", "a way to add data to the chat", addReplies);
  });
}
function addStyles(css) {
  const style = Object.assign(document.createElement("style"), { textContent: css });
  document.head.append(style);
  return () => style.remove();
}
function addToChat(ctx, feature, need, add) {
  ctx.inject(["uiConversation"], (chat) => {
    try {
      add(chat);
    } catch (error) {
      reportMissing(feature, `${need} (${error})`);
      throw error;
    }
  });
}
return module.exports } })
