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

// plugin/client/features.js
var primitives = __toESM(require("@deepseek-ai/dsh-client-ui-primitives"), 1);

// plugin/client/compat.js
async function call(ctx, name, payload, signal) {
  const { api: early, rpc } = ctx.connection;
  const endpoint = `channel-guard.${name}`;
  const result = await rpc.call(early ? `/${endpoint}` : "/api", endpoint, payload, signal);
  if (!result.ok) throw new HostError(result.error.message);
  return result.value;
}
var HostError = class extends Error {
};
var CHAT_ROWS = "conversation.chat.node";
var COMPOSER_DOCK = "conversation.input.dock";
var COMMAND_VIEW = "conversation.chat.commandview";
var OVERLAY = "shell.overlay";
function defineRow(ctx, { kind, on, id: idOf, view }, then) {
  function match(event) {
    const id = event.type === on && idOf(event);
    return id ? { id, role: "start" } : null;
  }
  const definition = {
    kind,
    target: "chat",
    start: () => ({}),
    update: ({ state }) => state,
    buildViewNode({ key, id, start }) {
      const row = start && view(start.event, start.location);
      return row ? { key, id, kind, target: "chat", location: { kind: "session" }, visibility: "visible", ...row } : null;
    }
  };
  for (const service2 of ["conversationEvents", "uiConversation"]) {
    ctx.inject([service2], (chat) => {
      const registry = chat[service2].events ?? chat[service2];
      registry.register({ ...definition, match: registry.forEvent ? { [on]: match } : match });
      then(chat, registry);
    });
  }
}
var firstShadowed = ({ surfaceOp }) => surfaceOp.startSeq ?? surfaceOp.start;
var useChat = (props, select) => props.useChat ? props.useChat(select) : props.useSession((it) => select(it.chat));
async function imageUrl(ctx, props, attachment) {
  return props.loadImage ? props.loadImage(attachment) : ctx.get("conversation").resolveImage(props.sessionId, attachment);
}
function showSession(ctx, sessionId) {
  const workspace = ctx.get("uiWorkspace");
  if (workspace?.openSession) workspace.openSession(sessionId);
  else ctx.get("sessions").open(sessionId);
}

// plugin/recovered/chunks.js
function chunksOfEvents(seqs, eventAt) {
  return seqs.map((seq) => {
    const event = eventAt(seq);
    return event?.type === "assistant/chunk" ? event.data.chunk : void 0;
  });
}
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
    const known = kind ? channels.find((channel2) => channel2.kind === kind) : channels[0];
    if (known) return isStart && known.isOpenedByUs ? [] : [moved(chunk, known)];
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
function runsOf(chunks) {
  const runs = [];
  let run;
  for (const chunk of chunks) {
    if (!chunk) return void 0;
    if (run?.type !== chunk.type || run.index !== chunk.index) runs.push(run = { ...chunk });
    else if (run.text !== void 0) run.text += chunk.text;
  }
  return runs;
}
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
  const runs = runsOf(readChunks());
  if (!runs) return void 0;
  const loggedProse = assembleProse(runs).filter(isVisibleProse);
  const addsUp = loggedProse.length === storedProse.length && loggedProse.every(({ type, text }, at) => type === storedProse[at].type && text === storedProse[at].text);
  if (!addsUp) return void 0;
  const routed = runs.flatMap(channelRouter());
  const prose = assembleProse(routed);
  const hasAnswer = prose.some((block) => block.type === "text" && isVisibleProse(block));
  if (!hasAnswer && isFinishedWithoutCalls(runs)) return void 0;
  if (routed.every((chunk, at) => chunk === runs[at])) return stored;
  return Object.freeze([...prose, ...stored.filter((block) => !isProse(block))].map((block) => Object.freeze({ ...block })));
}

// plugin/recovered/reply.js
var isProseType = (type) => type === "text" || type === "reasoning";
var textOfType = (blocks, type) => blocks.filter((block) => block.type === type).map((block) => block.text).join("").trim();
function recoverReply(stored, chunks) {
  const lostCalls = swallowedCalls(stored, chunks);
  const split = splitReply(stored, () => chunks) ?? stored;
  const answerDiffers = textOfType(split, "text") !== textOfType(stored, "text");
  const thoughtDiffers = textOfType(split, "reasoning") !== textOfType(stored, "reasoning");
  if (!answerDiffers && !thoughtDiffers) return lostCalls.length > 0 ? { lostCalls } : void 0;
  const answerWasHidden = answerDiffers && textOfType(stored, "text") === "";
  return {
    prose: split.filter((block) => isProseType(block.type) && block.text?.trim()),
    recovered: answerWasHidden ? "answer" : "thought",
    lostCalls
  };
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
    const known = dropped.get(chunk.index);
    const { id, name } = chunk.block ?? chunk;
    dropped.set(chunk.index, { id: known?.id || id, name: known?.name || name });
  }
  const wasStored = (id) => stored.some((block) => block.type === "tool-call" && block.id === id);
  return [...dropped.values()].filter(({ id }) => !wasStored(id)).map(({ name }) => name ?? "");
}

// plugin/client/recovered/replies.js
var findReplyDefinition = (definitions) => definitions.entries().find(({ kind }) => kind === "assistant-step");
function canCorrect(definition) {
  const isReplaceable = (name) => {
    const property = Object.getOwnPropertyDescriptor(definition, name);
    return typeof property?.value === "function" && property.writable === true;
  };
  return isReplaceable("buildLocationData") && isReplaceable("buildViewNode");
}
function correctReplies(definition, recoveries, reportMissing) {
  const { buildLocationData, buildViewNode } = definition;
  const corrected = /* @__PURE__ */ new WeakSet();
  let inForce = true;
  function correct(context, data) {
    if (!inForce || corrected.has(data)) return data;
    try {
      const reply = context.matches.findLast(({ event }) => event.seq === data.finalNode.seq)?.event;
      if (reply?.type !== "assistant/message") return data;
      if (!recoveries.has(reply)) recoveries.set(reply, examine(reply, context));
      const prose = recoveries.get(reply)?.prose;
      if (!prose) return data;
      const otherBlocks = data.blocks.filter((block) => !isProseType(block.kind));
      const blocks = [...prose.map(({ type, text }) => ({ kind: type, text })), ...otherBlocks];
      const result = { ...data, blocks, finalNode: { ...data.finalNode, blocks } };
      corrected.add(result);
      return result;
    } catch {
      reportMissing("stored replies and their chunks in a known form");
      return data;
    }
  }
  const buildStepData = (context, ...rest) => {
    const built = buildLocationData.call(definition, context, ...rest);
    if (!built?.value?.finalNode) return built;
    const value = correct(context, built.value);
    return value === built.value ? built : { ...built, value };
  };
  const buildRow = (context, ...rest) => {
    const row = buildViewNode.call(definition, context, ...rest);
    if (!row?.data?.finalNode) return row;
    const data = correct(context, row.data);
    return data === row.data ? row : { ...row, data, visibility: "visible" };
  };
  Object.assign(definition, { buildLocationData: buildStepData, buildViewNode: buildRow });
  return () => {
    inForce = false;
    if (definition.buildLocationData === buildStepData) definition.buildLocationData = buildLocationData;
    if (definition.buildViewNode === buildRow) definition.buildViewNode = buildViewNode;
  };
}
function examine(reply, context) {
  const stored = reply.data.message.content;
  if (Array.isArray(reply.data.stream)) return recoverReply(stored, chunksOfStream(reply.data.stream));
  if (reply.sourceEventSeqs) {
    const bySeq = new Map(context.matches.map(({ event }) => [event.seq, event]));
    return recoverReply(stored, chunksOfEvents(reply.sourceEventSeqs, (seq) => bySeq.get(seq)));
  }
  const looksDamaged = stored.length === 1 && stored[0].type === "reasoning";
  if (looksDamaged) throw new Error("The reply does not say where its chunks are.");
  return void 0;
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

// plugin/client/features.js
var service = (name, methods, features) => methods.map((method) => ({
  name: `${name}.${method}`,
  features,
  isMet: (ctx) => ctx.get(name)?.[method]
}));
var slot = (name, features) => ({ name: `the slot ${name}`, features, isMet: (ctx) => ctx.get("slots")?.spec(name) });
var component = (name, features) => ({ name: `the component ${name}`, features, isMet: () => primitives[name] });
var RECALL = ["recall", "recall-marker"];
var EVERYTHING = [...RECALL, "status", "recovered"];
var chatDefinitions = (ctx) => ctx.get("conversationEvents") ?? ctx.get("uiConversation")?.events;
var NEEDS = [
  ...service("connection", ["rpc"], [...RECALL, "status"]),
  ...service("locale", ["register", "bind"], EVERYTHING),
  ...service("slots", ["register", "inject"], EVERYTHING),
  slot(CHAT_ROWS, EVERYTHING),
  { name: "uiConversation.events", features: EVERYTHING, isMet: (ctx) => chatDefinitions(ctx)?.register },
  {
    name: "a definition of assistant-step that can be wrapped",
    features: ["recovered"],
    isMet: (ctx) => chatDefinitions(ctx).subscribe && canCorrect(findReplyDefinition(chatDefinitions(ctx)))
  },
  slot(COMMAND_VIEW, ["status"]),
  slot(COMPOSER_DOCK, ["status"]),
  component("Button", ["status"]),
  component("writeClipboard", ["status"]),
  ...service("slots", ["entries", "subscribe"], ["recall"]),
  slot(OVERLAY, ["recall"]),
  component("Button", ["recall"]),
  component("Modal", ["recall"]),
  component("Tooltip", ["recall"]),
  slot(COMPOSER_DOCK, ["recall-updates"]),
  ...service("sessions", ["binding"], ["recall-earlier-turns"]),
  ...service("sessions", ["list"], ["recall-open-copy"]),
  {
    name: "uiWorkspace.openSession",
    features: ["recall-open-copy"],
    isMet: (ctx) => ctx.get("uiWorkspace")?.openSession ?? ctx.get("sessions")?.open
  },
  { name: "commandUi.live", features: ["recall-command-check"], isMet: (ctx) => ctx.get("commandUi")?.live?.contributions }
];
function isMet(ctx, need) {
  try {
    return Boolean(need.isMet(ctx));
  } catch {
    return false;
  }
}
var reporters = 0;
var foundMissing = createStore(
  /** @type {Record<string, {feature: string, need: string} | undefined>} */
  {}
);
function missingReporter(feature) {
  const check = String(reporters++);
  return (need) => {
    const found = foundMissing.get();
    if ((found[check]?.need ?? null) !== need) foundMissing.set({ ...found, [check]: need ? { feature, need } : void 0 });
  };
}
var LONGEST_NAME = 120;
function missingFeatures(ctx) {
  const fromTable = NEEDS.filter((need) => !isMet(ctx, need)).flatMap(({ name, features }) => features.map((feature) => ({ feature, need: name })));
  const fromUse = Object.values(foundMissing.get()).filter((found) => found !== void 0);
  return [...fromTable, ...fromUse].map(({ feature, need }) => ({ feature, need: need.slice(0, LONGEST_NAME) }));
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
  async function report() {
    await Promise.allSettled([root.get("loader")?.await?.()]);
    const missing = missingFeatures(root);
    if (JSON.stringify(missing) === reported) return;
    reported = JSON.stringify(missing);
    await tellHost(root, missing);
  }
  let timer;
  function reportSoon() {
    clearTimeout(timer);
    timer = setTimeout(report, QUIET_MS);
  }
  root.on("internal/service", reportSoon);
  root.on("slots/changed", reportSoon);
  root.on("connection/reset", () => {
    reported = void 0;
    reportSoon();
  });
  root.effect(() => {
    reportSoon();
    const unsubscribe = foundMissing.subscribe(reportSoon);
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  });
}

// plugin/client/styles.js
function addStyles(ctx, css) {
  ctx.effect(() => {
    const style = Object.assign(document.createElement("style"), { textContent: css });
    document.head.append(style);
    return () => style.remove();
  });
}

// plugin/client/guard/command.js
var import_react = require("react");

// plugin/client/guard/strings.js
var NAMESPACE = "channel-guard";
var en = {
  dismiss: "Dismiss",
  "notice.restart": "Channel Guard patched Subscriptions. Restart DSH to load the patch.",
  "notice.unsupported": "Channel Guard does not support this version of Subscriptions.",
  "notice.failed": "Channel Guard could not patch Subscriptions.",
  "notice.sidecar": "Channel Guard’s sidecar cannot start.",
  "notice.rival": "Remove dsh-kimi-channel-guard: Channel Guard replaces it."
};
var zh = {
  dismiss: "关闭提示",
  "notice.restart": "Channel Guard 已修补 Subscriptions，请重启 DSH 使补丁生效。",
  "notice.unsupported": "Channel Guard 不支持此版本的 Subscriptions。",
  "notice.failed": "Channel Guard 未能修补 Subscriptions。",
  "notice.sidecar": "Channel Guard 的后台程序无法启动。",
  "notice.rival": "请卸载 dsh-kimi-channel-guard，Channel Guard 已取代它。"
};

// plugin/client/guard/command.js
var KIND = "channel-guard-command";
function addCommandRow(ctx) {
  const row = {
    kind: KIND,
    on: "command/run",
    id: ({ data }) => data.name === "channel-guard" && data.commandId,
    // Just above the host's row with the answer.
    view: ({ seq, data }) => ({ anchorSeq: seq - 0.1, data: { line: `/${data.name}${data.args ?? ""}` } })
  };
  const Line = ({ node }) => (0, import_react.createElement)("div", { className: "dcg-marker" }, (0, import_react.createElement)("span", null, node.data.line));
  defineRow(ctx, row, (chat) => chat.slots.inject(CHAT_ROWS, () => chat.slots.register({ name: CHAT_ROWS, key: KIND, locale: NAMESPACE }, Line)));
}

// plugin/client/guard/notice.js
var import_react3 = require("react");

// plugin/client/icon.js
var import_react2 = require("react");
var paths = {
  edit: "M2.2 13.8l.7-3.2 8-8a1.4 1.4 0 0 1 2 0l.5.5a1.4 1.4 0 0 1 0 2l-8 8zM9.7 3.8l2.5 2.5",
  recall: "M5.2 2.3L1.9 5.6l3.3 3.3M2.2 5.6h7.9a4 4 0 0 1 0 8H6",
  add: "M8 2.5v11M2.5 8h11",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3.2 8.4l3.2 3.2 6.4-7",
  dash: "M4 8h8",
  shield: "M8 1.6l5.3 1.9v4.2c0 3-2.1 5.4-5.3 6.7-3.2-1.3-5.3-3.7-5.3-6.7V3.5zM5.7 7.9l1.7 1.7 3-3.3",
  shieldOff: "M8 1.6l5.3 1.9v4.2c0 3-2.1 5.4-5.3 6.7-3.2-1.3-5.3-3.7-5.3-6.7V3.5zM5.8 7.7h4.4",
  clock: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 4.6V8l2.3 1.5",
  info: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 7.4v3.8M8 4.8v.1",
  warning: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 4.8v3.8M8 11.1v.1"
};
function icon(name) {
  return (0, import_react2.createElement)("svg", { className: "dcg-icon", viewBox: "0 0 16 16", "aria-hidden": true }, (0, import_react2.createElement)("path", { d: paths[name] }));
}

// plugin/client/guard/status.js
var PAUSE_MS = 2e3;
var LONGEST_PAUSE_MS = 3e4;
async function followStatus(ask, show, signal, page) {
  for (let pause = PAUSE_MS, last = "null"; !signal.aborted; await new Promise((resolve) => setTimeout(resolve, pause))) {
    if (page.hidden) continue;
    const status = await ask().catch(() => null);
    pause = status ? PAUSE_MS : Math.min(pause * 1.5, LONGEST_PAUSE_MS);
    const notice = status?.notice ?? null;
    if (JSON.stringify(notice) !== last) show(notice);
    last = JSON.stringify(notice);
  }
}

// plugin/client/guard/notice.js
function addNotice(ctx) {
  const shown = createStore(
    /** @type {import('./status.js').Notice | null} */
    null
  );
  ctx.effect(() => {
    const stop = new AbortController();
    followStatus(() => call(ctx, "status", {}), shown.set, stop.signal, document);
    return () => stop.abort();
  });
  function Notice({ t }) {
    const notice = (0, import_react3.useSyncExternalStore)(shown.subscribe, shown.get);
    if (!notice) return null;
    const reason = notice.kind !== "restart" && notice.kind !== "rival" && (0, import_react3.createElement)("p", { className: "dcg-reason" }, notice.reason);
    return (0, import_react3.createElement)(
      "div",
      { className: "dcg-notice", role: "alert" },
      icon("warning"),
      (0, import_react3.createElement)("div", null, (0, import_react3.createElement)("p", null, t(`notice.${notice.kind}`)), reason),
      (0, import_react3.createElement)("button", { type: "button", className: "dcg-button", "aria-label": t("dismiss"), onClick: () => shown.set(null) }, icon("close"))
    );
  }
  const name = "shell.overlay";
  ctx.slots.inject(name, () => ctx.slots.register({ name, id: "channel-guard.notice", locale: NAMESPACE }, Notice));
}

// plugin/client/guard/style.css
var style_default = "/* The notice */\n\n.dcg-notice {\n  position: fixed;\n  top: 10px;\n  left: 50%;\n  translate: -50%;\n  display: flex;\n  gap: 10px;\n  box-sizing: border-box;\n  width: max-content;\n  max-width: min(600px, 100vw - 32px);\n  padding: 12px 8px 12px 16px;\n  border: 1px solid var(--dsw-alias-border-l2);\n  border-radius: 14px;\n  background: var(--dsw-alias-bg-layer-2);\n  box-shadow: var(--dsw-shadow-lv3);\n  color: var(--dsw-alias-label-primary);\n  font-size: 14px;\n  line-height: 22px;\n  pointer-events: auto;\n  /* In Desktop the top of the window would take a click as the start of a drag. */\n  -webkit-app-region: no-drag;\n}\n.dcg-notice > .dcg-icon { margin-top: 3px; color: var(--dsw-alias-state-warn-label); }\n.dcg-notice > .dcg-button { margin-block: -3px; }\n.dcg-notice p { margin: 0; overflow-wrap: anywhere; }\n.dcg-reason { max-height: 30vh; overflow-y: auto; color: var(--dsw-alias-label-tertiary); font-size: 13px; line-height: 20px; white-space: pre-wrap; }\n";

// plugin/client/guard/index.js
function addGuard(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }));
  addStyles(ctx, style_default);
  addNotice(ctx);
  addCommandRow(ctx);
}

// plugin/client/recall/marker.js
var import_react4 = require("react");

// plugin/recall/placeholder.js
var ID_PREFIX = "channel-guard-recall-1-";
function isPlaceholder(event) {
  return event?.type === "user/message" && event.surfaceOp?.op === "replace" && String(event.data.id).startsWith(ID_PREFIX);
}

// plugin/client/recall/hidden-rows.js
var STAYS = /* @__PURE__ */ new Set(["compaction", "manual-compaction"]);
var SPOKEN = /* @__PURE__ */ new Set(["user", "steering", "turn-trigger", "assistant-step"]);
var quoted = (text) => `"${text.replace(/[^\w:-]/gu, (character) => `\\${character.codePointAt(0)?.toString(16)} `)}"`;
function hiddenRows(rows, { from, to }) {
  const turnOf = (row) => row.location?.turn?.turn;
  const inRange = (row) => row.anchorSeq >= from && row.anchorSeq < to;
  const whole = new Set(rows.filter(inRange).map(turnOf));
  for (const row of rows) if (row.anchorSeq < from && SPOKEN.has(row.kind)) whole.delete(turnOf(row));
  whole.delete(void 0);
  const selectors = [...whole].map((turn) => `[data-chat-turn="${turn}"]`);
  for (const row of rows) {
    const inWholeTurn = whole.has(turnOf(row));
    if (STAYS.has(row.kind) || !(inWholeTurn || inRange(row))) continue;
    selectors.push(`[data-chat-flow-key=${quoted(row.key)}]`);
    if (!inWholeTurn) selectors.push(`[data-chat-flow-key*=${quoted(JSON.stringify(row.key))}]`);
  }
  return selectors;
}

// plugin/client/recall/strings.js
var NAMESPACE2 = "channel-guard-recall";
var en2 = {
  edit: "Edit and resend",
  recall: "Recall",
  cancel: "Cancel",
  close: "Close",
  resend: "Save and resend",
  recallTitle: "Recall this message?",
  counting: "Counting the turns…",
  oneTurnGoes: "1 turn, from this message on, will leave the page and the model’s context.",
  turnsGo: "{count} turns, from this message on, will leave the page and the model’s context.",
  erasesNothing: "Nothing is erased on disk, and what tools have done is not undone.",
  text: "Message",
  image: "Image",
  addImages: "Add images",
  removeImage: "Remove {name}",
  alsoKept: "Also kept: {names}",
  marker: "Recalled messages are hidden from the model",
  restore: "Restore as a new session",
  restoredTitle: "Restored: {title}",
  failed: "That did not work: {detail}",
  "refused.busy": "The session is busy. Wait for it, or stop it, and try again.",
  "refused.queued": "A message is waiting in the queue. Send or remove it first.",
  "refused.recalled": "This message has already been recalled.",
  "refused.compacted": "This message is now part of a summary and can no longer be taken back.",
  "refused.changed": "The conversation has changed. Check the number of turns and confirm again.",
  "refused.format": "This session is in format {detail}, which Channel Guard does not know. Update the plugin.",
  "refused.archived": "This session is archived. Bring it back before you resend.",
  "refused.empty": "Write something or add an image.",
  "refused.noModel": "The session’s model is not available: {detail}",
  "refused.noVision": "{detail} does not accept images. Remove them, or pick another model.",
  "refused.tooManyImages": "A message can hold at most {detail} images.",
  "refused.imagesTooLarge": "The images of a message can total at most {detail} MiB.",
  "refused.badImage": "An image was not accepted: {detail}"
};
var zh2 = {
  edit: "编辑并重发",
  recall: "撤回",
  cancel: "取消",
  close: "关闭",
  resend: "保存并重发",
  recallTitle: "撤回这条消息？",
  counting: "正在统计轮数…",
  oneTurnGoes: "从这条消息起的 1 轮对话将从页面和模型上下文中移除。",
  turnsGo: "从这条消息起的 {count} 轮对话将从页面和模型上下文中移除。",
  erasesNothing: "磁盘上的记录不会被删除，工具已执行的操作也不会撤销。",
  text: "消息",
  image: "图片",
  addImages: "添加图片",
  removeImage: "移除 {name}",
  alsoKept: "一并保留：{names}",
  marker: "已撤回的消息对模型不可见",
  restore: "恢复为新会话",
  restoredTitle: "已恢复：{title}",
  failed: "操作失败：{detail}",
  "refused.busy": "会话正在运行。请等它结束或将其停止后重试。",
  "refused.queued": "队列中还有待发送的消息，请先发送或移除。",
  "refused.recalled": "这条消息已经撤回。",
  "refused.compacted": "这条消息已被压缩进摘要，无法再撤回。",
  "refused.changed": "对话已有变化，请核对轮数后再次确认。",
  "refused.format": "Channel Guard 不认识此会话的格式（{detail}），请更新插件。",
  "refused.archived": "此会话已归档，请先取消归档再重发。",
  "refused.empty": "请输入文字或添加图片。",
  "refused.noModel": "此会话的模型不可用：{detail}",
  "refused.noVision": "{detail} 不支持图片。请移除图片或换一个模型。",
  "refused.tooManyImages": "一条消息最多包含 {detail} 张图片。",
  "refused.imagesTooLarge": "一条消息的图片总大小不能超过 {detail} MiB。",
  "refused.badImage": "有图片未被接受：{detail}"
};

// plugin/client/recall/marker.js
var KIND2 = "channel-guard-recall";
var markerRow = {
  kind: KIND2,
  on: "user/message",
  id: (event) => isPlaceholder(event) && event.data.id,
  view: (event) => ({ anchorSeq: event.seq, data: { from: firstShadowed(event), to: event.seq } })
};
function addMarker(ctx, recall) {
  const Marker = (props) => (0, import_react4.createElement)(
    "div",
    { className: "dcg-marker" },
    (0, import_react4.createElement)(Curtain, props),
    (0, import_react4.createElement)("span", null, icon("recall"), recall.t("marker")),
    (0, import_react4.createElement)(Restore, { recall, sessionId: props.sessionId, seq: props.node.data.to })
  );
  ctx.slots.inject(CHAT_ROWS, () => ctx.slots.register({ name: CHAT_ROWS, key: KIND2, locale: NAMESPACE2 }, Marker));
}
function Curtain(props) {
  const { sessionId, node } = props;
  const order = useChat(props, (chat) => (
    /** @type {string[]} */
    chat.order
  ));
  const nodes = useChat(props, (chat) => chat.nodes);
  const rules = (0, import_react4.useMemo)(() => {
    const chat = `[data-dcg-session="${CSS.escape(sessionId)}"]`;
    const selectors = hiddenRows(order.map((key) => nodes.get(key)), node.data);
    return selectors.map((row) => `${chat} ${row}{display:none!important}`).join("");
  }, [order, nodes, node.data, sessionId]);
  const style = (0, import_react4.useRef)(
    /** @type {HTMLStyleElement | null} */
    null
  );
  (0, import_react4.useLayoutEffect)(() => style.current?.closest("[data-chat-flow]")?.setAttribute("data-dcg-session", sessionId), [sessionId]);
  return (0, import_react4.createElement)("style", { ref: style }, rules);
}
function Restore({ recall: { ctx, t, ask, useEnabled }, sessionId, seq }) {
  const enabled = useEnabled();
  const [{ pending, problem }, setState] = (0, import_react4.useState)(
    /** @type {{pending?: boolean, problem?: string}} */
    {}
  );
  async function restore() {
    setState({ pending: true });
    const { list } = ctx.get("sessions");
    const { title } = list.getSnapshot().byId[sessionId] ?? {};
    const { sessionId: restored, problem: problem2 } = await ask({ action: "restore", sessionId, seq, title: title && t("restoredTitle", { title }) });
    if (restored) await listed(list, restored);
    setState({ problem: problem2 });
    if (restored) showSession(ctx, restored);
  }
  return (0, import_react4.createElement)(
    "span",
    null,
    enabled && (0, import_react4.createElement)("button", { type: "button", disabled: pending, onClick: restore }, t("restore")),
    problem && (0, import_react4.createElement)("span", { className: "dcg-problem", role: "alert" }, problem)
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

// plugin/client/recall/message.js
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react7 = require("react");
var import_react_dom = require("react-dom");

// plugin/client/recall/dialog.js
var import_dsh_client_ui_primitives = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react5 = require("react");
function Dialog({ recall: { t, ask }, row, title, confirm, request, onClose, onFinish, children }) {
  const { sessionId, node: { data: { seq } } } = row;
  const [{ turns, problem, pending }, setState] = (0, import_react5.useState)(
    /** @type {{turns?: number, problem?: string, pending?: boolean}} */
    {}
  );
  (0, import_react5.useEffect)(() => void ask({ action: "preview", sessionId, seq }).then(setState), [ask, sessionId, seq]);
  const body = (0, import_react5.useRef)(
    /** @type {HTMLDivElement | null} */
    null
  );
  const controls = (selector) => (
    /** @type {HTMLElement[]} */
    [...body.current?.closest("[role=dialog]")?.querySelectorAll(selector) ?? []]
  );
  const [opener] = (0, import_react5.useState)(() => (
    /** @type {HTMLElement | null} */
    document.activeElement
  ));
  (0, import_react5.useEffect)(() => () => opener?.focus(), [opener]);
  (0, import_react5.useEffect)(() => {
    const { activeElement } = document;
    if (activeElement === opener || activeElement?.matches("body, :disabled")) controls("[data-modal-autofocus]")[0]?.focus();
  });
  function finish() {
    onFinish?.();
    onClose();
  }
  const ready = turns !== void 0 && !pending;
  async function submit() {
    if (!ready) return;
    setState({ turns, pending: true });
    const outcome = await request().then(
      (fields) => ask({ ...fields, sessionId, seq, turns }),
      (error) => ({ problem: t("failed", { detail: error.message }) })
    );
    if (outcome.problem) setState({ turns, ...outcome });
    else finish();
  }
  function onKeyDown(event) {
    const { key, ctrlKey, metaKey, shiftKey, nativeEvent } = event;
    if (nativeEvent.isComposing) return event.stopPropagation();
    if (key === "Enter" && (ctrlKey || metaKey)) {
      event.preventDefault();
      submit();
    }
    if (key !== "Tab" || event.defaultPrevented) return;
    const stops = controls(":is(button, textarea):enabled");
    if (shiftKey) stops.reverse();
    if (event.target !== stops.at(-1)) return;
    event.preventDefault();
    stops[0].focus();
  }
  function onClickCapture(event) {
    if (event.detail > 1 && !/** @type {Element} */
    event.target.closest("[role=dialog]")) event.stopPropagation();
  }
  const extent = turns === void 0 ? !problem && t("counting") : t(turns === 1 ? "oneTurnGoes" : "turnsGo", { count: turns });
  return (0, import_react5.createElement)("div", { hidden: true, onKeyDown, onClickCapture }, (0, import_react5.createElement)(import_dsh_client_ui_primitives.Modal, {
    open: true,
    title: t(title),
    closeLabel: t("close"),
    className: children ? "dcg-dialog dcg-wide" : "dcg-dialog",
    contentClassName: "dcg-scroll",
    onClose: () => pending || onClose(),
    footer: [
      (0, import_react5.createElement)(import_dsh_client_ui_primitives.Button, { key: "cancel", variant: "outline", disabled: pending, onClick: finish, ...!children && { "data-modal-autofocus": "" } }, t("cancel")),
      (0, import_react5.createElement)(import_dsh_client_ui_primitives.Button, { key: "confirm", variant: "primary", disabled: !ready, onClick: submit }, t(confirm))
    ]
  }, (0, import_react5.createElement)(
    "div",
    { className: "dcg-body", ref: body },
    children,
    (0, import_react5.createElement)("div", null, (0, import_react5.createElement)("p", { "aria-live": "polite" }, extent), (0, import_react5.createElement)("p", { className: "dcg-note" }, t("erasesNothing"))),
    problem && (0, import_react5.createElement)("p", { className: "dcg-problem", role: "alert" }, problem)
  )));
}

// plugin/client/recall/editor.js
var import_react6 = require("react");

// plugin/recall/text.js
var textOf = (content) => content.flatMap((block) => block.type === "text" ? block.text : []).join("\n");

// plugin/client/recall/editor.js
var nextKey = 0;
var draftOf = (content) => ({
  text: textOf(content),
  pictures: content.filter((block) => block.type === "image").map(({ attachment }) => ({ key: nextKey++, attachment }))
});
var upload = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve({ data: String(reader.result).replace(/^[^,]*,?/, ""), mediaType: file.type, name: file.name });
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(file);
});
function Editor({ recall, row, draft, setDraft, onClose }) {
  const { t } = recall;
  const content = row.node.data.content;
  const original = (0, import_react6.useMemo)(() => draftOf(content), [content]);
  const { text, pictures } = draft ?? original;
  const others = content.filter(({ type }) => type !== "text" && type !== "image").map((block) => block.attachment?.name ?? block.type);
  const picker = (0, import_react6.useRef)(
    /** @type {HTMLInputElement | null} */
    null
  );
  const field = (0, import_react6.useRef)(
    /** @type {HTMLTextAreaElement | null} */
    null
  );
  (0, import_react6.useEffect)(() => field.current?.setSelectionRange(field.current.value.length, field.current.value.length), []);
  const add = (files) => setDraft({ text, pictures: [...pictures, ...[...files].map((file) => ({ key: nextKey++, file }))] });
  const request = async () => ({
    action: "edit",
    text,
    keep: pictures.flatMap(({ attachment }) => attachment?.attachmentId ?? []),
    uploads: await Promise.all(pictures.flatMap(({ file }) => file ? upload(file) : []))
  });
  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") add(event.dataTransfer.files);
  }
  function onPaste(event) {
    const { files, types } = event.clipboardData;
    if (files.length) add(files);
    if (files.length && !types.includes("text/plain")) event.preventDefault();
  }
  return (0, import_react6.createElement)(
    "div",
    { hidden: true, onPaste, onDragEnter: onDrag, onDragOver: onDrag, onDragLeave: onDrag, onDrop: onDrag },
    (0, import_react6.createElement)(
      Dialog,
      { recall, row, title: "edit", confirm: "resend", request, onClose, onFinish: () => setDraft(null) },
      (0, import_react6.createElement)("textarea", {
        ref: field,
        value: text,
        "aria-label": t("text"),
        "data-modal-autofocus": "",
        onChange: (event) => setDraft({ text: event.target.value, pictures })
      }),
      (0, import_react6.createElement)(
        "div",
        { className: "dcg-pictures" },
        pictures.map((picture) => (0, import_react6.createElement)(Thumbnail, {
          key: picture.key,
          recall,
          row,
          picture,
          onRemove: () => setDraft({ text, pictures: pictures.filter((other) => other !== picture) })
        })),
        (0, import_react6.createElement)("button", { type: "button", className: "dcg-add", title: t("addImages"), "aria-label": t("addImages"), onClick: () => picker.current?.click() }, icon("add")),
        (0, import_react6.createElement)("input", {
          ref: picker,
          type: "file",
          accept: "image/*",
          multiple: true,
          hidden: true,
          onChange: ({ target }) => {
            add(target.files ?? []);
            target.value = "";
          }
        })
      ),
      others.length > 0 && (0, import_react6.createElement)("p", { className: "dcg-note" }, t("alsoKept", { names: others.join(", ") }))
    )
  );
}
function Thumbnail({ recall: { ctx, t }, row, picture: { attachment, file }, onRemove }) {
  const [src, setSrc] = (0, import_react6.useState)(
    /** @type {string | undefined} */
    void 0
  );
  (0, import_react6.useEffect)(() => {
    if (!file) {
      imageUrl(ctx, row, attachment).then(setSrc, () => {
      });
      return;
    }
    const url = URL.createObjectURL(file);
    setSrc(url);
    return () => URL.revokeObjectURL(url);
  }, [attachment, file]);
  const name = (file ?? attachment).name || t("image");
  return (0, import_react6.createElement)(
    "div",
    { className: "dcg-picture" },
    src ? (0, import_react6.createElement)("img", { src, alt: name, title: name, onError: () => setSrc(void 0) }) : (0, import_react6.createElement)("span", { role: "img", "aria-label": name }, name),
    (0, import_react6.createElement)("button", { type: "button", "aria-label": t("removeImage", { name }), onClick: onRemove }, icon("close"))
  );
}

// plugin/client/recall/message.js
var PRIORITY = -7.31;
function addMessageButtons(ctx, recall) {
  if (![import_dsh_client_ui_primitives2.Button, import_dsh_client_ui_primitives2.Modal, import_dsh_client_ui_primitives2.Tooltip, ctx.slots.entries, ctx.slots.subscribe].every(Boolean)) return;
  for (const key of ["user", "steering"]) {
    ctx.slots.inject(CHAT_ROWS, () => {
      let inner;
      let unwrap;
      function wrap() {
        const next = ctx.slots.entries(CHAT_ROWS).find(({ options }) => options.key === key && (options.priority ?? 0) > PRIORITY);
        if (next === inner) return;
        inner = next;
        unwrap?.();
        unwrap = void 0;
        if (!next || next.children) return;
        const { component: component2, locale = NAMESPACE2, inject, store } = next;
        const Wrapped = (row) => (0, import_react7.createElement)(Message, { recall, row }, (0, import_react7.createElement)(component2, row));
        unwrap = ctx.slots.register({ name: CHAT_ROWS, key, priority: PRIORITY, locale, inject, store }, Wrapped);
      }
      wrap();
      const unsubscribe = ctx.slots.subscribe(CHAT_ROWS, wrap);
      return () => {
        unsubscribe();
        unwrap?.();
      };
    });
  }
}
function Message({ recall, row, children }) {
  const enabled = recall.useEnabled();
  const [open, setOpen] = (0, import_react7.useState)(
    /** @type {'edit' | 'recall' | null} */
    null
  );
  const [draft, setDraft] = (0, import_react7.useState)(
    /** @type {import('./editor.js').Draft | null} */
    null
  );
  const frame = (0, import_react7.useRef)(
    /** @type {HTMLDivElement | null} */
    null
  );
  const [seat] = (0, import_react7.useState)(() => Object.assign(document.createElement("span"), { className: "dcg-actions" }));
  (0, import_react7.useLayoutEffect)(() => {
    if (!enabled) return seat.remove();
    if (seat.isConnected) return;
    const copy = [...frame.current?.querySelectorAll("button") ?? []].at(-1);
    if (copy) copy.before(seat);
    else frame.current?.append(seat);
  });
  const buttons = (
    /** @type {const} */
    ["edit", "recall"].map((action) => (0, import_react7.createElement)(
      import_dsh_client_ui_primitives2.Tooltip,
      { key: action, label: recall.t(action), side: "bottom" },
      (0, import_react7.createElement)("button", { type: "button", className: "dcg-button", "aria-label": recall.t(action), onClick: () => setOpen(action) }, icon(action))
    ))
  );
  const dialog = { recall, row, onClose: () => setOpen(null) };
  return (0, import_react7.createElement)(
    "div",
    { className: "dcg-message", ref: frame },
    children,
    (0, import_react_dom.createPortal)(buttons, seat),
    open === "recall" && (0, import_react7.createElement)(Dialog, { ...dialog, title: "recallTitle", confirm: "recall", request: async () => ({ action: "recall" }) }),
    open === "edit" && (0, import_react7.createElement)(Editor, { ...dialog, draft, setDraft })
  );
}

// plugin/client/recall/service.js
var import_react8 = require("react");
function recallService(ctx) {
  const t = ctx.locale.bind(NAMESPACE2);
  const enabled = createStore(false);
  let probing;
  function probe() {
    probing ??= call(ctx, "recall", { action: "ping" }).then(() => true, () => false).then((answered) => {
      probing = void 0;
      enabled.set(answered);
    });
  }
  ctx.on("connection/reset", probe);
  ctx.effect(() => {
    addEventListener("focus", probe);
    return () => removeEventListener("focus", probe);
  });
  return {
    ctx,
    t,
    /** A hook: whether the recall row is running. */
    useEnabled() {
      (0, import_react8.useEffect)(probe, []);
      return (0, import_react8.useSyncExternalStore)(enabled.subscribe, enabled.get);
    },
    /**
     * Gives the action's result, or a `problem` worded for the user.
     * @param {object} request
     * @returns {Promise<{problem?: string, turns?: number, sessionId?: string}>}
     */
    async ask(request) {
      try {
        const { refused, ...result } = await call(ctx, "recall", request);
        if (!refused) return result;
        const code = (
          /** @type {import('../../recall/refusal.js').RefusalCode} */
          refused.code
        );
        return { problem: t(`refused.${code}`, refused), ...code === "changed" && { turns: Number(refused.detail) } };
      } catch (error) {
        probe();
        return { problem: t("failed", { detail: (
          /** @type {Error} */
          error.message
        ) }) };
      }
    }
  };
}

// plugin/client/recall/style.css
var style_default2 = "/* A message's buttons */\n\n.dcg-message { display: contents; }\n.dcg-actions { display: flex; justify-content: flex-end; gap: inherit; }\n/* Out of the layout and of no size, yet still a stop for the Tab key. A screen without hover always shows them. */\n@media (hover: hover) {\n  .dcg-message:not(:hover, :focus-within) .dcg-actions { position: absolute; }\n  .dcg-message:not(:hover, :focus-within) .dcg-button { width: 0; }\n}\n\n/* The marker */\n\n.dcg-marker > span:empty { display: none; }\n.dcg-marker .dcg-icon { width: 12px; height: 12px; }\n.dcg-marker button { padding: 0; border: none; background: none; color: var(--dsw-alias-label-secondary); font: inherit; cursor: pointer; }\n.dcg-marker button:hover { text-decoration: underline; }\n.dcg-marker button:disabled { opacity: 0.5; cursor: progress; }\n\n/* The dialogs */\n\n.dcg-dialog[role] { width: min(420px, 100%); max-height: 100%; }\n.dcg-wide[role] { width: min(600px, 100%); }\n.dcg-scroll { min-height: 0; overflow-y: auto; }\n.dcg-body { display: grid; gap: 12px; margin-top: -16px; color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 22px; }\n.dcg-body p { margin: 0; }\n.dcg-note { color: var(--dsw-alias-label-tertiary); font-size: 13px; overflow-wrap: anywhere; }\n.dcg-body textarea {\n  box-sizing: border-box;\n  width: 100%;\n  min-height: 112px;\n  max-height: 40vh;\n  padding: 10px 14px;\n  border: 1px solid var(--dsw-alias-border-l2);\n  border-radius: 14px;\n  outline: none;\n  background: none;\n  color: inherit;\n  font: inherit;\n  field-sizing: content;\n  resize: none;\n}\n.dcg-body textarea:focus { border-color: var(--dsw-alias-label-tertiary); }\n\n.dcg-pictures { display: flex; flex-wrap: wrap; gap: 10px; }\n.dcg-picture { position: relative; }\n.dcg-picture > :first-child, .dcg-add {\n  display: grid;\n  place-items: center;\n  box-sizing: border-box;\n  width: 64px;\n  height: 64px;\n  overflow: hidden;\n  border: 1px solid var(--dsw-alias-border-l2);\n  border-radius: 14px;\n  font-size: 11px;\n  line-height: 14px;\n  object-fit: cover;\n  overflow-wrap: anywhere;\n}\n.dcg-picture span { padding: 4px; color: var(--dsw-alias-label-tertiary); }\n.dcg-add { border-style: dashed; border-color: var(--dsw-alias-border-l3); background: none; color: var(--dsw-alias-label-tertiary); cursor: pointer; }\n.dcg-add:hover { background: var(--dsw-alias-interactive-bg-hover); }\n.dcg-picture button {\n  position: absolute;\n  top: -5px;\n  right: -5px;\n  display: grid;\n  place-items: center;\n  width: 20px;\n  height: 20px;\n  padding: 0;\n  border: none;\n  border-radius: 50%;\n  background: var(--dsw-alias-button-contrast-fill);\n  color: var(--dsw-alias-label-primary-inverted);\n  cursor: pointer;\n}\n.dcg-picture .dcg-icon { width: 12px; height: 12px; stroke-width: 1.8; }\n";

// plugin/client/recall/index.js
function addRecall(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE2, { en: en2, zh: zh2 }));
  addStyles(ctx, style_default2);
  defineRow(ctx, markerRow, (chat) => {
    const recall = recallService(chat);
    addMarker(chat, recall);
    addMessageButtons(chat, recall);
  });
}

// plugin/client/recovered/note.js
var import_react9 = require("react");
var NOTE_KIND = "channel-guard-recovered";
var JUST_AFTER_REPLY = 0.01;
function noteRow(recoveries) {
  return {
    kind: NOTE_KIND,
    on: "assistant/message",
    id: (reply) => reply.surfaceOp === "append" && String(reply.seq),
    view(reply, location) {
      const recovery = recoveries.get(reply);
      if (!recovery) return void 0;
      const { recovered, lostCalls } = recovery;
      const turnGoesOn = reply.data.message.content.some((block) => block.type === "tool-call");
      const foldsWithReply = turnGoesOn && lostCalls.length === 0;
      return { anchorSeq: reply.seq + JUST_AFTER_REPLY, data: { recovered, lostCalls }, ...foldsWithReply && { location } };
    }
  };
}
function Note({ node, t }) {
  const { recovered, lostCalls } = node.data;
  return (0, import_react9.createElement)(
    "div",
    { className: "dcg-recovered" },
    recovered && (0, import_react9.createElement)("p", { title: t("why") }, icon("shield"), t(`recovered.${recovered}`)),
    lostCalls.map((name, at) => (0, import_react9.createElement)("p", { key: at, className: "dcg-lost-call" }, icon("warning"), name ? t("lostCall", { name }) : t("lostUnnamedCall")))
  );
}

// plugin/client/recovered/strings.js
var NAMESPACE3 = "channel-guard-recovered";
var en3 = {
  "recovered.answer": "Answer recovered by Channel Guard",
  "recovered.thought": "Thought separated by Channel Guard",
  why: "Subscriptions stored parts of this reply as one. They are shown apart, and the stored session is unchanged.",
  lostCall: "The model called the tool {name} here, but the call was lost and never ran.",
  lostUnnamedCall: "The model called a tool here, but the call was lost and never ran."
};
var zh3 = {
  "recovered.answer": "回答已由 Channel Guard 找回",
  "recovered.thought": "思考已由 Channel Guard 分离",
  why: "Subscriptions 把这条回复的几个部分混存在了一起。这里只是分开显示，会话记录没有改动。",
  lostCall: "模型在这里调用了 {name} 工具，但调用丢失，没有执行。",
  lostUnnamedCall: "模型在这里调用了一个工具，但调用丢失，没有执行。"
};

// plugin/client/recovered/style.css
var style_default3 = "/* It sits closer to its reply than DSH's rows do to each other. */\n.dcg-recovered { display: grid; gap: 2px; justify-items: start; margin: -10px 0 -6px; }\n.dcg-recovered p { display: flex; gap: 6px; margin: 0; color: var(--dsw-alias-label-tertiary); font-size: 12px; line-height: 20px; overflow-wrap: anywhere; }\n.dcg-recovered .dcg-icon { width: 14px; height: 14px; margin-top: 3px; }\n.dcg-recovered .dcg-lost-call { color: var(--dsw-alias-label-secondary); font-size: 13px; }\n.dcg-lost-call .dcg-icon { color: var(--dsw-alias-state-warn-label); }\n";

// plugin/client/recovered/index.js
function addRecovered(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE3, { en: en3, zh: zh3 }));
  addStyles(ctx, style_default3);
  const recoveries = /* @__PURE__ */ new WeakMap();
  const reportMissing = missingReporter("recovered");
  const correct = (definition) => canCorrect(definition) ? correctReplies(definition, recoveries, reportMissing) : void 0;
  defineRow(ctx, noteRow(recoveries), (chat, definitions) => {
    chat.slots.inject(CHAT_ROWS, () => chat.slots.register({ name: CHAT_ROWS, key: NOTE_KIND, locale: NAMESPACE3 }, Note));
    chat.effect(() => followReplyDefinition(definitions, correct));
  });
}
function followReplyDefinition(definitions, use) {
  let current;
  let undo;
  function look() {
    const found = findReplyDefinition(definitions);
    if (found === current) return;
    undo?.();
    current = found;
    undo = found && use(found);
  }
  look();
  const unsubscribe = definitions.subscribe(look);
  return () => {
    unsubscribe();
    undo?.();
  };
}

// plugin/client/style.css
var style_default4 = '/* The styles that more than one feature uses. */\n\n.dcg-icon {\n  flex: none;\n  width: 16px;\n  height: 16px;\n  fill: none;\n  stroke: currentColor;\n  stroke-width: 1.3;\n  stroke-linecap: round;\n  stroke-linejoin: round;\n}\n\n.dcg-button {\n  display: inline-flex;\n  flex: none;\n  align-items: center;\n  justify-content: center;\n  width: 28px;\n  height: 28px;\n  padding: 0;\n  overflow: hidden;\n  border: none;\n  border-radius: var(--dsw-radius-sm, 28px);\n  background: none;\n  color: var(--dsw-alias-label-tertiary);\n  cursor: pointer;\n}\n.dcg-button:hover {\n  background: var(--dsw-alias-interactive-bg-hover);\n  color: var(--dsw-alias-label-secondary);\n}\n\n.dcg-problem { color: var(--dsw-alias-state-error-primary); overflow-wrap: anywhere; }\n\n/* A line across the chat with a label in its middle. */\n.dcg-marker, .dcg-marker > span { display: flex; align-items: center; gap: 6px; }\n.dcg-marker { gap: 10px; color: var(--dsw-alias-label-tertiary); font-size: 12px; line-height: 20px; }\n.dcg-marker::before, .dcg-marker::after { content: ""; flex: 1; border-top: 1px solid var(--dsw-alias-border-l2); }\n';

// plugin/client/index.js
var SERVICES = ["slots", "locale", "connection"];
function apply(root) {
  root.inject([], (ctx) => reportMissingFeatures(ctx));
  root.inject(SERVICES, (ctx) => addStyles(ctx, style_default4));
  root.inject(SERVICES, (ctx) => addGuard(ctx));
  root.inject(SERVICES, (ctx) => addRecall(ctx));
  root.inject(SERVICES, (ctx) => addRecovered(ctx));
}
return module.exports } })
