// Built from plugin/index.js by npm run build:client.
// These are read now, so that an upgrade or an uninstall under a running DSH cannot take them away.
const readAtBoot = (file) => process.getBuiltinModule("node:fs").readFileSync(new URL(file, import.meta.url));
const manifestAtBoot = JSON.parse(String(readAtBoot("../../manifest.json")).trim());
const laterBytes = readAtBoot("bundle-later.js");
let bootModules, laterModules;
function loadLater(path) {
  laterModules ??= process.getBuiltinModule("node:vm").compileFunction(
    laterBytes + "return later.default",
    ["bootModules", "manifestAtBoot", "importMeta"],
    { filename: new URL("bundle-later.js", import.meta.url).href },
  )(bootModules, manifestAtBoot, import.meta);
  return laterModules[path]();
}
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __commonJS = (cb, mod) => function __require() {
  try {
    return mod || (0, cb[__getOwnPropNames(cb)[0]])((mod = { exports: {} }).exports, mod), mod.exports;
  } catch (e) {
    throw mod = 0, e;
  }
};
var __export = (target, all) => {
  for (var name3 in all)
    __defProp(target, name3, { get: all[name3], enumerable: true });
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

// other:plugin/wording/problems.js
var require_problems = __commonJS({
  "other:plugin/wording/problems.js"(exports, module) {
    module.exports = loadLater("plugin/wording/problems.js");
  }
});

// other:plugin/wording/strings.js
var require_strings = __commonJS({
  "other:plugin/wording/strings.js"(exports, module) {
    module.exports = loadLater("plugin/wording/strings.js");
  }
});

// other:plugin/host/activation/inspector.js
var require_inspector = __commonJS({
  "other:plugin/host/activation/inspector.js"(exports, module) {
    module.exports = loadLater("plugin/host/activation/inspector.js");
  }
});

// other:plugin/host/activation/activate.js
var require_activate = __commonJS({
  "other:plugin/host/activation/activate.js"(exports, module) {
    module.exports = loadLater("plugin/host/activation/activate.js");
  }
});

// other:plugin/host/obtain.js
var require_obtain = __commonJS({
  "other:plugin/host/obtain.js"(exports, module) {
    module.exports = loadLater("plugin/host/obtain.js");
  }
});

// other:plugin/host/words.js
var require_words = __commonJS({
  "other:plugin/host/words.js"(exports, module) {
    module.exports = loadLater("plugin/host/words.js");
  }
});

// other:plugin/host/live.js
var require_live = __commonJS({
  "other:plugin/host/live.js"(exports, module) {
    module.exports = loadLater("plugin/host/live.js");
  }
});

// other:plugin/host/answers.js
var require_answers = __commonJS({
  "other:plugin/host/answers.js"(exports, module) {
    module.exports = loadLater("plugin/host/answers.js");
  }
});

// other:plugin/recall/actions.js
var require_actions = __commonJS({
  "other:plugin/recall/actions.js"(exports, module) {
    module.exports = loadLater("plugin/recall/actions.js");
  }
});

// other:plugin/recall/forks.js
var require_forks = __commonJS({
  "other:plugin/recall/forks.js"(exports, module) {
    module.exports = loadLater("plugin/recall/forks.js");
  }
});

// other:plugin/recall/titles.js
var require_titles = __commonJS({
  "other:plugin/recall/titles.js"(exports, module) {
    module.exports = loadLater("plugin/recall/titles.js");
  }
});

// plugin/features.js
var features_exports = {};
__export(features_exports, {
  FEATURES: () => FEATURES,
  checkFeatures: () => checkFeatures,
  dshVersion: () => dshVersion,
  hostStarted: () => hostStarted,
  missingFeatures: () => missingFeatures,
  reportMissing: () => reportMissing,
  takePageReport: () => takePageReport
});

// plugin/compat.js
var compat_exports = {};
__export(compat_exports, {
  openAgent: () => openAgent,
  readEvents: () => readEvents,
  readEventsById: () => readEventsById,
  serve: () => serve,
  tellPages: () => tellPages
});

// plugin/host/log.js
var log_exports = {};
__export(log_exports, {
  note: () => note,
  oneLine: () => oneLine,
  printWarning: () => printWarning,
  safely: () => safely,
  warn: () => warn
});
var UNPRINTABLE = /[^ -~\xa0-\u2027\u202f-\u2065\u206a-\uffff]+/g;
var oneLine = (text) => text.replace(UNPRINTABLE, " ");
var printWarning = (message) => console.error("%s", `[channel-guard] ${oneLine(message)}`);
function warn(ctx, message) {
  printWarning(message);
  log(ctx, "warn", message);
}
var note = (ctx, message) => log(ctx, "info", message);
function log(ctx, level, message) {
  try {
    ctx.logger[level]("%s", oneLine(message));
  } catch {
  }
}
async function safely(ctx, consequence, work) {
  try {
    await work();
  } catch (error) {
    warn(ctx, `${consequence}: ${error}`);
  }
}

// plugin/compat.js
function serve(ctx, handlers) {
  ctx.inject(["connection"], (web) => {
    for (const [name3, handler] of Object.entries(handlers)) {
      web.connection.fetch.register({
        path: `/api/channel-guard.${name3}`,
        methods: ["POST"],
        requestBody: "buffered",
        async fetch(request) {
          const call = await request.json().catch(() => null);
          if (typeof call?.rpcId !== "string") return new Response("the body is not a JSON client-request", { status: 400 });
          const result = await resultOf(handler, call.payload, request.signal);
          return Response.json({ type: "server-response", rpcId: call.rpcId, result });
        }
      });
    }
  });
}
var tellPages = (ctx) => safely(ctx, "The open pages were not told of a change", () => ctx.parallel("commands/change"));
async function resultOf(handler, payload, signal) {
  try {
    return { ok: true, value: await handler(payload, signal) };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return { ok: false, error: { code: "internal", message, details: {} } };
  }
}
async function openAgent(ctx, sessionId) {
  const { agent, error } = await ctx.get("sessionController").resolveAgent(sessionId);
  if (error) throw new Error(error.message);
  return agent;
}
var readEvents = (ctx, session) => readEventsById(ctx, session.id);
async function readEventsById(ctx, sessionId) {
  const observation = await ctx.get("sessionQuery").observeSession(sessionId, { projectionMode: "none" });
  try {
    return observation.events;
  } finally {
    observation[Symbol.dispose]();
  }
}

// plugin/features.js
var canServe = (ctx) => Boolean(ctx.get("connection").fetch.register);
var canReadLogs = (ctx) => Boolean(ctx.get("sessionQuery").observeSession);
var hasKnownFormat = ({ session }) => session.header.version === 4;
var hasAll = (object, ...names) => names.every((name3) => object?.[name3] !== void 0);
var ifPresentHas = (service, ...methods) => (ctx) => !ctx.get(service) || hasAll(ctx.get(service), ...methods);
var NEEDS = [
  { row: "guard", feature: "live-guard", need: "llm.stream", isMet: (ctx) => ctx.get("llm").stream },
  { row: "guard", feature: "healing", need: "sessions.get and sessions.list", isMet: (ctx) => ctx.get("sessions").get && ctx.get("sessions").list },
  { row: "guard", feature: "healing", need: "sessionQuery.observeSession", isMet: canReadLogs },
  { row: "guard", feature: "command", need: "commands.register", webOnly: true, isMet: (ctx) => ctx.get("commands").register },
  { row: "guard", feature: "status", need: "connection.fetch", webOnly: true, isMet: canServe },
  { row: "recall", feature: "recall", need: "connection.fetch", webOnly: true, isMet: canServe },
  { row: "recall", feature: "recall", need: "sessionController.resolveAgent", webOnly: true, isMet: (ctx) => ctx.get("sessionController").resolveAgent },
  { row: "recall", feature: "recall", need: "sessionQuery.observeSession", webOnly: true, isMet: canReadLogs },
  { row: "recall", feature: "recall", need: "sessions.flush", webOnly: true, isMet: (ctx) => ctx.get("sessions").flush },
  {
    row: "recall",
    feature: "recall-edit",
    need: "attachments.admitPromptContent, validateImage and imageLimits",
    webOnly: true,
    isMet: (ctx) => hasAll(ctx.get("attachments"), "admitPromptContent", "validateImage", "imageLimits")
  },
  { row: "recall", feature: "recall-edit", need: "llm.resolveModelInfo", webOnly: true, isMet: (ctx) => ctx.get("llm").resolveModelInfo },
  { row: "recall", feature: "recall-edit", need: "sessionReferenceResolver.prepare", webOnly: true, isMet: ifPresentHas("sessionReferenceResolver", "prepare") },
  { row: "recall", feature: "recall-titles", need: "sessionTitle.get and refresh", isMet: ifPresentHas("sessionTitle", "get", "refresh") },
  { row: "recall", feature: "recall-open-copy", need: "sessionTitle.rename", webOnly: true, isMet: ifPresentHas("sessionTitle", "rename") },
  { row: "recall", feature: "recall-open-copy", need: "sessionController.fork", webOnly: true, isMet: (ctx) => ctx.get("sessionController").fork }
];
var AGENT_NEEDS = [
  { row: "guard", feature: "healing", need: "session format 4", isMet: hasKnownFormat },
  { row: "recall", feature: "recall", need: "session format 4", isMet: hasKnownFormat },
  { row: "recall", feature: "recall", need: "session.surface and session.append", isMet: ({ session }) => session.surface?.nodes && session.append },
  {
    row: "recall",
    feature: "recall",
    need: "agent.runMaintenance, whenIdle, followup, steer, inject and inbox",
    isMet: (agent) => hasAll(agent, "runMaintenance", "whenIdle", "followup", "steer", "inject") && hasAll(agent.inbox, "nextTurn", "nextStep", "remove")
  },
  // Without these, a subagent that an edit's turn forks would get the recalled turns.
  {
    row: "recall",
    feature: "recall-edit",
    need: "session.inheritedEventCount and the source of agent/created",
    isMet: ({ session }, source) => source && hasAll(session, "inheritedEventCount")
  }
];
var FEATURES = [...NEEDS, ...AGENT_NEEDS].map(({ feature }) => feature);
var MOST_MISSING = 50;
var LONGEST_NAME = 120;
var missingByHost = /* @__PURE__ */ new WeakMap();
function missingFeatures(ctx) {
  const host = ctx[/* @__PURE__ */ Symbol.for("cordis.root")] ?? ctx.root ?? ctx;
  const missing = missingByHost.get(host) ?? [];
  missingByHost.set(host, missing);
  return missing;
}
async function checkFeatures(ctx, row) {
  checkFirstAgent(ctx, row);
  let disposed = false;
  ctx.effect(() => () => disposed = true);
  await hostStarted(ctx);
  const servesPage = Boolean(ctx.get("connection") ?? ctx.get("webServer"));
  for (const { feature, need, isMet } of NEEDS.filter((it) => it.row === row && (servesPage || !it.webOnly))) {
    if (!disposed) await checkNeed(ctx, feature, need, () => isMet(ctx));
  }
}
function checkNeed(ctx, feature, need, isMet) {
  try {
    if (isMet()) return void 0;
  } catch {
  }
  return reportMissing(ctx, feature, need);
}
function checkFirstAgent(ctx, row) {
  function check({ agent: agent2, source }) {
    stopListening();
    for (const { feature, need, isMet } of AGENT_NEEDS.filter((it) => it.row === row)) {
      checkNeed(ctx, feature, need, () => isMet(agent2, source));
    }
  }
  const stopListening = ctx.on("agent/created", check, { global: true });
  const agent = ctx.get("agents")?.list?.()[0];
  if (agent) check({ agent, source: "resume" });
}
function reportMissing(ctx, feature, need, half = "host") {
  return safely(ctx, `DSH lacks ${need}, which could not be reported`, async () => {
    const missing = missingFeatures(ctx);
    if (missing.length >= MOST_MISSING || missing.some((it) => it.feature === feature && it.need === need)) return;
    missing.push({ feature, need, half });
    tellPages(ctx);
    const [{ featureName }, { english }, dsh] = await Promise.all([Promise.resolve().then(() => __toESM(require_problems(), 1)), Promise.resolve().then(() => __toESM(require_strings(), 1)), dshVersion(ctx)]);
    const cause = `because ${half === "page" ? "its page" : "it"} lacks ${need}`;
    warn(ctx, `Not available on ${dsh ? `DSH ${dsh}` : "this DSH"}: ${featureName(feature, english)}, ${cause}. Look for an update of Channel Guard.`);
  });
}
async function hostStarted(ctx) {
  const startingRows = () => ctx.get("loader")?.getTasks?.() ?? [];
  for (let rows = startingRows(); rows.length > 0; rows = startingRows()) await Promise.allSettled(rows);
}
async function dshVersion(ctx) {
  try {
    return (await ctx.get("loader").import("@deepseek-ai/dsh-llm")).APP_IDENTITY.version;
  } catch {
    return void 0;
  }
}
async function takePageReport(ctx, payload) {
  const isName = (value) => typeof value === "string" && value.length <= LONGEST_NAME;
  const missing = payload?.missing;
  if (!Array.isArray(missing) || !missing.every((it) => isName(it?.feature) && isName(it.need))) {
    throw new Error(`The payload must be {missing: [{feature, need}]}, with names of at most ${LONGEST_NAME} characters.`);
  }
  for (const { feature, need } of missing) await reportMissing(ctx, feature, need, "page");
  return {};
}

// plugin/host/index.js
var host_exports = {};
__export(host_exports, {
  apply: () => apply,
  name: () => name
});

// plugin/host/activation/modules.js
var modules_exports = {};
__export(modules_exports, {
  LoadedModules: () => LoadedModules,
  SUBSCRIPTIONS: () => SUBSCRIPTIONS,
  allLoadedBlocks: () => allLoadedBlocks,
  areSameModules: () => areSameModules,
  blocksIn: () => blocksIn,
  exportClassOf: () => exportClassOf,
  hasRightBlock: () => hasRightBlock,
  newestInstances: () => newestInstances
});

// patch/js/loaded.js
var loaded_exports = {};
__export(loaded_exports, {
  LOADED_BLOCKS: () => LOADED_BLOCKS,
  loadBlock: () => loadBlock
});
var LOADED_BLOCKS = /* @__PURE__ */ Symbol.for("dsh-channel-guard.loaded-blocks.v1");
var PUT_THERE_BY = /* @__PURE__ */ Symbol.for("dsh-channel-guard.put-there-by.v1");
function loadBlock(url, id, wraps) {
  const loaded = (
    /** @type {any} */
    globalThis[LOADED_BLOCKS] ??= /* @__PURE__ */ new Set()
  );
  const layers = [];
  const record = {
    url,
    id,
    fixes: wraps.map(({ fix }) => fix),
    wrappers: [],
    originals: [],
    remove() {
      loaded.delete(record);
      for (const { takeOff } of [...layers].reverse()) takeOff();
    },
    putBack() {
      loaded.add(record);
      for (const { putOn } of layers) putOn();
    }
  };
  loaded.add(record);
  for (const { get, set, wrap } of wraps) {
    const displaced = get();
    const original = displaced[PUT_THERE_BY] === record ? displaced : unwrapped(displaced);
    const wrapper = wrap(original);
    const replacement = (...args) => (loaded.has(record) ? wrapper : original)(...args);
    set(Object.assign(replacement, original, { [PUT_THERE_BY]: record }));
    record.wrappers.push(replacement);
    record.originals.push(original);
    layers.push({
      putOn: () => set(replacement),
      takeOff: () => get() === replacement && set(loaded.has(displaced[PUT_THERE_BY]) ? displaced : original)
    });
  }
}
function unwrapped(fn) {
  const record = fn[PUT_THERE_BY];
  const under = record?.originals[record.wrappers.indexOf(fn)];
  return under ? unwrapped(under) : fn;
}

// plugin/host/activation/modules.js
var { pathToFileURL } = process.getBuiltinModule("node:url");
var SUBSCRIPTIONS = "@goodandready/dsh-subscriptions";
var PACKAGE_FOLDER = `/node_modules/${SUBSCRIPTIONS}/`;
var LoadedModules = class {
  /** @type {string[]} The URL of each folder outside node_modules in which the sidecar has found the package. */
  #roots = [];
  /** @type {Map<string, Module['namespace']> | undefined} Stands in for the cache on a host that does not show it. */
  #discovered;
  #ctx;
  /** @param {import('../../compat.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx;
  }
  /** @param {string} root The real path of a folder in which the sidecar found the package. */
  addRoot(root) {
    const url = `${pathToFileURL(root).href}/`;
    if (!url.endsWith(PACKAGE_FOLDER) && !this.#roots.includes(url)) this.#roots.push(url);
  }
  /**
   * The instances that an import would get, the oldest first. One that DSH has dropped for a newer is not among them.
   * @returns {Module[] | undefined} Nothing if this host does not show its modules and `discover` has not run.
   */
  list() {
    const cache = this.#cache();
    const known = cache ?? this.#discovered;
    if (!known) return void 0;
    const modules = [];
    for (const url of [...Map.prototype.keys.call(known)]) {
      const file = this.#fileOf(url);
      const namespace = file && (cache ? namespaceOf(cache.get(url)) : this.#discovered?.get(url));
      if (namespace) modules.push({ url, file, namespace });
    }
    return modules;
  }
  /**
   * Finds the modules through the inspector, for a host that does not show Node's cache. Such a host cannot drop a
   * module either, so importing one that was loaded gives that instance and runs nothing.
   */
  async discover() {
    if (this.#cache() || this.#discovered?.size) return;
    const everyUrl = await Promise.resolve().then(() => __toESM(require_inspector(), 1)).then(({ withInspector }) => withInspector((inspector) => inspector.moduleUrls())).catch((error) => {
      if (allLoadedBlocks().length === 0) throw error;
      return allLoadedBlocks().map(({ url }) => url);
    });
    const urls = everyUrl.filter((url) => this.#fileOf(url));
    this.#discovered = new Map(await Promise.all(urls.map(async (url) => (
      /** @type {const} */
      [url, await import(url)]
    ))));
  }
  /** @returns {Map<string, any> | undefined} Node's cache of modules, which DSH's loader shows for its own reloading. */
  #cache() {
    return this.#ctx.get("loader")?.internal?.loadCache;
  }
  /** @param {string} url */
  #fileOf(url) {
    if (url.includes(PACKAGE_FOLDER)) return relativePath(url.slice(url.lastIndexOf(PACKAGE_FOLDER) + PACKAGE_FOLDER.length));
    const root = this.#roots.find((it) => url.startsWith(it));
    return root && relativePath(url.slice(root.length));
  }
};
var relativePath = (relativeUrl) => decodeURIComponent(relativeUrl.replace(/[?#].*/, ""));
function namespaceOf(job) {
  try {
    const namespace = job.module.getNamespace();
    Object.keys(namespace);
    return namespace;
  } catch {
    return void 0;
  }
}
function exportClassOf(modules, { constructor }) {
  const classes = [constructor];
  for (let base = baseOf(constructor); base && baseOf(base); base = baseOf(base)) classes.push(base);
  return modules.some(({ namespace }) => Object.values(namespace).some((value) => classes.includes(value)));
}
function baseOf(derived) {
  const base = Object.getPrototypeOf(derived);
  return base === Function.prototype ? void 0 : base;
}
var areSameModules = (some, others) => some.length === others.length && some.every((module, at) => module.namespace === others[at].namespace);
var newestInstances = (modules) => [...new Map(modules.map((module) => [module.file, module])).values()];
var allLoadedBlocks = () => [...Reflect.get(globalThis, LOADED_BLOCKS) ?? []];
function blocksIn({ url, namespace }) {
  return allLoadedBlocks().filter((loaded) => loaded.url === url && Object.values(namespace).some((value) => loaded.wrappers.includes(value)));
}
function hasRightBlock(module, patchBlocks) {
  const wanted = patchBlocks.find(({ file }) => file === module.file);
  const loaded = blocksIn(module);
  return wanted ? loaded.length === 1 && loaded[0].id === wanted.id : loaded.length === 0;
}

// plugin/host/activation/index.js
var { statSync } = process.getBuiltinModule("node:fs");
var { join } = process.getBuiltinModule("node:path");
var setAside = [];
var hasBlocksAside = () => setAside.length > 0;
async function followReport(report, modules, before, identify) {
  const known = areSameModules(modules, before.modules) ? before : { modules };
  if (report.state === "held") return turnOff(known);
  for (const loaded of setAside.splice(0)) loaded.putBack?.();
  if (report.state === "ok" || report.state === "applied") return turnOn(report, known, identify);
  const isRunningUnsupported = report.state === "unsupported" && areKnownToFollow(report, modules);
  return { modules, proof: isRunningUnsupported ? report : known.proof };
}
function turnOff(known) {
  const inForce = allLoadedBlocks();
  for (const loaded of inForce) loaded.remove();
  setAside.push(...inForce);
  return inForce.every(({ putBack }) => putBack) ? known : { modules: known.modules };
}
async function turnOn(report, known, identify) {
  const { modules, proof } = known;
  if (modules.length === 0) return { modules };
  const asked = JSON.stringify([report.sources, report.blocks?.map(({ id }) => id)]);
  if (asked === known.asked) return { ...known, proof: known.restart ? proof : report };
  const isOtherThanProven = proof && JSON.stringify(proof.sources) !== JSON.stringify(report.sources);
  if (!isOtherThanProven && areKnownToFollow(report, modules)) return { modules, proof: report, asked };
  try {
    const { activate } = await Promise.resolve().then(() => __toESM(require_activate(), 1));
    const outcome = await activate(modules, report, identify);
    return outcome === "active" ? { modules, proof: report, asked } : { modules, proof, restart: { cause: outcome }, asked };
  } catch (error) {
    return { modules, proof, restart: refusal(error) };
  }
}
var refusal = (error) => ({ cause: "refused", detail: error instanceof Error ? error.message : String(error) });
function areKnownToFollow({ root = "", blocks = [], fixes = [] }, modules) {
  if (!newestInstances(modules).every((module) => hasRightBlock(module, blocks))) return false;
  const paths = /* @__PURE__ */ new Set([".", "package.json", ...fixes.map(({ file }) => file)]);
  try {
    return [...paths].every((path) => (statSync(join(root, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) < performance.timeOrigin);
  } catch {
    return false;
  }
}

// manifest.json
var manifest_default = manifestAtBoot;

// plugin/host/binary.js
var binary_exports = {};
__export(binary_exports, {
  WatcherFailure: () => WatcherFailure,
  findBinary: () => findBinary
});

// plugin/host/cache.js
var cache_exports = {};
__export(cache_exports, {
  cacheDir: () => cacheDir,
  exe: () => exe,
  isRunnable: () => isRunnable,
  markInUse: () => markInUse,
  pathInCache: () => pathInCache,
  shortId: () => shortId,
  takeLease: () => takeLease
});

// plugin/host/paths.js
var paths_exports = {};
__export(paths_exports, {
  dshHome: () => dshHome,
  ownNode: () => ownNode,
  packageDir: () => packageDir,
  profileDir: () => profileDir,
  stateDir: () => stateDir
});
var { homedir } = process.getBuiltinModule("node:os");
var { join: join2, resolve } = process.getBuiltinModule("node:path");
var { fileURLToPath } = process.getBuiltinModule("node:url");
var packageDir = fileURLToPath(new URL("../..", import.meta.url));
function dshHome() {
  const named = process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : "~/.dsh";
  return resolve(named.replace(/^~(?=$|[\\/])/, homedir));
}
var stateDir = () => join2(dshHome(), "state", "kimi-channel-guard");
function profileDir(ctx) {
  const dir = ctx.get("profileContext")?.dir || process.env.DSH_PROFILE_DIR?.trim();
  if (!dir) throw new Error("DSH did not say which profile it is running. Set DSH_PROFILE_DIR to the profile's directory and restart DSH.");
  return resolve(dir);
}
var ownNode = () => "pkg" in process ? {} : { DSH_CHANNEL_GUARD_NODE: process.execPath };

// plugin/host/cache.js
var fs = process.getBuiltinModule("node:fs");
var { basename, join: join3 } = process.getBuiltinModule("node:path");
var exe = process.platform === "win32" ? ".exe" : "";
var PREFIX = "dsh-channel-guard-";
var LEASE_MS = 30 * 24 * 60 * 60 * 1e3;
var cacheDir = () => join3(stateDir(), "bin");
var pathInCache = (key) => join3(cacheDir(), PREFIX + key + exe);
function isRunnable(path) {
  try {
    fs.accessSync(path, fs.constants.X_OK);
    const stats = fs.statSync(path);
    return stats.isFile() && stats.size > 0;
  } catch {
    return false;
  }
}
function shortId(path) {
  let hash = 2166136261;
  for (const byte of Buffer.from(path)) hash = Math.imul(hash ^ byte, 16777619);
  return (hash >>> 0).toString(16);
}
var binaryNameOf = (file) => basename(file).split(".")[0];
var leaseSuffix = (user) => `.${shortId(user)}.lease`;
function takeLease(binary, user) {
  fs.writeFileSync(join3(cacheDir(), binaryNameOf(binary) + leaseSuffix(user)), String(process.pid));
}
function markInUse(binary, user) {
  try {
    takeLease(binary, user);
    clearUnused(binaryNameOf(binary), user);
  } catch {
  }
}
function clearUnused(current, user) {
  const others = fs.readdirSync(cacheDir()).filter((file) => file.startsWith(PREFIX) && binaryNameOf(file) !== current).map((file) => join3(cacheDir(), file));
  const needed = new Set(others.filter((path) => path.endsWith(".lease") && isLeaseValid(path, user)).map(binaryNameOf));
  for (const path of others.filter((path2) => !needed.has(binaryNameOf(path2)))) {
    try {
      fs.unlinkSync(path);
    } catch {
    }
  }
}
function isLeaseValid(lease, user) {
  const isOfAnotherUser = !lease.endsWith(leaseSuffix(user));
  const isRecent = Date.now() - fs.statSync(lease).mtimeMs < LEASE_MS;
  return isOfAnotherUser && isRecent || isRunning(Number(fs.readFileSync(lease, "utf8")));
}
function isRunning(pid) {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (
      /** @type {NodeJS.ErrnoException} */
      error.code === "EPERM"
    );
  }
}

// plugin/host/source.js
var source_exports = {};
__export(source_exports, {
  hashSource: () => hashSource,
  sourceFiles: () => sourceFiles,
  sourceHash: () => sourceHash
});
var fs2 = process.getBuiltinModule("node:fs");
var { join: join4, sep } = process.getBuiltinModule("node:path");
var SOURCE_FILES = ["go.mod", "go.sum"];
var SOURCE_DIRS = ["backup", "cmd", "internal", "patch"];
var NOT_SOURCE = /^testdata$|_test\.go$|\.test\.js$|^\.|\.orig$/;
var hashAtFirstUse;
function sourceHash() {
  return hashAtFirstUse ??= rememberedHash();
}
function hashSource() {
  const parts = sourceFiles().flatMap((file) => [file, fs2.readFileSync(packageDir + file, "utf8").replaceAll("\r\n", "\n")]);
  return process.getBuiltinModule("node:crypto").hash("sha256", parts.join("\0"));
}
function sourceFiles() {
  return [...SOURCE_FILES, ...SOURCE_DIRS.flatMap(filesUnder)].sort();
}
function filesUnder(dir) {
  return fs2.readdirSync(packageDir + dir, { withFileTypes: true }).filter(({ name: name3 }) => !NOT_SOURCE.test(name3)).flatMap((entry2) => entry2.isDirectory() ? filesUnder(`${dir}/${entry2.name}`) : `${dir}/${entry2.name}`);
}
function rememberedHash() {
  const notePath = join4(cacheDir(), `source-${shortId(packageDir)}.json`);
  const stamp = stampOfSource();
  try {
    const note2 = JSON.parse(fs2.readFileSync(notePath, "utf8"));
    if (note2.stamp === stamp && typeof note2.hash === "string") return note2.hash;
  } catch {
  }
  const hash = hashSource();
  try {
    fs2.mkdirSync(cacheDir(), { recursive: true, mode: 448 });
    fs2.writeFileSync(notePath, JSON.stringify({ stamp, hash }));
  } catch {
  }
  return hash;
}
function stampOfSource() {
  const isInstalled = packageDir.includes(`${sep}node_modules${sep}`) && !fs2.existsSync(`${packageDir}.git`);
  const witnesses = isInstalled ? [".", "package.json"] : sourceFiles();
  return witnesses.map((file) => {
    const { ino, size, ctimeMs } = fs2.statSync(packageDir + file);
    return `${ino} ${size} ${ctimeMs}`;
  }).join();
}

// plugin/host/binary.js
var WatcherFailure = class extends Error {
  /**
   * @param {string} code A cause of the problem `watcher-failed`, as listed in state.js.
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
};
var pins = manifest_default.platforms;
async function findBinary(caller) {
  const named = process.env.DSH_CHANNEL_GUARD_BINARY;
  if (named) return process.getBuiltinModule("node:path").resolve(named);
  const candidates = listCandidates();
  const ready = [candidates.prebuilt?.path, candidates.build.path].find((path) => path && isRunnable(path));
  const binary = ready ?? await (await Promise.resolve().then(() => __toESM(require_obtain(), 1))).obtainBinary(candidates, caller);
  markInUse(binary, caller.user);
  return binary;
}
function listCandidates() {
  const platform = `${process.platform}-${process.arch}`;
  const source = identifySource();
  const isReleased = source === manifest_default.source;
  const pin = isReleased ? pins[platform] : void 0;
  return {
    platform,
    isReleased,
    prebuilt: pin && { ...pin, path: pathInCache(pin.sha256.slice(0, 32)) },
    // Machines of different kinds can share a home directory.
    build: { source, path: pathInCache(`${platform}-${source.slice(0, 32)}`) }
  };
}
function identifySource() {
  try {
    return sourceHash();
  } catch (error) {
    const fault = `Channel Guard's own files cannot be read (${/** @type {Error} */
    error.message}).`;
    throw new WatcherFailure("no-binary", `${fault} Remove dsh-channel-guard, add it again and restart DSH.`);
  }
}

// plugin/host/child.js
var child_exports = {};
__export(child_exports, {
  startChild: () => startChild
});
var { spawn } = process.getBuiltinModule("node:child_process");
var STDERR_KEPT = 32768;
function startChild(program, args, options) {
  const child = spawn(program, args, { ...options, windowsHide: true });
  let stderr = "";
  const ended = new Promise((resolve2) => {
    child.on("error", ({ code }) => resolve2({ failure: `could not be started (${code})`, code, said: "" }));
    child.on("close", (status, signal) => {
      const said = gist(stderr);
      const how = signal ? `was killed by ${signal}` : `exited with code ${status}`;
      resolve2({ failure: status === 0 ? void 0 : said ? `${how} (${said})` : how, said });
    });
  });
  child.unref();
  for (
    const pipe of
    /** @type {any[]} */
    child.stdio ?? []
  ) pipe?.on("error", () => {
  }).unref();
  child.stderr?.setEncoding("utf8").on("data", (text) => stderr = (stderr + text).slice(-STDERR_KEPT));
  return { child, ended };
}
var gist = (stderr) => stderr.match(/^(?:panic|fatal error): .*/m)?.[0] ?? stderr.trim().split("\n").slice(-4).join("\n").slice(-1e3);

// plugin/host/dsh-packages.js
var { existsSync, readdirSync, readFileSync, statSync: statSync2 } = process.getBuiltinModule("node:fs");
var { dirname, join: join5, parse, relative } = process.getBuiltinModule("node:path");
var { fileURLToPath: fileURLToPath2 } = process.getBuiltinModule("node:url");
var PACKAGE = "@deepseek-ai/dsh-llm";
var isSingleFile = "pkg" in process;
var entry = () => fileURLToPath2(import.meta.resolve(PACKAGE));
var withoutRoot = (path) => relative(parse(path).root, path);
function copyDir() {
  const { size, mtimeMs } = statSync2(process.execPath);
  return join5(stateDir(), "dsh-packages", `${size}-${Math.trunc(mtimeMs)}`);
}
function ownDsh() {
  try {
    return { DSH_CHANNEL_GUARD_DSH: isSingleFile ? join5(copyDir(), withoutRoot(entry())) : entry() };
  } catch {
    return {};
  }
}
function findPackage(name3, from) {
  const dir = join5(from, "node_modules", name3);
  if (existsSync(join5(dir, "package.json"))) return dir;
  return dirname(from) === from ? void 0 : findPackage(name3, dirname(from));
}
function* filesToCopy() {
  const packages = /* @__PURE__ */ new Set([findPackage(PACKAGE, entry())]);
  for (const dir of packages) {
    if (!dir) continue;
    const { dependencies, peerDependencies } = JSON.parse(readFileSync(join5(dir, "package.json"), "utf8"));
    for (const name3 of Object.keys({ ...dependencies, ...peerDependencies })) packages.add(findPackage(name3, dir));
    yield* codeIn(dir);
  }
}
function* codeIn(dir) {
  for (const name3 of readdirSync(dir)) {
    const path = join5(dir, name3);
    const isFolder = statSync2(path).isDirectory();
    if (isFolder && name3 !== "node_modules") yield* codeIn(path);
    else if (/\.([cm]?js|json)$/.test(name3)) yield path;
  }
}
async function copyPackages() {
  const { mkdir, rename, rm, writeFile } = process.getBuiltinModule("node:fs/promises");
  const dir = copyDir();
  if (existsSync(dir)) return;
  await rm(dirname(dir), { recursive: true, force: true });
  const unfinished = `${dir}.${process.pid}`;
  for (const file of filesToCopy()) {
    const copy = join5(unfinished, withoutRoot(file));
    await mkdir(dirname(copy), { recursive: true });
    await writeFile(copy, readFileSync(file));
  }
  await rename(unfinished, dir);
}
var copying;
async function supplyPackagesFor({ cause, fixes = [] }) {
  const mayLackThem = cause === "prover" || fixes.some(({ reason, sandboxOnly }) => reason === "cannot-run" && !sandboxOnly);
  if (isSingleFile && mayLackThem) await (copying ??= copyPackages().finally(() => copying = void 0));
}

// plugin/host/sidecar.js
var BACKOFF_MS = [100, 500, 2e3, 5e3];
var HEALTHY_MS = 6e4;
var EXIT_FOR_FRESH_COPY = 75;
var PING_MS = 3e3;
var PINGS_UNTIL_UNRESPONSIVE = 3;
var PINGS_UNTIL_REPLACED = 32;
var PINGS_UNTIL_HELLO = 10;
var STOPPED = "the background program stopped";
var Sidecar = class {
  #stopped = false;
  #isKeeping = false;
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #watcher;
  /** Whether the watcher has said hello, and so is known to understand requests. */
  #canSend = false;
  /** @type {Promise<string> | undefined} A search for the binary that is under way, and may be building it. */
  #finding;
  /** @type {{resolve: (sources: string[]) => void, reject: (error: Error) => void}[]} */
  #awaitingSources = [];
  /** @type {(() => void)[]} Called at the next report that is sure to be newer than they are. */
  #awaitingReport = [];
  #ctx;
  #listener;
  /**
   * @param {import('../compat.js').Context} ctx
   * @param {Listener} listener
   */
  constructor(ctx, listener) {
    this.#ctx = ctx;
    this.#listener = listener;
  }
  /** Keeps a watcher running until `stop`. After it was given up, this tries again. */
  async start() {
    if (this.#isKeeping) return;
    this.#isKeeping = true;
    this.#listener.health({ state: "starting" });
    try {
      await this.#keepWatching();
    } catch (error) {
      const cause = error instanceof WatcherFailure ? error.code : "no-binary";
      if (!this.#stopped) this.#listener.health({ state: "failed", cause, detail: (
        /** @type {Error} */
        error.message
      ) });
    }
    this.#isKeeping = false;
    this.#release(this.#awaitingReport.length);
  }
  /** The watcher finishes a pass under way, then exits. */
  stop() {
    this.#stopped = true;
    this.#watcher?.stdin?.end();
  }
  /**
   * Makes the watcher look at once.
   * @returns {Promise<void>} Resolves after the listener has had the report, or when there will be none.
   */
  async scan() {
    if (!this.#isKeeping) return;
    this.#send({ type: "scan" });
    await new Promise((resolve2) => this.#awaitingReport.push(() => resolve2(void 0)));
  }
  /** @type {import('./activation/activate.js').Identify} */
  identify = (texts) => new Promise((resolve2, reject) => {
    if (!this.#canSend) throw new Error(STOPPED);
    this.#awaitingSources.push({ resolve: resolve2, reject });
    this.#send({ type: "identify", texts });
  });
  /**
   * Adds a line to guard.log, which only the sidecar writes.
   * @param {string} message
   */
  addToLog(message) {
    this.#send({ type: "log", message });
  }
  /**
   * Rejects with the sidecar's reason.
   * @param {'apply' | 'restore'} command
   */
  async run(command) {
    const { child, ended } = this.#spawn(await this.#findBinary(), command);
    child.stdout?.resume();
    const { failure, said } = await ended;
    if (failure) throw new Error(said || `The background program ${failure}.`);
  }
  /** It is found anew for each start, which brings back a binary that was deleted with the state directory. */
  #findBinary() {
    return this.#finding ??= findBinary({
      user: this.#findProfile(),
      warn: (message) => warn(this.#ctx, message),
      building: (detail) => {
        warn(this.#ctx, detail);
        this.#listener.health({ state: "building", detail });
      }
    }).finally(() => this.#finding = void 0);
  }
  async #keepWatching() {
    for (let deaths = 0; !this.#stopped; deaths++) {
      const binary = await this.#findBinary();
      if (this.#stopped) return;
      const began = Date.now();
      const { failure, wantsFreshCopy } = await this.#watchOnce(binary);
      if (this.#stopped) return;
      if (Date.now() - began > HEALTHY_MS) deaths = 0;
      if (deaths === BACKOFF_MS.length) {
        const fault = `Gave up on the background program after ${deaths + 1} tries: ${binary} ${failure}.`;
        throw failureOfBinary("keeps-stopping", `${fault} See guard.log in ${stateDir()}.`);
      }
      const say = deaths === 0 && !wantsFreshCopy ? warn : note;
      say(this.#ctx, `The background program ${binary} ${failure}. Starting it again.`);
      this.#listener.health({ state: "restarting" });
      await new Promise((resolve2) => setTimeout(resolve2, BACKOFF_MS[deaths]).unref());
    }
  }
  #findProfile() {
    try {
      return profileDir(this.#ctx);
    } catch (error) {
      throw new WatcherFailure(
        "no-profile",
        /** @type {Error} */
        error.message
      );
    }
  }
  /**
   * Runs one watcher until it ends, and ends it if it is not ours or stops answering.
   * @param {string} binary
   */
  async #watchOnce(binary) {
    const { child, ended } = this.#spawn(binary, "watch");
    this.#watcher = child;
    let mismatch;
    let hasGreeted = false;
    let hasReported = false;
    let unheardScans = 0;
    let silentPings = 0;
    let wasStuck = false;
    const heartbeat = setInterval(() => {
      if (silentPings >= (hasGreeted ? PINGS_UNTIL_REPLACED : PINGS_UNTIL_HELLO)) wasStuck = child.kill("SIGKILL");
      else if (silentPings >= PINGS_UNTIL_UNRESPONSIVE) this.#listener.health({ state: "unresponsive" });
      silentPings++;
      this.#send({ type: "ping" });
    }, PING_MS).unref();
    const receive = (line) => {
      if (mismatch) return;
      if (!hasGreeted) {
        hasGreeted = true;
        unheardScans = this.#awaitingReport.length;
        mismatch = checkHello(line, binary);
        if (mismatch) child.kill("SIGKILL");
        else this.#canSend = true;
        return;
      }
      if (line?.type === "identified") this.#awaitingSources.shift()?.resolve(line.sources);
      const isReport = line?.type === "status" && typeof line.summary === "string";
      if (this.#stopped || !(isReport || line?.type === "pong")) return;
      silentPings = 0;
      if (isReport) {
        this.#listener.report(line);
        void safely(this.#ctx, "DSH's packages could not be copied for a test of Subscriptions", () => supplyPackagesFor(line));
        this.#release(unheardScans + (line.scanned ? 1 : 0));
        unheardScans = 0;
        hasReported = true;
      }
      this.#listener.health({ state: hasReported ? "running" : "starting" });
    };
    readLines(child, (line) => safely(this.#ctx, "A line of the background program was passed over", () => receive(line)));
    const { failure = "exited unasked", code } = await ended;
    clearInterval(heartbeat);
    this.#canSend = false;
    for (const { reject } of this.#awaitingSources.splice(0)) reject(new Error(STOPPED));
    if (mismatch) throw mismatch;
    if (code === "ENOENT" && process.env.DSH_CHANNEL_GUARD_BINARY) throw cannotStart(binary, code);
    return { failure: wasStuck ? "stopped answering" : failure, wantsFreshCopy: child.exitCode === EXIT_FOR_FRESH_COPY };
  }
  /**
   * @param {string} binary
   * @param {string} command
   */
  #spawn(binary, command) {
    const profile = this.#findProfile();
    const env = { ...ownNode(), ...ownDsh(), ...process.env, DSH_HOME: dshHome(), DSH_PROFILE_DIR: void 0, DSH_CHANNEL_GUARD_PLUGIN: "1" };
    try {
      return startChild(binary, [command, "--json", "--profile-dir", profile], { env });
    } catch (error) {
      throw cannotStart(
        binary,
        /** @type {NodeJS.ErrnoException} */
        error.code
      );
    }
  }
  /** @param {object} line */
  #send(line) {
    if (this.#canSend && !this.#stopped) this.#watcher?.stdin?.write(`${JSON.stringify(line)}
`);
  }
  /** @param {number} count How many of the callers of `scan`, the earliest first, have their answer. */
  #release(count) {
    for (const resolve2 of this.#awaitingReport.splice(0, count)) resolve2();
  }
};
function readLines(child, receive) {
  let unfinished = "";
  child.stdout?.setEncoding("utf8").on("data", (text) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) receive(parseJson(line));
  });
}
function parseJson(line) {
  try {
    return JSON.parse(line);
  } catch {
    return void 0;
  }
}
function checkHello(hello, binary) {
  if (hello?.type === "hello" && hello.protocol === manifest_default.protocol) return void 0;
  const found = hello?.type === "hello" ? `is version ${hello.version} and speaks protocol ${hello.protocol}` : "did not answer as Channel Guard's background program";
  const fault = `${binary} ${found}, but this plugin is version ${manifest_default.version} and needs protocol ${manifest_default.protocol}.`;
  return failureOfBinary("wrong-version", fault);
}
function cannotStart(binary, code) {
  return failureOfBinary("cannot-start", `${binary} could not be started (${code}).`);
}
function failureOfBinary(code, fault) {
  if (process.env.DSH_CHANNEL_GUARD_BINARY) return new WatcherFailure("named-binary", `${fault} Correct or unset DSH_CHANNEL_GUARD_BINARY and restart DSH.`);
  return new WatcherFailure(code, fault);
}

// plugin/host/guard.js
var PATCH_WAIT_MS = 8e3;
var FRESH_LOOK_MS = 2e3;
var running = { modules: [] };
var Guard = class {
  /** @type {Report | undefined} The watcher's last report. */
  report;
  /** @type {WatcherHealth} */
  watcher = { state: "starting" };
  /** @type {Map<string | undefined, {repliesParted: number, callsStopped: number}>} */
  #activity = /* @__PURE__ */ new Map();
  /** @type {Set<Promise<unknown>>} The work after which the running code may be different. */
  #underWay = /* @__PURE__ */ new Set();
  /** @type {Promise<void> | undefined} The wait that requests share. Once it has run out, later ones do not wait. */
  #sharedWait;
  /** Reports are followed one after another. */
  #following = Promise.resolve();
  /** @type {Running['modules']} The modules for which a report has been followed or asked for. */
  #modulesSeen = [];
  /** @type {string | undefined} */
  #lastAnnounced;
  #stopped = false;
  #ctx;
  #sidecar;
  #loaded;
  /** @param {import('../compat.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx;
    this.#loaded = new LoadedModules(ctx);
    this.#sidecar = new Sidecar(ctx, {
      report: (report) => this.#receive(report),
      health: (health) => this.#setHealth(health)
    });
  }
  start() {
    safely(this.#ctx, "The background program is not kept running", () => this.#sidecar.start());
    this.#track(this.#sidecar.scan());
  }
  /** Loaded patch blocks stay in force, as they stay on disk. */
  stop() {
    this.#stopped = true;
    this.#sidecar.stop();
  }
  get running() {
    return running;
  }
  /** Whether the user has turned the guard off. A row that was just switched on has no report yet. */
  get isOff() {
    return this.report ? this.report.state === "held" : hasBlocksAside();
  }
  /** Whether the running code may be about to change. */
  get isBusy() {
    return this.#underWay.size > 0;
  }
  /** The modules of Subscriptions as they are at this moment, or nothing if this host does not tell. */
  modules() {
    return this.#loaded.list();
  }
  /**
   * Whether a provider is known to be DSH's own or another plugin's, so that no patch reaches it. Its name does not tell,
   * since another plugin may have taken `kimi` first.
   * @param {string | undefined} provider
   */
  isOutsideSubscriptions(provider) {
    const adapter = this.#adapters()?.get(provider)?.adapter;
    const modules = this.modules();
    return adapter !== void 0 && modules !== void 0 && !exportClassOf(modules, adapter);
  }
  /** Whether DSH is running a Subscriptions. The modules of one that was switched off or uninstalled stay loaded. */
  get runsSubscriptions() {
    const modules = this.modules();
    if (modules?.length === 0) return false;
    const rows = [...this.#ctx.get("loader")?.entries?.() ?? []];
    return rows.some(({ options, fiber }) => options.name === SUBSCRIPTIONS && fiber?.uid) || [...this.#adapters()?.values() ?? []].some(({ adapter }) => exportClassOf(modules ?? [], adapter));
  }
  /** @returns {Map<string | undefined, {adapter: object}> | undefined} DSH's own record of what serves each provider. */
  #adapters() {
    return this.#ctx.get("llm")?.adapters;
  }
  /** Whether any patch block is in force in the modules that DSH uses, as those modules tell it. */
  get isPatchLoaded() {
    return (this.modules()?.flatMap(blocksIn) ?? allLoadedBlocks()).length > 0;
  }
  /** The report that describes the Subscriptions which DSH is running at this moment, if there is one. */
  proof() {
    const { modules, proof } = running;
    const isCurrent = !this.isOff && areSameModules(this.modules() ?? modules, modules) && this.runsSubscriptions;
    return isCurrent ? proof : void 0;
  }
  /**
   * The counts of the live guard's work in one session, for it to add to.
   * @param {string | undefined} sessionId
   */
  activityIn(sessionId) {
    const activity = this.#activity.get(sessionId) ?? { repliesParted: 0, callsStopped: 0 };
    this.#activity.set(sessionId, activity);
    return activity;
  }
  /** DSH loads an install or an upgrade at once, before the watcher has patched it. This sets the patch on its way. */
  noticeNewModules() {
    const modules = this.modules();
    if (!this.report || !modules || areSameModules(modules, this.#modulesSeen)) return;
    this.#modulesSeen = modules;
    this.#track(this.#sidecar.scan());
  }
  /**
   * What a request should wait for, which is nothing unless a patch is on its way to the code that serves it.
   * @param {string | undefined} provider
   * @returns {Promise<void> | undefined}
   */
  patchOnItsWay(provider) {
    this.noticeNewModules();
    if (!this.isBusy || this.modules()?.length === 0 || this.isOutsideSubscriptions(provider)) return void 0;
    return this.#sharedWait ??= within(PATCH_WAIT_MS, this.#untilIdle()).then(() => {
    });
  }
  /** Has the watcher look at the files again, so that a stuck one is not taken at its last word. */
  async refresh() {
    this.noticeNewModules();
    if (this.watcher.state === "building") return;
    const answered = await within(FRESH_LOOK_MS, this.#sidecar.scan());
    if (answered) await within(FRESH_LOOK_MS, this.#following);
    else if (this.watcher.state === "running") this.#setHealth({ state: "unresponsive" });
  }
  /**
   * Turns the guard on or off, on disk and in the running code. Rejects with the sidecar's reason.
   * @param {'apply' | 'restore'} action
   */
  async act(action) {
    if (this.watcher.state === "failed") this.start();
    await this.#track(this.#runAndFollow(action));
  }
  /** @param {'apply' | 'restore'} action */
  async #runAndFollow(action) {
    const lastFollowed = this.#following;
    const failure = await this.#sidecar.run(action).catch((error) => error);
    if (action === "restore" && !failure && !this.isOff) this.#assume("held", "Channel Guard was turned off.");
    await within(PATCH_WAIT_MS, this.#sidecar.scan());
    const hasReported = this.#following !== lastFollowed;
    if (action === "apply" && !failure && this.isOff && !hasReported) this.#assume("unknown", "Channel Guard was turned on.");
    await within(PATCH_WAIT_MS, this.#following);
    const wroteWhatItCould = action === "apply" && this.report?.trouble !== "unsupported" && this.report?.problem;
    if (failure && !wroteWhatItCould) throw failure;
  }
  /**
   * Stands in for a report. Taking the patch blocks off and putting them back do not depend on the watcher's health.
   * @type {(state: Report['state'], summary: string) => void}
   */
  #assume(state, summary) {
    this.#receive({ state, summary, level: "info", root: this.report?.root, version: this.report?.version });
  }
  /**
   * Follows a report once the earlier ones have been followed.
   * @param {Report} report
   */
  #receive(report) {
    const follow = () => safely(this.#ctx, "The background program's report could not be followed", () => this.#follow(report));
    this.#following = this.#track(this.#following.then(follow));
  }
  /** @param {Report} report */
  async #follow(report) {
    const blocksBefore = allLoadedBlocks();
    try {
      const modules = await this.#findModules(report);
      if (this.#stopped) return;
      this.#modulesSeen = modules;
      const followed = await followReport(report, modules, running, this.#sidecar.identify);
      if (this.#stopped) return;
      running = followed;
    } catch (error) {
      running = { ...running, restart: refusal(error) };
    }
    this.report = report;
    await this.#announce(report, allLoadedBlocks().some((loaded) => !blocksBefore.includes(loaded)));
  }
  /** @param {Report} report */
  async #findModules({ root }) {
    if (!root) return this.modules() ?? [];
    this.#loaded.addRoot(root);
    const modules = this.modules();
    if (modules?.length) return modules;
    await hostStarted(this.#ctx);
    await this.#loaded.discover();
    return this.modules() ?? [];
  }
  /**
   * Tells the terminal and the logs of a new state. A scan, or a restarted watcher, repeats the last one.
   * @param {Report} report
   * @param {boolean} wasActivated Whether patch blocks were loaded for it.
   */
  async #announce(report, wasActivated) {
    const restart = this.isOff ? void 0 : running.restart;
    const isNewPatch = report.state === "applied" || wasActivated;
    const isNews = isNewPatch || restart !== void 0;
    const line = isNews ? (await Promise.resolve().then(() => __toESM(require_words(), 1))).outcomeLine(report, running) : report.summary;
    const identity = JSON.stringify([report.state === "applied" ? "ok" : report.state, report.version, report.cause, report.problem, report.rival, restart?.cause]);
    if (identity === this.#lastAnnounced && !isNewPatch) return;
    this.#lastAnnounced = identity;
    if (isNews) this.#sidecar.addToLog(line);
    if (isNews || report.level === "warn") warn(this.#ctx, line);
    else note(this.#ctx, line);
  }
  /** @param {WatcherHealth} health */
  #setHealth(health) {
    const isNews = health.state !== this.watcher.state;
    this.watcher = health;
    if (isNews) tellPages(this.#ctx);
    if (health.state === "failed") warn(this.#ctx, `${health.detail} Meanwhile Subscriptions is not patched. To try again, type /channel-guard apply.`);
  }
  /**
   * @template T
   * @param {Promise<T>} work
   */
  #track(work) {
    this.#underWay.add(work);
    const finish = () => {
      this.#underWay.delete(work);
      if (this.isBusy) return;
      this.#sharedWait = void 0;
      tellPages(this.#ctx);
    };
    work.then(finish, finish);
    return work;
  }
  async #untilIdle() {
    while (this.isBusy) await Promise.allSettled(this.#underWay);
  }
};
function within(milliseconds, work) {
  return new Promise((resolve2) => {
    const timer = setTimeout(resolve2, milliseconds, false);
    work.then(() => {
      clearTimeout(timer);
      resolve2(true);
    });
  });
}

// plugin/host/index.js
var name = "channel-guard";
function apply(ctx) {
  const guard = new Guard(ctx);
  ctx.effect(() => {
    guard.start();
    return () => guard.stop();
  });
  for (const event of ["llm/adapters-updated", "plugin-manager/changed"]) {
    ctx.on(event, () => safely(ctx, "A change of Subscriptions was not noticed", () => {
      guard.noticeNewModules();
      tellPages(ctx);
    }), { global: true });
  }
  guardRequests(ctx, guard);
  answerUser(ctx, guard);
}
function guardRequests(ctx, guard) {
  let loading;
  let listener = async function* (request, next) {
    await (loading ??= load());
    yield* listener(request, next);
  };
  async function load() {
    let loaded = (_request, next) => next();
    await safely(ctx, "Replies are not guarded, and history is not healed, until DSH restarts", async () => {
      loaded = (await Promise.resolve().then(() => __toESM(require_live(), 1))).liveGuard(ctx, guard);
    });
    listener = loaded;
  }
  ctx.on(
    "llm/stream",
    /** @type {Listener} */
    ((request, next) => listener(request, next)),
    { global: true }
  );
}
function answerUser(ctx, guard) {
  const answers = () => Promise.resolve().then(() => __toESM(require_answers(), 1));
  const answerPage = (request) => async (payload) => (await answers()).answerPage(ctx, guard, request, payload);
  serve(ctx, {
    status: answerPage("status"),
    apply: answerPage("apply"),
    restore: answerPage("restore"),
    "missing-guard": (payload) => takePageReport(ctx, payload)
  });
  ctx.inject(["commands"], (scope) => void scope.commands.register({
    name,
    description: "show whether Subscriptions is protected, or turn Channel Guard on or off",
    input: { hint: "[apply|restore]" },
    handler: async ({ rawInput, agent }) => (await answers()).answerCommand(ctx, guard, rawInput, agent?.session)
  }));
}

// plugin/recall/compat.js
var compat_exports2 = {};
__export(compat_exports2, {
  nextModel: () => nextModel,
  serviceFor: () => serviceFor,
  unproxied: () => unproxied,
  withService: () => withService,
  wrapService: () => wrapService
});

// plugin/recall/wrap-method.js
function wrapMethod(object, name3, replacement) {
  const original = object[name3];
  let isInForce = true;
  function wrapper(...args) {
    return isInForce ? replacement(original, this, ...args) : original.apply(this, args);
  }
  object[name3] = wrapper;
  return () => {
    isInForce = false;
    if (object[name3] === wrapper) object[name3] = original;
  };
}

// plugin/recall/compat.js
var serviceFor = (ctx, agent, name3) => ctx.get("agentPresets")?.serviceFor?.(agent, name3) ?? ctx.get(name3);
async function nextModel(ctx, { session, model }) {
  if (model?.current) return model.current();
  return ctx.get("sessionProjections")?.stateOf?.(session, "modelSelection")?.pending ?? session.requestHeader()?.config ?? ctx.get("agentDefaultModel").currentSelection();
}
function withService(ctx, name3, use) {
  ctx.inject([name3], (child) => void safely(ctx, `Recalled turns may show through DSH's ${name3}`, () => use(child, child[name3])));
}
var wrapService = (ctx, service, name3, replacement) => ctx.effect(() => wrapMethod(unproxied(service), name3, replacement));
var unproxied = (service) => service[/* @__PURE__ */ Symbol.for("cordis.original")] ?? service;

// plugin/recall/placeholder.js
var placeholder_exports = {};
__export(placeholder_exports, {
  NO_TEXT: () => NO_TEXT,
  RECALLS: () => RECALLS,
  SESSION_FORMAT: () => SESSION_FORMAT,
  SOURCE: () => SOURCE,
  isPlaceholder: () => isPlaceholder,
  isWithdrawal: () => isWithdrawal,
  placeholder: () => placeholder,
  placeholderId: () => placeholderId,
  withdrawal: () => withdrawal
});
var ID_PREFIX = "channel-guard-recall-1-";
var SESSION_FORMAT = 4;
var SOURCE = { kind: "plugin:dsh-channel-guard" };
var RECALLS = "channelGuardRecalls";
var NO_TEXT = [{ type: "text", text: "\u200B" }];
var placeholderId = (requestId) => ID_PREFIX + requestId;
var placeholder = (requestId) => ({ id: placeholderId(requestId), role: "user", content: NO_TEXT, source: SOURCE });
function isPlaceholder(event) {
  return event?.type === "user/message" && event.surfaceOp?.op === "replace" && String(event.data.id).startsWith(ID_PREFIX);
}
var WITHDRAWAL_PREFIX = "channel-guard-withdrawn-1-";
var withdrawal = (id) => ({ ...placeholder(id), id: WITHDRAWAL_PREFIX + id });
var isWithdrawal = ({ type, data }) => type === "agent/inbox/spliced" && data.inserted[0]?.id.startsWith(WITHDRAWAL_PREFIX) === true;

// plugin/recall/model-note.js
var NOTE = "model-selection";
function correctModelNotes(ctx) {
  async function onStep({ agent }, next) {
    const decision = await next();
    if (!decision.messages?.length) return decision;
    let { messages } = decision;
    await safely(ctx, `The note on a changed model may be wrong in session ${agent.id}`, async () => {
      messages = await withTrueNote(ctx, agent, messages);
    });
    return { ...decision, messages };
  }
  let stopListening = () => {
  };
  ctx.on("session/event", (_session, { type }) => {
    if (type !== "turn/start") return;
    stopListening();
    stopListening = ctx.on("agent/pre-step", onStep, { global: true, prepend: true });
  }, { global: true });
}
async function withTrueNote(ctx, agent, messages) {
  const history = agent.session.deriveMessages();
  const latest = history.findLast(({ source }) => ["model", "user", SOURCE.kind].includes(source.kind));
  const followsRecall = latest?.source.kind === SOURCE.kind;
  if (!followsRecall) return messages;
  const others = messages.filter(({ source }) => source.kind !== NOTE);
  const previous = history.findLast(({ source }) => source.kind === "model")?.source;
  const selected = await nextModel(ctx, agent);
  const hasChanged = previous && selected && (previous.provider !== selected.provider || previous.model !== selected.model);
  return hasChanged ? [...others, noteOn(previous, selected)] : others;
}
function noteOn(previous, selected) {
  const [from, to] = [previous, selected].map(({ provider, model }) => previous.provider === selected.provider ? model : `${provider}/${model}`);
  return {
    id: crypto.randomUUID(),
    role: "user",
    content: [{ type: "text", text: `[model changed: assistant turns above this point were generated by ${from}; the session continues with ${to}]` }],
    source: { kind: NOTE, form: "notice", summary: `${from} \u2192 ${to}` }
  };
}

// plugin/recall/projection.js
var projection_exports = {};
__export(projection_exports, {
  cutBefore: () => cutBefore,
  foldRecalls: () => foldRecalls,
  recallsProjection: () => recallsProjection,
  saidSince: () => saidSince
});

// plugin/recall/range.js
var range_exports = {};
__export(range_exports, {
  appendRecall: () => appendRecall,
  endsUnfinishedTurn: () => endsUnfinishedTurn,
  isCallOf: () => isCallOf,
  isPrompt: () => isPrompt,
  recallRange: () => recallRange,
  recalledNodes: () => recalledNodes,
  shadowedBy: () => shadowedBy
});

// plugin/recall/refusal.js
var refusal_exports = {};
__export(refusal_exports, {
  Refusal: () => Refusal
});
var Refusal = class extends Error {
  /** @param {Refused} refused */
  constructor(refused) {
    super(refused.code);
    this.refused = refused;
  }
};

// plugin/recall/text.js
var text_exports = {};
__export(text_exports, {
  asCommand: () => asCommand,
  textOf: () => textOf,
  wouldRun: () => wouldRun
});
var textOf = (content) => content.flatMap(({ type, text }) => type === "text" ? text : []).join("\n");
function asCommand(text) {
  const [, name3, words] = /^\/(\S+)(.*)$/s.exec(text.trim()) ?? [];
  return { name: name3, hasWords: Boolean(words) };
}
var wouldRun = (command, hasWords) => Boolean(command && (!hasWords || command.input !== void 0));

// plugin/recall/range.js
var isPrompt = (event) => event?.type === "user/message" && event.data.source.kind === "user";
var isCallOf = ({ type, data }, tool) => type.startsWith("tool/") && data.name === tool;
var shadowedBy = (event) => event.sourceEventSeqs ?? [];
var recalledNodes = (events) => new Set(events.filter(isPlaceholder).flatMap(shadowedBy));
function recallRange(events, surface, seq) {
  if (!isPrompt(events[seq])) throw new Error(`event ${seq} is not a message that the user sent`);
  const position = surface.lastIndexOf(seq);
  if (position < 0) throw new Refusal({ code: recalledNodes(events).has(seq) ? "recalled" : "compacted" });
  if (surface.some((node) => node >= events.length)) throw new Refusal({ code: "busy" });
  const previous = surface[position - 1];
  const followsRecall = isPlaceholder(events[previous]) && !events.slice(previous, seq).some(hasRowOfItsOwn);
  return surface.slice(followsRecall ? position - 1 : position);
}
var hasRowOfItsOwn = (event) => event.type === "command/run" || endsUnfinishedTurn(event);
var endsUnfinishedTurn = ({ type, data }) => type === "turn/end" && data.reason.kind !== "completed";
function appendRecall(session, events, nodes, requestId) {
  const surfaceOp = { op: "replace", startSeq: nodes[0], endSeq: nodes.at(-1) };
  const recall = session.append("user/message", placeholder(requestId), { surfaceOp, sourceEventSeqs: nodes });
  for (const skill of skillsOfKeptPrompts(events, nodes[0])) session.append("user/message", { ...skill, id: crypto.randomUUID() }, { surfaceOp: "append" });
  return recall;
}
function skillsOfKeptPrompts(events, seq) {
  if (!isPrompt(events[seq])) return [];
  const stepStart = events.findLastIndex((event) => event.seq < seq && event.type === "step/start");
  const words = events.slice(stepStart, seq).filter(isPrompt).flatMap(({ data }) => textOf(data.content).split(/\s+/));
  const stepEnd = events.findIndex((event) => event.seq > seq && event.type === "step/end");
  return events.slice(seq, stepEnd).map(({ data }) => data).filter(({ source }) => source?.kind === "skill-invocation" && words.includes(`/${source.name}`));
}

// plugin/recall/projection.js
var EMPTY = { turnStart: 0, said: [], view: { recalls: [], summarized: [], plans: {} } };
var saidSince = ({ said }, seq) => said.filter((it) => it.seq >= seq);
function cutBefore({ said }, seq) {
  const at = said.findIndex((it) => it.seq >= seq);
  const opensTurn = at >= 0 && said[at - 1]?.turnStart !== said[at].turnStart;
  return opensTurn ? Math.min(seq, said[at].turnStart) : seq;
}
function withRecall(state, { seq, surfaceOp: { startSeq } }) {
  const { recalls } = state.view;
  const covered = recalls.filter((recall2) => recall2.seq >= startSeq);
  const turns = /* @__PURE__ */ new Set([...covered.flatMap((recall2) => recall2.turns), ...saidSince(state, startSeq).map(({ turnStart }) => turnStart)]);
  const recall = { start: Math.min(cutBefore(state, startSeq), ...covered.map(({ start }) => start)), seq, turns: [...turns] };
  const others = recalls.filter((other) => !covered.includes(other));
  return { ...state, said: state.said.filter((it) => it.seq < startSeq), view: { ...state.view, recalls: [...others, recall] } };
}
function withSummary(state, event) {
  const shadowed = new Set(shadowedBy(event));
  const summarized = [...state.view.summarized, ...state.said.map(({ seq }) => seq).filter((seq) => shadowed.has(seq))];
  return { ...state, view: { ...state.view, summarized } };
}
function apply2(state, event) {
  const { type, seq, data } = event;
  const { turnStart, said, view } = state;
  if (type === "turn/start") return { ...state, turnStart: seq };
  if (type === "user/message" && event.surfaceOp?.op === "replace") return isPlaceholder(event) ? withRecall(state, event) : withSummary(state, event);
  if (isCallOf(event, "exit_plan_mode")) {
    return { ...state, view: { ...view, plans: { ...view.plans, [data.subCallId ?? data.callId]: seq } } };
  }
  const isSignOfLife = type === "assistant/message" || endsUnfinishedTurn(event);
  const isSaid = isPrompt(event) || isSignOfLife && said.at(-1)?.turnStart !== turnStart;
  return isSaid ? { ...state, said: [...said, { seq, turnStart }] } : state;
}
var foldRecalls = (events) => events.reduce(apply2, EMPTY);
var trusted = { parse: (value) => value };
var recallsProjection = {
  key: RECALLS,
  stateVersion: 1,
  stateSchema: trusted,
  init: () => EMPTY,
  apply: apply2,
  wire: { viewSchema: trusted, view: ({ view }) => view }
};

// plugin/recall/delivery.js
var delivery_exports = {};
__export(delivery_exports, {
  editId: () => editId,
  queuedBy: () => queuedBy,
  readOutcome: () => readOutcome,
  takeBackEdits: () => takeBackEdits,
  unsentEdit: () => unsentEdit
});

// plugin/recall/turns.js
var turns_exports = {};
__export(turns_exports, {
  dropWaiting: () => dropWaiting,
  isFromUser: () => isFromUser,
  runEmptyTurn: () => runEmptyTurn,
  untilEvent: () => untilEvent,
  waitingMessages: () => waitingMessages
});
var LONGEST_WAIT_MS = 1e4;
var isFromUser = ({ source }) => source.kind === "user";
var waitingMessages = ({ inbox }) => [...inbox.nextStep, ...inbox.nextTurn];
function dropWaiting(agent, matches) {
  for (const { id } of waitingMessages(agent).filter(matches)) agent.inbox.remove(id);
}
async function untilEvent(ctx, agent, matches) {
  let stopListening = () => {
  };
  let timer;
  await new Promise((resolve2) => {
    stopListening = ctx.on("session/event", (session, event) => {
      if (session === agent.session && matches(event)) resolve2(event);
    }, { global: true });
    timer = setTimeout(resolve2, LONGEST_WAIT_MS);
    agent.whenIdle().then(resolve2, resolve2);
  });
  clearTimeout(timer);
  stopListening();
}
function wakeForWaitingPrompt(agent) {
  const prompt = waitingMessages(agent).findLast(isFromUser);
  if (!prompt || agent.status !== "idle") return;
  agent.inbox.remove(prompt.id);
  agent.followup(prompt);
}
function runEmptyTurn(ctx, agent, todos) {
  const wakeUp = { id: crypto.randomUUID(), role: "user", content: NO_TEXT, source: SOURCE };
  function skipStep({ messages }, next) {
    if (!messages.some(({ id }) => id === wakeUp.id)) return next();
    for (const message of messages) if (message.id !== wakeUp.id) agent.inject(message);
    if (todos.length > 0) agent.session.append("todo/write", { todos });
    return { kind: "enter", messages: [] };
  }
  return safely(ctx, `The turn after a recall in session ${agent.id} did not run`, async () => {
    const stopListening = ctx.on("agent/pre-step", skipStep, { global: true, prepend: true });
    agent.steer(wakeUp);
    safely(ctx, "A waiting prompt was not started", async () => {
      await agent.whenIdle().finally(stopListening);
      wakeForWaitingPrompt(agent);
    });
    await untilEvent(ctx, agent, ({ type }) => type === "turn/end");
  });
}

// plugin/recall/delivery.js
var editId = (marker, requestId) => `${marker.data.id}_${requestId}`;
var queuedBy = (event) => event.type === "agent/inbox/spliced" ? event.data.inserted : [];
function readOutcome(agent, events, requestId, from) {
  const recent = events.slice(from);
  const isOwnEdit = ({ id: id2 }) => id2.endsWith(`_${requestId}`);
  const queuing = recent.findLast((event) => queuedBy(event).some(isOwnEdit));
  const id = queuing && queuedBy(queuing).find(isOwnEdit).id;
  const markerId = id ? id.split("_")[0] : placeholderId(requestId);
  const seq = recent.findLast((event) => isPlaceholder(event) && event.data.id === markerId)?.seq;
  if (seq === void 0) return { state: "none" };
  if (!queuing) return { state: "recalled", seq };
  const message = events.slice(queuing.seq).find(({ type, data }) => type === "user/message" && data.id === id);
  if (message) return { state: "sent", seq, messageSeq: message.seq, messageId: id };
  return { state: isOnItsWay(agent, events, id) ? "queued" : "unsent", seq, markerId };
}
function unsentEdit(agent, events, marker) {
  const later = events.slice(marker.seq + 1);
  if (later.some((event) => isPrompt(event) || isPlaceholder(event))) return void 0;
  const edit = later.flatMap(queuedBy).findLast(({ id }) => id.startsWith(editId(marker, "")));
  return edit && !isOnItsWay(agent, events, edit.id) ? edit : void 0;
}
function takeBackEdits(agent) {
  for (const { id } of waitingMessages(agent)) if (id.startsWith(placeholderId(""))) agent.inbox.remove(id);
}
function isOnItsWay(agent, events, id) {
  const isWaiting = waitingMessages(agent).some((message) => message.id === id);
  const lastBoundary = events.findLast(({ type }) => type === "turn/start" || type === "step/end");
  const isInFirstStep = agent.status === "running" && lastBoundary?.type === "turn/start";
  const logHasGrown = agent.session.seq > events.length;
  return isWaiting || isInFirstStep || logHasGrown;
}

// plugin/recall/readers.js
function guardReaders(ctx) {
  withService(ctx, "deepseekLlmApiExtensions", guardLogUpload);
  withService(ctx, "sessionQuery", guardSearch);
  guardFeedback(ctx);
}
var holdsRecalledText = (events) => events.some((event) => isPlaceholder(event) || isWithdrawal(event));
var QUOTING = ["agent/inbox/spliced", "command/run", "job/settled"];
function withheldIn(events, inheritedCount = 0) {
  if (!holdsRecalledText(events)) return (seq) => seq < inheritedCount && queuesUnsentPrompt(events, seq);
  const { recalls } = foldRecalls(events).view;
  return (seq) => QUOTING.includes(events[seq]?.type) || recalls.some((recall) => seq >= recall.start && seq < recall.seq);
}
function queuesUnsentPrompt(events, seq) {
  const wasSent = ({ id }) => events.some((event) => isPrompt(event) && event.data.id === id);
  return !queuedBy(events[seq]).filter(isFromUser).every(wasSent);
}
function guardLogUpload(ctx, extensions) {
  if (!extensions.prepare) return void reportMissing(ctx, "recall-readers", "deepseekLlmApiExtensions.prepare");
  wrapService(ctx, extensions, "prepare", async (prepare, registry, request) => {
    const isWithheld = request.sessionId && await readEventsById(ctx, request.sessionId).then(holdsRecalledText, () => true);
    if (!isWithheld) return prepare.call(registry, request);
    if (!(registry.providers instanceof Map)) return prepare.call(registry, { ...request, sessionId: void 0 });
    const providers = new Map([...registry.providers].filter(([field]) => field !== "dsh_session_log"));
    return prepare.call(Object.create(unproxied(registry), { providers: { value: providers } }), request);
  });
}
function guardFeedback(ctx) {
  const tests = /* @__PURE__ */ new WeakMap();
  let rated;
  ctx.on("feedback/committed", (session) => void (rated = session), { global: true, prepend: true });
  ctx.on("session-telemetry/record", ({ sourceEvent, attributes }, next) => {
    if (!sourceEvent) return next();
    const { sessionId, envelope } = sourceEvent;
    const events = ctx.get("sessions").get(sessionId)?.snapshotEvents?.() ?? (rated?.meta.id === sessionId ? rated?.events : void 0);
    if (!events) {
      reportMissing(ctx, "recall-readers", "session.snapshotEvents");
      return next();
    }
    if (!tests.has(events)) tests.set(events, withheldIn(events, attributes?.["session.seed_length"]));
    return tests.get(events)?.(envelope.seq) ? { ...next(), body: {} } : next();
  }, { global: true });
}
function guardSearch(ctx, sessionQuery) {
  const queries = Object.getPrototypeOf(unproxied(sessionQuery));
  const lacking = ["observeSession", "searchEvents", "searchSessions", "readEvent"].find((name3) => !queries[name3]);
  if (lacking) return void reportMissing(ctx, "recall-readers", `sessionQuery.${lacking}`);
  async function withheld(sessionId, inheritedCount) {
    try {
      return withheldIn(await readEventsById(ctx, sessionId), inheritedCount);
    } catch (error) {
      warn(ctx, `Session ${sessionId} may hold recalled turns, and is kept from a search: ${error}`);
      return () => true;
    }
  }
  wrapService(ctx, queries, "searchEvents", async (searchEvents, query, request, options) => {
    const page = await searchEvents.call(query, request, options);
    const isWithheld = await withheld(request.sessionId);
    return { ...page, items: page.items.filter((match) => isStillSent(match) || !isWithheld(match.seq)) };
  });
  wrapService(ctx, queries, "searchSessions", async (searchSessions, query, request, options) => {
    const page = await searchSessions.call(query, request, options);
    const items = [];
    for (const hit of page.items) {
      const sessionId = hit.header.id;
      const isRecalled = !isStillSent(hit.bestMatch) && (await withheld(sessionId))(hit.bestMatch.seq);
      const bestMatch = isRecalled ? await firstMatch(query, { sessionId, query: request.query, filters: request.eventFilters }, options) : hit.bestMatch;
      if (bestMatch) items.push({ ...hit, bestMatch });
    }
    return { ...page, items };
  });
  wrapService(ctx, queries, "readEvent", async (readEvent, query, request, signal) => {
    const window = await readEvent.call(query, request, signal);
    const isWithheld = await withheld(request.sessionId, window.inheritedEventCount);
    const shown = (event) => isWithheld(event.seq) ? { type: "withheld", seq: event.seq, time: event.time, data: {} } : event;
    return { ...window, target: shown(window.target), events: window.events.map(shown) };
  });
}
var isStillSent = ({ surface }) => surface === "current";
async function firstMatch(query, request, options) {
  const { items, nextCursor } = await query.searchEvents(request, options);
  return items[0] ?? (nextCursor && firstMatch(query, { ...request, cursor: nextCursor }, options));
}

// plugin/recall/index.js
function apply3(ctx) {
  serve(ctx, {
    recall: async (request) => (await Promise.resolve().then(() => __toESM(require_actions(), 1))).answer(ctx, request),
    "missing-recall": (payload) => takePageReport(ctx, payload)
  });
  ctx.effect(() => {
    safely(ctx, "The open pages may not offer recall", () => hostStarted(ctx).then(() => tellPages(ctx)));
    return () => void tellPages(ctx);
  });
  guardForks(ctx);
  guardTitles(ctx);
  guardReaders(ctx);
  correctModelNotes(ctx);
}
function tellPage(ctx) {
  withService(ctx, "sessionProjections", (_child, projections) => projections.register(recallsProjection));
}
function guardForks(ctx) {
  const mayLeak = (sessionId) => `Session ${sessionId} may see turns that were recalled`;
  ctx.on("agent/created", ({ agent, source }) => safely(ctx, mayLeak(agent.id), async () => {
    const isNew = source === "startup";
    if (isNew && !agent.session.header.isSeeded) return;
    const { prepareFork, prepareResumed } = await Promise.resolve().then(() => __toESM(require_forks(), 1));
    await (isNew ? prepareFork : prepareResumed)(ctx, agent);
  }), { global: true });
  withService(ctx, "sessionController", (child, service) => service.fork && wrapService(child, service, "fork", async (fork, controller, request, ...rest) => {
    const branch = await fork.call(controller, request, ...rest);
    await safely(ctx, mayLeak(branch.sessionId), async () => (await Promise.resolve().then(() => __toESM(require_forks(), 1))).prepareOrphan(ctx, branch.sessionId, request.sessionId));
    return branch;
  }));
}
function guardTitles(ctx) {
  let wrapped;
  ctx.effect(() => () => {
    if (wrapped) wrapped.registration.provider = wrapped.provider;
  });
  function wrapProvider() {
    const titles = ctx.get("sessionTitle");
    const registration = titles?.registration;
    const provider = registration?.provider;
    if (typeof provider?.generate !== "function") {
      const hasNoProvider = !titles || "registration" in titles && !registration;
      if (!hasNoProvider) reportMissing(ctx, "recall-titles", "sessionTitle.registration.provider");
      return false;
    }
    if (wrapped?.registration !== registration) {
      wrapped = { registration, provider };
      const generate = async (request) => (await Promise.resolve().then(() => __toESM(require_titles(), 1))).generateTitle(ctx, provider, request);
      registration.provider = { ...provider, id: provider.id, automatic: provider.automatic, generate };
    }
    return true;
  }
  ctx.on("session/event", (session, event) => {
    if (!isPrompt(event)) return;
    safely(ctx, `The title of session ${session.id} was not renewed`, async () => {
      const canAskProvider = wrapProvider();
      await (await Promise.resolve().then(() => __toESM(require_titles(), 1))).renewTitle(ctx, session, canAskProvider);
    });
  }, { global: true });
}

// plugin/index.js
var { name: name2 } = host_exports;
function apply4(ctx, config) {
  if (config?.part === "page") return tellPage(ctx);
  const row = config?.part === "recall" ? "recall" : "guard";
  safely(ctx, "DSH's features could not be checked", () => checkFeatures(ctx, row));
  if (row === "recall") apply3(ctx);
  else apply(ctx);
}

// <stdin>
bootModules = {
  "patch/js/loaded.js": loaded_exports,
  "plugin/compat.js": compat_exports,
  "plugin/features.js": features_exports,
  "plugin/host/activation/modules.js": modules_exports,
  "plugin/host/binary.js": binary_exports,
  "plugin/host/cache.js": cache_exports,
  "plugin/host/child.js": child_exports,
  "plugin/host/log.js": log_exports,
  "plugin/host/paths.js": paths_exports,
  "plugin/host/source.js": source_exports,
  "plugin/recall/compat.js": compat_exports2,
  "plugin/recall/delivery.js": delivery_exports,
  "plugin/recall/placeholder.js": placeholder_exports,
  "plugin/recall/projection.js": projection_exports,
  "plugin/recall/range.js": range_exports,
  "plugin/recall/refusal.js": refusal_exports,
  "plugin/recall/text.js": text_exports,
  "plugin/recall/turns.js": turns_exports
};
export {
  apply4 as apply,
  name2 as name
};
