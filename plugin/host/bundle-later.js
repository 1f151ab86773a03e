// Built from plugin/index.js by npm run build:client.
'use strict';
var later = (() => {
  var __create = Object.create;
  var __defProp = Object.defineProperty;
  var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
  var __getOwnPropNames = Object.getOwnPropertyNames;
  var __getProtoOf = Object.getPrototypeOf;
  var __hasOwnProp = Object.prototype.hasOwnProperty;
  var __esm = (fn, res, err) => function __init() {
    if (err) throw err[0];
    try {
      return fn && (res = (0, fn[__getOwnPropNames(fn)[0]])(fn = 0)), res;
    } catch (e) {
      throw err = [e], e;
    }
  };
  var __commonJS = (cb, mod) => function __require() {
    try {
      return mod || (0, cb[__getOwnPropNames(cb)[0]])((mod = { exports: {} }).exports, mod), mod.exports;
    } catch (e) {
      throw mod = 0, e;
    }
  };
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

  // other:patch/js/loaded.js
  var require_loaded = __commonJS({
    "other:patch/js/loaded.js"(exports, module) {
      module.exports = bootModules["patch/js/loaded.js"];
    }
  });

  // builtin:node:inspector
  var require_node_inspector = __commonJS({
    "builtin:node:inspector"(exports, module) {
      module.exports = process.getBuiltinModule("node:inspector");
    }
  });

  // plugin/host/activation/inspector.js
  var inspector_exports = {};
  __export(inspector_exports, {
    Inspector: () => Inspector,
    withInspector: () => withInspector
  });
  function withInspector(use) {
    const session = new import_node_inspector.Session();
    session.connect();
    try {
      return use(new Inspector(session));
    } finally {
      session.disconnect();
      Reflect.deleteProperty(globalThis, MAILBOX);
    }
  }
  function unusable() {
    const { proxy, revoke } = Proxy.revocable(() => {
    }, {});
    revoke();
    return proxy;
  }
  function callInVain(fn, argument, wasEntered) {
    try {
      let outcome2 = fn(argument, argument, argument, argument);
      if (!wasEntered()) outcome2 = outcome2.next();
      if (outcome2 instanceof Promise) outcome2.catch(() => {
      });
    } catch {
    }
  }
  var import_node_inspector, MAILBOX, COMMON_GLOBALS, Inspector;
  var init_inspector = __esm({
    "plugin/host/activation/inspector.js"() {
      "use strict";
      import_node_inspector = __toESM(require_node_inspector(), 1);
      MAILBOX = "__dshChannelGuardMailbox";
      COMMON_GLOBALS = `globalThis, Array, ArrayBuffer, Boolean, Error, JSON, Map, Math, Number, Object, Promise, Reflect,
  RegExp, Set, String, Symbol, TextDecoder, TextEncoder, Uint8Array, WeakMap, WeakSet`;
      Inspector = class {
        /** @type {Script[]} Every module in the process. */
        #scripts = [];
        #session;
        /** @param {Session} session */
        constructor(session) {
          this.#session = session;
          session.on("Debugger.scriptParsed", ({ params }) => params.isModule && this.#scripts.push(params));
          session.on("Debugger.paused", () => session.post("Debugger.resume"));
          this.#post("Debugger.enable");
        }
        moduleUrls() {
          return this.#scripts.map(({ url }) => url);
        }
        /**
         * The script that an instance was loaded from. An instance that DSH has dropped has the same URL.
         * @param {import('./modules.js').Module} module
         * @returns {Script | undefined}
         */
        scriptOf({ url, namespace }) {
          const newestFirst = this.#scripts.filter((script) => script.url === url).sort((a, b) => Number(b.scriptId) - Number(a.scriptId));
          if (newestFirst.length < 2) return newestFirst[0];
          const declaring = Object.values(namespace).filter((value) => typeof value === "function").map((fn) => this.#scriptIdOf(fn));
          return newestFirst.find(({ scriptId }) => declaring.includes(scriptId)) ?? newestFirst[0];
        }
        /**
         * @param {Script} script
         * @returns {string}
         */
        sourceOf({ scriptId }) {
          return this.#post("Debugger.getScriptSource", { scriptId }).scriptSource;
        }
        /**
         * Evaluates `expression` where it sees the variables of the module that declares `entrances`.
         *
         * V8 evaluates a breakpoint's condition in the frame that reached it, and pauses nothing if the condition is false.
         * So the expression becomes the condition of a breakpoint on an entrance, which is called with useless arguments.
         * @param {Function[]} entrances Functions that do nothing real without using their arguments.
         * @param {string} expression Gives a function.
         * @returns {Function}
         */
        evaluateBeside(entrances, expression) {
          const value = `((${COMMON_GLOBALS}) => { 'use strict'; return (${expression}
) })(${COMMON_GLOBALS})`;
          const condition = `(globalThis.${MAILBOX} ??= ${value}), false`;
          const result = () => Reflect.get(globalThis, MAILBOX);
          for (const argument of [unusable(), new Proxy({}, { get: unusable })]) {
            for (const entrance of entrances) {
              const { breakpointId } = this.#post("Debugger.setBreakpointOnFunctionCall", { objectId: this.#idOf(entrance), condition });
              Reflect.deleteProperty(globalThis, MAILBOX);
              callInVain(entrance, argument, result);
              this.#post("Debugger.removeBreakpoint", { breakpointId });
              if (result()) return result();
            }
          }
          throw new Error("no function led into the module's scope");
        }
        /** @type {(fn: Function) => string | undefined} */
        #scriptIdOf(fn) {
          const { internalProperties = [] } = this.#post("Runtime.getProperties", { objectId: this.#idOf(fn), ownProperties: true });
          return internalProperties.find((it) => it.name === "[[FunctionLocation]]")?.value.value.scriptId;
        }
        /** @type {(value: object) => string} The inspector's handle on a value. */
        #idOf(value) {
          Reflect.set(globalThis, MAILBOX, value);
          return this.#post("Runtime.evaluate", { expression: MAILBOX }).result.objectId;
        }
        /** @type {(method: string, params?: object) => any} */
        #post(method, params) {
          let answer2 = { error: new Error(`the inspector did not answer ${method}`) };
          this.#session.post(method, params, (error, result) => answer2 = { error, result });
          if (answer2.error) throw answer2.error;
          return answer2.result;
        }
      };
    }
  });

  // other:plugin/host/activation/modules.js
  var require_modules = __commonJS({
    "other:plugin/host/activation/modules.js"(exports, module) {
      module.exports = bootModules["plugin/host/activation/modules.js"];
    }
  });

  // plugin/host/activation/activate.js
  var activate_exports = {};
  __export(activate_exports, {
    activate: () => activate
  });
  async function activate(modules, report, identify) {
    const proven = modules.filter(({ file }) => Object.hasOwn(report.sources ?? {}, file));
    let patchedTexts = /* @__PURE__ */ new Map();
    const outcome2 = withInspector((inspector) => {
      patchedTexts = readSources(inspector, proven);
      return patchedTexts.size === 0 && loadBlocks(inspector, proven, report);
    });
    if (outcome2) return outcome2;
    const hashes = await identify([...patchedTexts.values()]);
    for (const [at, { namespace }] of [...patchedTexts.keys()].entries()) sourceOf.set(namespace, hashes[at]);
    return withInspector((inspector) => loadBlocks(inspector, proven, report));
  }
  function readSources(inspector, modules) {
    const patchedTexts = /* @__PURE__ */ new Map();
    for (const module of modules.filter(({ namespace }) => !sourceOf.has(namespace))) {
      const script = inspector.scriptOf(module);
      const text = script && inspector.sourceOf(script);
      if (text?.includes(String(import_loaded.LOADED_BLOCKS.description))) patchedTexts.set(module, text);
      else sourceOf.set(module.namespace, script?.hash);
    }
    return patchedTexts;
  }
  function loadBlocks(inspector, modules, { blocks = [], sources = {}, loadsLive }) {
    const isOtherSource = ({ file, namespace }) => sourceOf.get(namespace) !== sources[file];
    const newest = (0, import_modules.newestInstances)(modules);
    if (newest.some(isOtherSource)) return "other-source";
    const lastOfOtherSource = modules.findLastIndex(isOtherSource);
    const toChange = modules.filter((module, at) => (newest.includes(module) || at > lastOfOtherSource) && !(0, import_modules.hasRightBlock)(module, blocks));
    const toLoad = toChange.flatMap((module) => blocks.filter(({ file }) => file === module.file).map((block) => ({ module, block })));
    if (toLoad.some(({ block }) => !loadsLive || !block.code)) return "needs-fresh-load";
    const earlierBlocks = toChange.flatMap(import_modules.blocksIn);
    const before = (0, import_modules.allLoadedBlocks)();
    try {
      for (const { module, block } of toLoad) loadBlock(inspector, module, block);
    } catch (error) {
      for (const loaded of (0, import_modules.allLoadedBlocks)().filter((it) => !before.includes(it))) loaded.remove();
      throw error;
    }
    for (const loaded of earlierBlocks) loaded.remove();
    return "active";
  }
  function loadBlock(inspector, module, { id, code, wraps }) {
    const originals = (0, import_modules.blocksIn)(module).flatMap((loaded) => loaded.originals);
    const entrances = originals.length > 0 ? originals : wraps.map((wrap) => module.namespace[wrap.export]);
    inspector.evaluateBeside(entrances, code)(module.url, id);
    if (!(0, import_modules.blocksIn)(module).some((loaded) => loaded.id === id)) throw new Error(`the patch block of ${module.file} did not reach its exports`);
  }
  var import_loaded, import_modules, sourceOf;
  var init_activate = __esm({
    "plugin/host/activation/activate.js"() {
      "use strict";
      import_loaded = __toESM(require_loaded(), 1);
      init_inspector();
      import_modules = __toESM(require_modules(), 1);
      sourceOf = /* @__PURE__ */ new WeakMap();
    }
  });

  // other:plugin/compat.js
  var require_compat = __commonJS({
    "other:plugin/compat.js"(exports, module) {
      module.exports = bootModules["plugin/compat.js"];
    }
  });

  // other:plugin/features.js
  var require_features = __commonJS({
    "other:plugin/features.js"(exports, module) {
      module.exports = bootModules["plugin/features.js"];
    }
  });

  // other:plugin/host/log.js
  var require_log = __commonJS({
    "other:plugin/host/log.js"(exports, module) {
      module.exports = bootModules["plugin/host/log.js"];
    }
  });

  // plugin/wording/strings.js
  var strings_exports = {};
  __export(strings_exports, {
    en: () => en,
    english: () => english,
    keyFor: () => keyFor,
    zh: () => zh
  });
  function keyFor(group, code) {
    const key = `${group}.${code}`;
    return Object.hasOwn(en, key) ? (
      /** @type {keyof typeof en} */
      key
    ) : void 0;
  }
  var en, zh, english;
  var init_strings = __esm({
    "plugin/wording/strings.js"() {
      "use strict";
      en = {
        "protection.checking": "Checking\u2026",
        "protection.protected": "Protected",
        "protection.partial": "Partly protected",
        "protection.unprotected": "Not protected",
        "protection.off": "Turned off",
        "protection.not-needed": "Not needed",
        "protection.no-subscriptions": "No Subscriptions",
        "protection.subscriptions-off": "Subscriptions is off",
        "protection.unknown": "State unknown",
        "protection.waiting": "Checking\u2026",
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
        "summary.switched-off": "A patch that was already applied stays, but the next upgrade of Subscriptions will not be patched. Switch the component on under Plugins \u2192 Channel Guard.",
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
        "problem.watcher-failed": "Channel Guard\u2019s background program cannot run.",
        "problem.unsupported": "Channel Guard cannot patch {subscriptions}.",
        "problem.kimi-left-out": "Channel Guard cannot protect Kimi on {subscriptions}.",
        "problem.patch-failed": "Channel Guard could not apply its patch.",
        "problem.restart": "Restart DSH to finish Channel Guard\u2019s change.",
        "problem.left-out": "Channel Guard does not fully protect {subscriptions}.",
        "problem.rival": "Channel Guard replaces dsh-kimi-channel-guard.",
        "problem.building": "Channel Guard is building its background program.",
        "problem.missing-features": "Some features of Channel Guard are off on {dsh}.",
        "problem.other": "Channel Guard has run into a problem.",
        thisDsh: "this DSH",
        "effect.kimiCallsStop": "Kimi cannot use tools after thinking, and refuses sessions in which it has already used one.",
        "effect.kimiCallsWait": "Until then Kimi cannot use tools after thinking.",
        "effect.kimiCallsAtRisk": "Kimi\u2019s tool calls may be lost or fail.",
        "effect.thoughtsReplayed": "A model\u2019s thoughts can be sent back to it as things that it said.",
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
        "watcher-failed.state-unwritable": "The program could not be saved in DSH\u2019s data folder. Check that the disk has free space and the folder can be written, and try again.",
        "watcher-failed.cannot-start": "Check that no security software blocks the program, and try again. If that does not help, uninstall Channel Guard and add it again.",
        "watcher-failed.wrong-version": "The program belongs to another version of the plugin. Uninstall Channel Guard, add it again, and restart DSH.",
        "watcher-failed.keeps-stopping": "The program keeps stopping. Try again, and file a bug with the report if it happens again.",
        "watcher-failed.named-binary": "The environment variable DSH_CHANNEL_GUARD_BINARY names a program that does not work. Correct or remove it, and restart DSH.",
        "watcher-failed.no-profile": "The folder of DSH\u2019s profile was not found. Please file a bug with the report.",
        "patch-failed.permission": "There is no permission to change the files. Give your user write access to DSH\u2019s folder, and try again.",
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
        "feature.recall-readers": "keeping recalled turns out of DSH\u2019s uploads and searches",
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
        working: "Working\u2026",
        copyReport: "Copy report",
        reportHint: "For a bug report. It contains no conversation text.",
        copyCommand: "Copy command",
        copied: "Copied",
        copyByHand: "The browser did not allow copying. Select this text and copy it yourself.",
        dismiss: "Dismiss",
        showState: "Show the current state",
        actionFailed: "That did not work. The report has the reason.",
        commandFailed: "The command failed when it was run.",
        usage: "That is not one of the command\u2019s words. Use /channel-guard to see the state, /channel-guard apply to turn the guard on, or /channel-guard restore to turn it off."
      };
      zh = {
        "protection.checking": "\u6B63\u5728\u68C0\u67E5\u2026",
        "protection.protected": "\u5DF2\u4FDD\u62A4",
        "protection.partial": "\u90E8\u5206\u4FDD\u62A4",
        "protection.unprotected": "\u672A\u4FDD\u62A4",
        "protection.off": "\u5DF2\u5173\u95ED",
        "protection.not-needed": "\u65E0\u9700\u4FDD\u62A4",
        "protection.no-subscriptions": "\u672A\u5B89\u88C5 Subscriptions",
        "protection.subscriptions-off": "Subscriptions \u672A\u8FD0\u884C",
        "protection.unknown": "\u72B6\u6001\u672A\u77E5",
        "protection.waiting": "\u6B63\u5728\u68C0\u67E5\u2026",
        "protection.switched-off": "\u201C\u4FDD\u62A4\u201D\u7EC4\u4EF6\u5DF2\u505C\u7528",
        "protection.unreachable": "\u6CA1\u6709\u54CD\u5E94",
        needsAttention: "\u9700\u8981\u5904\u7406",
        "summary.checking": "Channel Guard \u6B63\u5728\u4E3A\u4FDD\u62A4 Subscriptions \u505A\u51C6\u5907\u3002",
        "summary.protected": "\u601D\u8003\u3001\u56DE\u7B54\u548C\u5DE5\u5177\u8C03\u7528\u5404\u5F52\u5176\u4F4D\u3002",
        "summary.partial": "\u90E8\u5206\u4FEE\u590D\u5DF2\u751F\u6548\uFF0C\u5176\u4F59\u5C1A\u672A\u751F\u6548\u3002",
        "summary.unprotected": "\u8865\u4E01\u672A\u751F\u6548\uFF0C\u4F46\u56DE\u7B54\u4ECD\u4F1A\u4E0E\u601D\u8003\u5206\u5F00\u3002",
        "summary.off": "\u91CD\u65B0\u5F00\u542F\u4E4B\u524D\u4E0D\u4F1A\u4FEE\u8865 Subscriptions\uFF0C\u601D\u8003\u3001\u56DE\u7B54\u548C\u5DE5\u5177\u8C03\u7528\u53EF\u80FD\u6DF7\u5728\u4E00\u8D77\uFF0CKimi \u8FD8\u53EF\u80FD\u62D2\u7EDD\u5DF2\u7ECF\u8C03\u7528\u8FC7\u5DE5\u5177\u7684\u4F1A\u8BDD\u3002",
        "summary.not-needed": "\u8FD9\u4E2A\u7248\u672C\u7684 Subscriptions \u4E0D\u6253\u8865\u4E01\u4E5F\u80FD\u6B63\u5E38\u5DE5\u4F5C\u3002\u6BCF\u6B21\u5347\u7EA7\u540E\u90FD\u4F1A\u91CD\u65B0\u68C0\u67E5\u3002",
        "summary.no-subscriptions": "\u6CA1\u6709\u5B89\u88C5 Subscriptions\uFF0C\u65E0\u9700\u6253\u8865\u4E01\u3002\u64A4\u56DE\u548C\u7F16\u8F91\u529F\u80FD\u4E0D\u4F9D\u8D56\u5B83\u3002",
        "summary.subscriptions-off": "Subscriptions \u5DF2\u5B89\u88C5\uFF0C\u4F46 DSH \u6CA1\u6709\u8FD0\u884C\u5B83\u3002\u8981\u4F7F\u7528\u5B83\u7684\u6A21\u578B\uFF0C\u8BF7\u5728\u201C\u63D2\u4EF6\u201D\u9875\u542F\u7528\u3002",
        "summary.waiting": "\u6B63\u5728\u5411 DSH \u67E5\u8BE2\u72B6\u6001\u3002",
        "summary.switched-off": "\u5DF2\u6253\u7684\u8865\u4E01\u4ECD\u4F1A\u4FDD\u7559\uFF0C\u4F46 Subscriptions \u4E0B\u6B21\u5347\u7EA7\u540E\u4E0D\u4F1A\u81EA\u52A8\u4FEE\u8865\u3002\u53EF\u5728\u201C\u63D2\u4EF6\u201D\u2192 Channel Guard \u4E2D\u542F\u7528\u8BE5\u7EC4\u4EF6\u3002",
        "summary.unreachable": "\u8BF7\u786E\u8BA4 DSH \u6B63\u5728\u8FD0\u884C\u3002\u5982\u679C\u521A\u66F4\u65B0\u8FC7 Channel Guard\uFF0C\u8BF7\u91CD\u542F DSH\u3002",
        "summary.unknown": "\u672A\u80FD\u68C0\u67E5 Subscriptions\uFF0C\u76EE\u524D\u6CA1\u6709\u8865\u4E01\u751F\u6548\u3002",
        unknownButPatched: "\u672A\u80FD\u68C0\u67E5 Subscriptions\uFF0C\u4F46\u4E4B\u524D\u7684\u8865\u4E01\u4ECD\u7136\u6709\u6548\u3002",
        "watcher.unresponsive": "\u540E\u53F0\u7A0B\u5E8F\u6CA1\u6709\u54CD\u5E94\uFF0C\u6B63\u5728\u91CD\u65B0\u542F\u52A8\u3002",
        "watcher.restarting": "\u540E\u53F0\u7A0B\u5E8F\u610F\u5916\u9000\u51FA\uFF0C\u6B63\u5728\u91CD\u65B0\u542F\u52A8\u3002",
        versionRunning: "Subscriptions {running}\uFF08\u5DF2\u5B89\u88C5 {installed}\uFF09",
        "family.kimi": "Kimi",
        "family.chat": "GLM\u3001Qwen\u3001Copilot \u7B49 Chat \u683C\u5F0F\u670D\u52A1\u5546",
        "family.claude": "Claude",
        "family.gemini": "Gemini\uFF08Antigravity\uFF09",
        "family.codex": "Codex \u548C Grok",
        noFixNeeded: "\u65E0\u9700\u4FEE\u590D",
        "reason.not-found": "\u5728\u8FD9\u4E2A\u7248\u672C\u7684 Subscriptions \u4E2D\u627E\u4E0D\u5230\u8981\u4FEE\u590D\u7684\u4EE3\u7801\u3002",
        "reason.constant": "\u8981\u4FEE\u590D\u7684\u4EE3\u7801\u6362\u4E86\u5199\u6CD5\uFF0C\u65E0\u6CD5\u6253\u8865\u4E01\u3002",
        "reason.not-reached": "\u8BF7\u6C42\u4E0D\u4F1A\u7ECF\u8FC7\u8981\u4FEE\u590D\u7684\u4EE3\u7801\u3002",
        "reason.bypassed": "Subscriptions \u4F1A\u7ED5\u8FC7\u8FD9\u9879\u4FEE\u590D\u3002",
        "reason.cannot-run": "Subscriptions \u7684\u90E8\u5206\u4EE3\u7801\u65E0\u6CD5\u8FD0\u884C\uFF0C\u56E0\u6B64\u4E0D\u80FD\u9A8C\u8BC1\u4FEE\u590D\u3002",
        "reason.probe-failed": "\u6709\u4E00\u9879\u4FEE\u590D\u5728\u8FD9\u4E2A\u7248\u672C\u7684 Subscriptions \u4E0A\u6CA1\u6709\u901A\u8FC7\u9A8C\u8BC1\u3002",
        "reason.needs-other-fix": "\u6240\u4F9D\u8D56\u7684\u53E6\u4E00\u9879\u4FEE\u590D\u672A\u80FD\u5E94\u7528\u3002",
        "reason.timed-out": "\u9A8C\u8BC1\u4FEE\u590D\u8D85\u65F6\uFF0C\u7A0D\u540E\u4F1A\u81EA\u52A8\u91CD\u8BD5\u3002",
        "reason.other": "\u6709\u4E00\u9879\u4FEE\u590D\u672A\u80FD\u5E94\u7528\uFF0C\u8BE6\u60C5\u89C1\u8BCA\u65AD\u62A5\u544A\u3002",
        "problem.watcher-failed": "Channel Guard \u7684\u540E\u53F0\u7A0B\u5E8F\u65E0\u6CD5\u8FD0\u884C\u3002",
        "problem.unsupported": "Channel Guard \u65E0\u6CD5\u4FEE\u8865 {subscriptions}\u3002",
        "problem.kimi-left-out": "Channel Guard \u65E0\u6CD5\u5728 {subscriptions} \u4E0A\u4FDD\u62A4 Kimi\u3002",
        "problem.patch-failed": "Channel Guard \u672A\u80FD\u5E94\u7528\u8865\u4E01\u3002",
        "problem.restart": "\u8BF7\u91CD\u542F DSH\uFF0C\u8BA9 Channel Guard \u7684\u66F4\u6539\u751F\u6548\u3002",
        "problem.left-out": "Channel Guard \u672A\u80FD\u5B8C\u6574\u4FEE\u8865 {subscriptions}\u3002",
        "problem.rival": "Channel Guard \u5DF2\u53D6\u4EE3 dsh-kimi-channel-guard\u3002",
        "problem.building": "Channel Guard \u6B63\u5728\u6784\u5EFA\u540E\u53F0\u7A0B\u5E8F\u3002",
        "problem.missing-features": "Channel Guard \u7684\u90E8\u5206\u529F\u80FD\u5728 {dsh} \u4E0A\u4E0D\u53EF\u7528\u3002",
        "problem.other": "Channel Guard \u9047\u5230\u4E86\u95EE\u9898\u3002",
        thisDsh: "DSH",
        "effect.kimiCallsStop": "Kimi \u601D\u8003\u540E\u65E0\u6CD5\u8C03\u7528\u5DE5\u5177\uFF0C\u5DF2\u7ECF\u8C03\u7528\u8FC7\u5DE5\u5177\u7684\u4F1A\u8BDD\u4E5F\u65E0\u6CD5\u7EE7\u7EED\u3002",
        "effect.kimiCallsWait": "\u5728\u6B64\u4E4B\u524D\uFF0CKimi \u601D\u8003\u540E\u65E0\u6CD5\u8C03\u7528\u5DE5\u5177\u3002",
        "effect.kimiCallsAtRisk": "Kimi \u7684\u5DE5\u5177\u8C03\u7528\u53EF\u80FD\u4E22\u5931\u6216\u5931\u8D25\u3002",
        "effect.thoughtsReplayed": "\u6A21\u578B\u7684\u601D\u8003\u53EF\u80FD\u88AB\u5F53\u4F5C\u5B83\u8BF4\u8FC7\u7684\u8BDD\u518D\u53D1\u7ED9\u5B83\u3002",
        "effect.afterRestart": "DSH \u76EE\u524D\u4ECD\u5728\u8FD0\u884C\u6253\u8FC7\u8865\u4E01\u7684\u7248\u672C\uFF0C\u91CD\u542F\u540E Kimi \u53EF\u80FD\u65E0\u6CD5\u8C03\u7528\u5DE5\u5177\u3002",
        "effect.upgradesUnpatched": "\u73B0\u6709\u8865\u4E01\u4ECD\u7136\u6709\u6548\uFF0C\u4F46 Subscriptions \u4E0B\u6B21\u5347\u7EA7\u540E\u4E0D\u4F1A\u81EA\u52A8\u4FEE\u8865\u3002",
        "effect.notChecked": "\u76EE\u524D\u65E0\u6CD5\u68C0\u67E5\u6216\u4FEE\u8865 Subscriptions\u3002",
        "effect.families": "\u53D7\u5F71\u54CD\u7684\u6709\uFF1A{names}\u3002",
        "effect.features": "\u4E0D\u53EF\u7528\uFF1A{names}\u3002",
        listSeparator: "\uFF1B",
        sentenceSeparator: "",
        "watcher-failed.no-binary": "\u540E\u53F0\u7A0B\u5E8F\u6CA1\u6709\u968F\u63D2\u4EF6\u4E00\u8D77\u88C5\u4E0A\u3002\u8BF7\u5378\u8F7D Channel Guard \u540E\u91CD\u65B0\u6DFB\u52A0\uFF0C\u518D\u91CD\u542F DSH\u3002\u5982\u679C\u4ECD\u7136\u7F3A\u5931\uFF0C\u8BF4\u660E\u4E0B\u8F7D\u955C\u50CF\u8FD8\u6CA1\u6709\u540C\u6B65\uFF0C\u8BF7\u7A0D\u540E\u518D\u8BD5\u3002",
        "watcher-failed.unreleased": "\u5F53\u524D\u7684 Channel Guard \u4E0D\u662F\u6B63\u5F0F\u53D1\u5E03\u7684\u7248\u672C\uFF0C\u56E0\u6B64\u4E0D\u5E26\u540E\u53F0\u7A0B\u5E8F\u3002\u8BF7\u6539\u88C5\u6B63\u5F0F\u7248\u672C\uFF0C\u6216\u5B89\u88C5 Go \u540E\u91CD\u8BD5\u3002",
        "watcher-failed.other-platform": "\u6CA1\u6709\u9002\u7528\u4E8E\u8FD9\u7C7B\u7535\u8111\u7684\u73B0\u6210\u540E\u53F0\u7A0B\u5E8F\u3002\u8BF7\u5B89\u88C5 Go \u540E\u91CD\u8BD5\uFF0C\u5C4A\u65F6\u4F1A\u81EA\u52A8\u6784\u5EFA\u3002",
        "watcher-failed.build-failed": "\u7528 Go \u6784\u5EFA\u540E\u53F0\u7A0B\u5E8F\u5931\u8D25\uFF0C\u539F\u56E0\u89C1\u8BCA\u65AD\u62A5\u544A\u3002\u8BF7\u89E3\u51B3\u540E\u91CD\u8BD5\u3002",
        "watcher-failed.state-unwritable": "\u65E0\u6CD5\u628A\u540E\u53F0\u7A0B\u5E8F\u4FDD\u5B58\u5230 DSH \u7684\u6570\u636E\u76EE\u5F55\u3002\u8BF7\u786E\u8BA4\u78C1\u76D8\u6709\u5269\u4F59\u7A7A\u95F4\u4E14\u8BE5\u76EE\u5F55\u53EF\u5199\uFF0C\u7136\u540E\u91CD\u8BD5\u3002",
        "watcher-failed.cannot-start": "\u8BF7\u786E\u8BA4\u540E\u53F0\u7A0B\u5E8F\u6CA1\u6709\u88AB\u5B89\u5168\u8F6F\u4EF6\u62E6\u622A\uFF0C\u7136\u540E\u91CD\u8BD5\u3002\u5982\u679C\u4ECD\u7136\u4E0D\u884C\uFF0C\u8BF7\u5378\u8F7D Channel Guard \u540E\u91CD\u65B0\u6DFB\u52A0\u3002",
        "watcher-failed.wrong-version": "\u540E\u53F0\u7A0B\u5E8F\u4E0E\u63D2\u4EF6\u7684\u7248\u672C\u4E0D\u4E00\u81F4\u3002\u8BF7\u5378\u8F7D Channel Guard \u540E\u91CD\u65B0\u6DFB\u52A0\uFF0C\u518D\u91CD\u542F DSH\u3002",
        "watcher-failed.keeps-stopping": "\u540E\u53F0\u7A0B\u5E8F\u53CD\u590D\u9000\u51FA\u3002\u8BF7\u91CD\u8BD5\uFF1B\u5982\u679C\u518D\u6B21\u51FA\u73B0\uFF0C\u8BF7\u9644\u4E0A\u8BCA\u65AD\u62A5\u544A\u53CD\u9988\u95EE\u9898\u3002",
        "watcher-failed.named-binary": "\u73AF\u5883\u53D8\u91CF DSH_CHANNEL_GUARD_BINARY \u6307\u5B9A\u7684\u7A0B\u5E8F\u65E0\u6CD5\u4F7F\u7528\u3002\u8BF7\u4FEE\u6B63\u6216\u5220\u9664\u8BE5\u53D8\u91CF\uFF0C\u7136\u540E\u91CD\u542F DSH\u3002",
        "watcher-failed.no-profile": "\u627E\u4E0D\u5230 DSH \u7684\u914D\u7F6E\u76EE\u5F55\u3002\u8BF7\u9644\u4E0A\u8BCA\u65AD\u62A5\u544A\u53CD\u9988\u95EE\u9898\u3002",
        "patch-failed.permission": "\u6CA1\u6709\u4FEE\u6539\u6587\u4EF6\u7684\u6743\u9650\u3002\u8BF7\u4E3A\u5F53\u524D\u7528\u6237\u5F00\u653E DSH \u76EE\u5F55\u7684\u5199\u5165\u6743\u9650\uFF0C\u7136\u540E\u91CD\u8BD5\u3002",
        "patch-failed.disk-full": "\u78C1\u76D8\u5DF2\u6EE1\u3002\u8BF7\u6E05\u7406\u51FA\u4E00\u4E9B\u7A7A\u95F4\uFF0C\u7136\u540E\u91CD\u8BD5\u3002",
        "patch-failed.prover": "\u8865\u4E01\u7684\u9A8C\u8BC1\u6CA1\u6709\u5B8C\u6210\uFF0C\u56E0\u6B64\u672A\u6539\u52A8\u4EFB\u4F55\u6587\u4EF6\u3002\u8BF7\u5728\u7535\u8111\u7A7A\u95F2\u4E00\u4E9B\u65F6\u91CD\u8BD5\u3002",
        "patch-failed.incomplete": "Subscriptions \u5B89\u88C5\u4E0D\u5B8C\u6574\u3002\u8BF7\u5378\u8F7D Subscriptions \u540E\u91CD\u65B0\u6DFB\u52A0\u3002",
        "patch-failed.changed": "Subscriptions \u7684\u6587\u4EF6\u4E00\u76F4\u5728\u53D8\u5316\u3002\u8BF7\u7B49\u5B89\u88C5\u7ED3\u675F\u540E\u91CD\u8BD5\u3002",
        "patch-failed.locked": "\u53E6\u4E00\u4E2A Channel Guard \u6B63\u5728\u5904\u7406\u540C\u4E00\u6279\u6587\u4EF6\u3002\u8BF7\u7A0D\u540E\u91CD\u8BD5\u3002",
        "restart.other-source": "Subscriptions \u5728 DSH \u52A0\u8F7D\u4E4B\u540E\u6709\u4E86\u6539\u52A8\u3002",
        "restart.needs-fresh-load": "\u8FD9\u4E2A\u8865\u4E01\u53EA\u80FD\u5728 DSH \u542F\u52A8\u65F6\u52A0\u8F7D\u3002",
        "restart.refused": "\u8FD9\u9879\u66F4\u6539\u65E0\u6CD5\u5728\u8FD0\u884C\u4E2D\u7684 DSH \u91CC\u76F4\u63A5\u751F\u6548\u3002",
        "step.tryAgain": "\u8BF7\u91CD\u8BD5\uFF1B\u5982\u679C\u4ECD\u7136\u5931\u8D25\uFF0C\u8BF7\u9644\u4E0A\u8BCA\u65AD\u62A5\u544A\u53CD\u9988\u95EE\u9898\u3002",
        "step.report": "\u8BF7\u9644\u4E0A\u8BCA\u65AD\u62A5\u544A\u53CD\u9988\u95EE\u9898\u3002",
        "step.update": "\u8BF7\u67E5\u770B Channel Guard \u662F\u5426\u6709\u66F4\u65B0\uFF1B\u5982\u679C\u6CA1\u6709\uFF0C\u8BF7\u9644\u4E0A\u8BCA\u65AD\u62A5\u544A\u53CD\u9988\u95EE\u9898\u3002",
        "step.installNode": "\u6CA1\u6709 Node.js\uFF0C\u90E8\u5206\u4FEE\u590D\u65E0\u6CD5\u5B8C\u6574\u9A8C\u8BC1\u3002\u8BF7\u5B89\u88C5 20 \u6216\u66F4\u9AD8\u7248\u672C\uFF0C\u7136\u540E\u91CD\u542F DSH\u3002",
        "step.goBack": "\u672C\u673A\u4E0A\u4E00\u6B21\u6210\u529F\u4FEE\u8865\u7684\u7248\u672C\u662F {version}\u3002\u8981\u9000\u56DE\u8BE5\u7248\u672C\uFF0C\u8BF7\u8FD0\u884C\u4EE5\u4E0B\u547D\u4EE4\u5E76\u91CD\u542F DSH\uFF1A",
        "step.goBackInDesktop": "\u4F7F\u7528\u684C\u9762\u7248\u65F6\uFF0C\u8BF7\u5728\u201C\u63D2\u4EF6\u201D\u9875\u5378\u8F7D Subscriptions\uFF0C\u518D\u6DFB\u52A0 {spec}\u3002",
        "step.wait": "\u8FD9\u53EF\u80FD\u9700\u8981\u51E0\u5206\u949F\u3002\u6784\u5EFA\u5B8C\u6210\u540E\u4F1A\u81EA\u52A8\u6253\u4E0A\u8865\u4E01\u3002",
        "step.retriesItself": "\u7A0D\u540E\u4F1A\u81EA\u52A8\u91CD\u8BD5\u3002",
        "step.removeRival": "\u8BF7\u5378\u8F7D dsh-kimi-channel-guard\uFF0C\u4EE5\u514D\u4E24\u8005\u4FEE\u6539\u540C\u4E00\u6279\u6587\u4EF6\u3002\u5B83\u7559\u4E0B\u7684\u5907\u4EFD\u4ECD\u7136\u53EF\u7528\u3002",
        "feature.live-guard": "\u8865\u4E01\u52A0\u8F7D\u524D\u7684\u5B9E\u65F6\u4FDD\u62A4",
        "feature.healing": "\u5411\u6A21\u578B\u53D1\u9001\u4FEE\u590D\u540E\u7684\u5386\u53F2",
        "feature.command": "/channel-guard \u547D\u4EE4",
        "feature.status": "\u72B6\u6001\u5361\u7247\u548C\u63D0\u793A",
        "feature.recovered": "\u663E\u793A\u627E\u56DE\u7684\u56DE\u7B54",
        "feature.notes": "\u56DE\u590D\u4E0B\u65B9\u7684\u8BF4\u660E",
        "feature.plugins-page": "\u201C\u63D2\u4EF6\u201D\u9875\u4E0A\u7684\u72B6\u6001",
        "feature.recall": "\u64A4\u56DE\u548C\u7F16\u8F91\u6D88\u606F",
        "feature.recall-edit": "\u7F16\u8F91\u5E76\u91CD\u53D1\u6D88\u606F",
        "feature.recall-steering": "\u64A4\u56DE\u5728\u5BF9\u8BDD\u4E2D\u9014\u63D2\u5165\u7684\u6D88\u606F",
        "feature.recall-titles": "\u907F\u514D\u81EA\u52A8\u6807\u9898\u7528\u5230\u5DF2\u64A4\u56DE\u7684\u6D88\u606F",
        "feature.recall-reverts": "\u64A4\u56DE\u540E\u8FD8\u539F\u8BA1\u5212\u6A21\u5F0F\u548C\u76EE\u6807",
        "feature.recall-readers": "\u907F\u514D DSH \u4E0A\u4F20\u6216\u641C\u7D22\u5230\u5DF2\u64A4\u56DE\u7684\u5185\u5BB9",
        "feature.recall-marker": "\u5728\u5BF9\u8BDD\u4E2D\u9690\u85CF\u5DF2\u64A4\u56DE\u7684\u5185\u5BB9",
        "feature.recall-panels": "\u5173\u95ED\u5DF2\u64A4\u56DE\u5BF9\u8BDD\u7684\u4FA7\u8FB9\u9762\u677F",
        "feature.recall-earlier-turns": "\u64A4\u56DE\u8F83\u591A\u8F6E\u6B21\u540E\u81EA\u52A8\u52A0\u8F7D\u66F4\u65E9\u7684\u5BF9\u8BDD",
        "feature.recall-open-copy": "\u6253\u5F00\u5305\u542B\u5DF2\u64A4\u56DE\u5185\u5BB9\u7684\u526F\u672C",
        "feature.recall-command-check": "\u8BC6\u522B\u7F16\u8F91\u5185\u5BB9\u4E2D\u7684 /model \u7B49\u547D\u4EE4",
        "feature.recall-focus": "\u64A4\u56DE\u6216\u7F16\u8F91\u540E\u81EA\u52A8\u56DE\u5230\u8F93\u5165\u6846",
        session: "\u672C\u4F1A\u8BDD",
        "session.answersRecovered": "\u627E\u56DE\u7684\u56DE\u7B54",
        "session.callsLost": "\u6B64\u524D\u4E22\u5931\u7684\u5DE5\u5177\u8C03\u7528",
        "session.repliesParted": "\u5B9E\u65F6\u5206\u5F00\u7684\u56DE\u590D",
        "session.callsStopped": "\u5728\u8C03\u7528\u5DE5\u5177\u524D\u505C\u6B62\u7684\u8F6E\u6B21",
        "session.nothing": "\u6CA1\u6709\u9700\u8981\u4FEE\u590D\u7684\u56DE\u590D\u3002",
        providers: "\u670D\u52A1\u5546",
        turnOn: "\u5F00\u542F\u4FDD\u62A4",
        turnOff: "\u5173\u95ED\u4FDD\u62A4",
        tryAgain: "\u91CD\u8BD5",
        working: "\u6B63\u5728\u5904\u7406\u2026",
        copyReport: "\u590D\u5236\u8BCA\u65AD\u62A5\u544A",
        reportHint: "\u7528\u4E8E\u53CD\u9988\u95EE\u9898\uFF0C\u4E0D\u542B\u4EFB\u4F55\u5BF9\u8BDD\u5185\u5BB9\u3002",
        copyCommand: "\u590D\u5236\u547D\u4EE4",
        copied: "\u5DF2\u590D\u5236",
        copyByHand: "\u6D4F\u89C8\u5668\u4E0D\u5141\u8BB8\u81EA\u52A8\u590D\u5236\uFF0C\u8BF7\u624B\u52A8\u9009\u4E2D\u5E76\u590D\u5236\u4E0B\u9762\u7684\u6587\u5B57\u3002",
        dismiss: "\u5173\u95ED\u63D0\u793A",
        showState: "\u67E5\u770B\u5F53\u524D\u72B6\u6001",
        actionFailed: "\u64CD\u4F5C\u6CA1\u6709\u6210\u529F\uFF0C\u539F\u56E0\u89C1\u8BCA\u65AD\u62A5\u544A\u3002",
        commandFailed: "\u8FD9\u6761\u547D\u4EE4\u5F53\u65F6\u6CA1\u6709\u6267\u884C\u6210\u529F\u3002",
        usage: "\u65E0\u6CD5\u8BC6\u522B\u8FD9\u4E2A\u53C2\u6570\u3002\u8F93\u5165 /channel-guard \u67E5\u770B\u72B6\u6001\uFF0C/channel-guard apply \u5F00\u542F\u4FDD\u62A4\uFF0C/channel-guard restore \u64A4\u9500\u8865\u4E01\u5E76\u5173\u95ED\u4FDD\u62A4\u3002"
      };
      english = (key, params) => en[key].replace(/\{(\w+)\}/g, (_, name) => (
        /** @type {any} */
        params[name]
      ));
    }
  });

  // plugin/wording/problems.js
  var problems_exports = {};
  __export(problems_exports, {
    describeProblem: () => describeProblem,
    featureName: () => featureName,
    kimiCallsStop: () => kimiCallsStop
  });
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
  var SUBSCRIPTIONS, kimiCallsStop, nodeStep;
  var init_problems = __esm({
    "plugin/wording/problems.js"() {
      "use strict";
      init_strings();
      SUBSCRIPTIONS = "@goodandready/dsh-subscriptions";
      kimiCallsStop = ({ kimiCallsWork, protection }) => !kimiCallsWork && !["off", "no-subscriptions", "subscriptions-off"].includes(protection);
      nodeStep = ({ fixes }, t) => fixes.some(({ sandboxOnly }) => sandboxOnly) ? [t("step.installNode")] : [];
    }
  });

  // plugin/wording/state.js
  function wordState(state, t) {
    const { families } = state;
    const shared = families[0]?.reasons.filter((reason) => families.every(({ reasons }) => reasons.includes(reason))) ?? [];
    return {
      headline: t(`protection.${state.protection}`),
      versions: versionsOf(state, t),
      summary: t(summaryOf(state)),
      problems: state.problems.map((problem) => describeProblem(state, problem, t)),
      families: families.map(({ family, state: state2, reasons }) => ({
        name: t(`family.${family}`),
        state: state2,
        label: t(state2 === "not-needed" ? "noFixNeeded" : `protection.${state2}`),
        why: explain(reasons.filter((reason) => !shared.includes(reason)), t)
      })),
      whyForAll: explain(shared, t)
    };
  }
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
  var COUNTS, wordActivity;
  var init_state = __esm({
    "plugin/wording/state.js"() {
      "use strict";
      init_problems();
      init_strings();
      COUNTS = /** @type {const} */
      ["answersRecovered", "callsLost", "repliesParted", "callsStopped"];
      wordActivity = (activity, t) => COUNTS.filter((name) => activity[name] > 0).map((name) => ({ name: t(`session.${name}`), count: activity[name] }));
    }
  });

  // plugin/wording/text.js
  function describeState(state) {
    const { headline, versions, summary, problems, families, whyForAll } = wordState(state, english);
    const { action, session, versions: { dsh } } = state;
    const lines = [
      `${headline} (${[...versions, ...dsh ? [`DSH ${dsh}`] : []].join("; ")})`,
      summary,
      ...families.map(({ name, label, why }) => `- ${name}: ${label}. ${why}`.trim()),
      whyForAll,
      session && describeActivity(session),
      ...problems.map(({ title, sentences, wayBack }) => [title, ...sentences, wayBack?.command].join(" ").trim()),
      problems.some((words) => words.asksToTryAgain) && "To try again, run: /channel-guard apply",
      action === "turn-on" && "To turn it on, run: /channel-guard apply",
      action === "turn-off" && "To turn it off and undo the patch, run: /channel-guard restore",
      ...detailsOf(state).map((detail) => `For the report: ${detail}`)
    ];
    return lines.flatMap((line) => line ? (0, import_log.oneLine)(line) : []).join("\n");
  }
  function describeActivity(activity) {
    const counts = wordActivity(activity, english).map(({ name, count }) => `${name}, ${count}.`);
    return `${english("session")}: ${counts.join(" ") || english("session.nothing")}`;
  }
  var import_log, detailsOf;
  var init_text = __esm({
    "plugin/wording/text.js"() {
      "use strict";
      import_log = __toESM(require_log(), 1);
      init_state();
      init_strings();
      detailsOf = ({ problems, fixes, missingFeatures: missingFeatures3 }) => [
        ...problems.flatMap(({ detail }) => detail ?? []),
        ...fixes.flatMap(({ fix, detail }) => detail ? `${fix}: ${detail}` : []),
        ...missingFeatures3.map(({ feature, need }) => `${feature} needs ${need}`)
      ];
    }
  });

  // manifest.json
  var manifest_default;
  var init_manifest = __esm({
    "manifest.json"() {
      "use strict";
      manifest_default = manifestAtBoot;
    }
  });

  // plugin/host/state.js
  function stateOf(guard, { dsh, missingFeatures: missingFeatures3 = [] } = {}) {
    const { watcher } = guard;
    const onDisk = watcher.state === "running" ? guard.report : void 0;
    const proof = guard.proof();
    const protection = protectionOf(guard, proof);
    return {
      protection,
      problems: problemsOf(guard, onDisk, proof).concat(missingFeatures3.length > 0 ? { code: "missing-features" } : []),
      action: actionFor(guard, onDisk),
      versions: {
        guard: manifest_default.version,
        subscriptions: onDisk?.version,
        running: proof?.version,
        lastPatched: guard.report?.lastPatchedVersion,
        dsh,
        node: process.versions.node,
        platform: `${process.platform}-${process.arch}`,
        profile: guard.report?.profile
      },
      goBack: onDisk?.goBack,
      disk: onDisk?.state ?? "unknown",
      patchLoaded: guard.isPatchLoaded,
      kimiCallsWork: proof ? proof.kimiGetsReasoning === true : guard.isPatchLoaded,
      families: proof?.families ?? [],
      fixes: proof?.fixes ?? [],
      watcher,
      missingFeatures: missingFeatures3
    };
  }
  function protectionOf(guard, proof) {
    const { report, watcher } = guard;
    if (guard.isOff) return "off";
    if (proof?.protection) return proof.protection;
    const isWatcherDown = watcher.state === "failed" || watcher.state === "unresponsive";
    if (!isWatcherDown && (!report || guard.isBusy)) return "checking";
    if (!guard.runsSubscriptions) return report?.root ? "subscriptions-off" : "no-subscriptions";
    const needsPatch = guard.running.restart || report?.trouble === "unsupported" || report?.cause === "permission" || report?.cause === "disk-full";
    return needsPatch && !guard.isPatchLoaded ? "unprotected" : "unknown";
  }
  function problemsOf(guard, onDisk, proof) {
    const { watcher } = guard;
    const { trouble, cause, problem, summary, rival } = onDisk ?? {};
    const restart = !guard.isOff && guard.runsSubscriptions ? guard.running.restart : void 0;
    const runsEarlierRelease = restart?.cause === "other-source";
    const isKimiRightNow = proof ? !proof.problem : guard.isPatchLoaded;
    const isRestartNeedless = runsEarlierRelease && (proof && !proof.trouble || trouble === "kimi-left-out");
    const problems = [];
    if (watcher.state === "failed") problems.push({ code: "watcher-failed", cause: watcher.cause, detail: watcher.detail });
    if (trouble === "unsupported" || trouble === "kimi-left-out") problems.push({ code: trouble, cause: isKimiRightNow ? "after-restart" : void 0, detail: problem });
    if (trouble === "patch-failed") problems.push({ code: trouble, cause, detail: summary });
    if (restart && !isRestartNeedless) problems.push({ code: "restart", ...restart });
    if (proof?.trouble === "left-out" && !runsEarlierRelease) problems.push({ code: "left-out" });
    if (rival) problems.push({ code: "rival" });
    if (watcher.state === "building") problems.push({ code: "building", detail: watcher.detail });
    return problems;
  }
  function actionFor(guard, onDisk) {
    if (guard.isOff) return "turn-on";
    return onDisk && onDisk.state !== "missing" ? "turn-off" : void 0;
  }
  var init_state2 = __esm({
    "plugin/host/state.js"() {
      "use strict";
      init_manifest();
    }
  });

  // other:plugin/recall/range.js
  var require_range = __commonJS({
    "other:plugin/recall/range.js"(exports, module) {
      module.exports = bootModules["plugin/recall/range.js"];
    }
  });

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
      const known2 = kind ? channels.find((channel2) => channel2.kind === kind) : channels[0];
      if (known2) return isStart && known2.isOpenedByUs ? [] : [moved(chunk, known2)];
      if (!kind) return [chunk];
      const index = usedIndexes.has(from) ? nextFreeIndex : from;
      const channel = { kind, index, isOpenedByUs: !isStart && (openAll || index !== from) };
      channelsByIndex.set(from, [...channels, channel]);
      usedIndexes.add(index);
      nextFreeIndex = Math.max(nextFreeIndex, index + 1);
      return channel.isOpenedByUs ? [{ type: "block-start", index, blockType: kind }, moved(chunk, channel)] : [moved(chunk, channel)];
    };
  }
  function callNamer() {
    const indexById = /* @__PURE__ */ new Map();
    return (chunk) => {
      const call = kindOf(chunk) === "tool-call" ? chunk.block ?? chunk : void 0;
      if (!call?.id) return chunk;
      let { id } = call;
      while ((indexById.get(id) ?? chunk.index) !== chunk.index) id += `_${chunk.index}`;
      indexById.set(id, chunk.index);
      if (id === call.id) return chunk;
      const renamed = { ...call, id };
      return chunk.block ? { ...chunk, block: renamed } : renamed;
    };
  }
  var init_channels = __esm({
    "patch/js/channels.js"() {
      "use strict";
    }
  });

  // plugin/heal/split.js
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
  var isProse, isVisibleProse;
  var init_split = __esm({
    "plugin/heal/split.js"() {
      "use strict";
      init_channels();
      isProse = (block) => block.type === "text" || block.type === "reasoning";
      isVisibleProse = (block) => isProse(block) && Boolean(block.text?.trim());
    }
  });

  // plugin/recovered/chunks.js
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
  var chunksOfStream;
  var init_chunks = __esm({
    "plugin/recovered/chunks.js"() {
      "use strict";
      chunksOfStream = (stream) => stream.map(unpack);
    }
  });

  // plugin/recovered/reply.js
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
      const known2 = dropped.get(chunk.index);
      const { id, name } = chunk.block ?? chunk;
      dropped.set(chunk.index, { id: known2?.id || id, name: known2?.name || name });
    }
    const wasStored = (id) => stored.some((block) => block.type === "tool-call" && block.id === id);
    return [...dropped.values()].filter(({ id }) => !wasStored(id)).map(({ name }) => name ?? "");
  }
  var isProseType, textOfType, known;
  var init_reply = __esm({
    "plugin/recovered/reply.js"() {
      "use strict";
      init_channels();
      init_split();
      init_chunks();
      isProseType = (type) => type === "text" || type === "reasoning";
      textOfType = (blocks, type) => blocks.filter((block) => block.type === type).map((block) => block.text).join("").trim();
      known = /* @__PURE__ */ new WeakMap();
    }
  });

  // plugin/recovered/count.js
  var count_exports = {};
  __export(count_exports, {
    countRecovered: () => countRecovered
  });
  async function countRecovered(ctx, session) {
    const events = await (0, import_compat.readEvents)(ctx, session);
    const recalled = (0, import_range.recalledNodes)(events);
    const counts = { answersRecovered: 0, callsLost: 0 };
    for (const event of events) {
      const isShownReply = event.type === "assistant/message" && event.surfaceOp === "append" && !recalled.has(event.seq);
      if (!isShownReply) continue;
      const { recovered, lostCalls = [] } = recoveryOf(event) ?? {};
      if (recovered) counts.answersRecovered++;
      counts.callsLost += lostCalls.length;
    }
    return counts;
  }
  var import_compat, import_range;
  var init_count = __esm({
    "plugin/recovered/count.js"() {
      "use strict";
      import_compat = __toESM(require_compat(), 1);
      import_range = __toESM(require_range(), 1);
      init_reply();
    }
  });

  // plugin/host/answers.js
  var answers_exports = {};
  __export(answers_exports, {
    answerCommand: () => answerCommand,
    answerPage: () => answerPage
  });
  async function answerPage(ctx, guard, request, payload) {
    if (request !== "status") await guard.act(request);
    else if (payload?.fresh) await guard.refresh();
    else guard.noticeNewModules();
    const sessionId = payload?.sessionId;
    const agent = typeof sessionId === "string" ? await (0, import_compat2.openAgent)(ctx, sessionId).catch(() => void 0) : void 0;
    return wholeState(ctx, guard, agent?.session);
  }
  async function answerCommand(ctx, guard, input, session) {
    const request = WORDS.get(input.trim().toLowerCase());
    if (!request) return { kind: "error", text: USAGE };
    try {
      await (request === "status" ? guard.refresh() : guard.act(request));
    } catch (error) {
      return { kind: "error", text: (0, import_log2.oneLine)(
        /** @type {Error} */
        error.message
      ) };
    }
    return { kind: "success", text: describeState(await wholeState(ctx, guard, session)) };
  }
  async function wholeState(ctx, guard, session) {
    const [dsh, activity] = await Promise.all([(0, import_features.dshVersion)(ctx), session && sessionActivity(ctx, guard, session)]);
    return { ...stateOf(guard, { dsh, missingFeatures: (0, import_features.missingFeatures)(ctx) }), session: activity };
  }
  async function sessionActivity(ctx, guard, session) {
    const { countRecovered: countRecovered2 } = await Promise.resolve().then(() => (init_count(), count_exports));
    const recovered = await countRecovered2(ctx, session).catch(() => void 0);
    return recovered && { ...recovered, ...guard.activityIn(session.id) };
  }
  var import_compat2, import_features, import_log2, WORDS, USAGE;
  var init_answers = __esm({
    "plugin/host/answers.js"() {
      "use strict";
      import_compat2 = __toESM(require_compat(), 1);
      import_features = __toESM(require_features(), 1);
      init_text();
      import_log2 = __toESM(require_log(), 1);
      init_state2();
      WORDS = /* @__PURE__ */ new Map([["", "status"], ["status", "status"], ["apply", "apply"], ["on", "apply"], ["restore", "restore"], ["off", "restore"]]);
      USAGE = "Use /channel-guard to see the state, /channel-guard apply to turn Channel Guard on, or /channel-guard restore to turn it off.";
    }
  });

  // builtin:node:util
  var require_node_util = __commonJS({
    "builtin:node:util"(exports, module) {
      module.exports = process.getBuiltinModule("node:util");
    }
  });

  // patch/js/thoughts.js
  var init_thoughts = __esm({
    "patch/js/thoughts.js"() {
      "use strict";
    }
  });

  // patch/js/turns.js
  var TRUE_BLOCKS;
  var init_turns = __esm({
    "patch/js/turns.js"() {
      "use strict";
      init_thoughts();
      TRUE_BLOCKS = /* @__PURE__ */ Symbol.for("dsh-channel-guard.true-blocks.v1");
    }
  });

  // plugin/heal/index.js
  function offerTrueBlocks(ctx) {
    const remembered = /* @__PURE__ */ new WeakMap();
    function repliesFor(sessionId) {
      const store = ctx.get("sessions");
      const named = sessionId && store.get(sessionId);
      return (
        /** @type {Session[]} */
        (named ? [named] : store.list()).map((session) => {
          const replies = remembered.get(session) ?? new Replies(session);
          remembered.set(session, replies);
          return replies;
        })
      );
    }
    const lookup = (request) => {
      let sessions;
      return (message) => {
        try {
          for (const replies of sessions ??= repliesFor(request.sessionId)) {
            const blocks = replies.trueBlocks(message);
            if (blocks) return blocks;
          }
        } catch (error) {
          sessions ??= [];
          (0, import_log3.note)(ctx, `A reply is replayed unhealed, because its log could not be read: ${error}`);
        }
      };
    };
    ctx.effect(() => {
      Reflect.set(globalThis, TRUE_BLOCKS, lookup);
      return () => void (Reflect.get(globalThis, TRUE_BLOCKS) === lookup && Reflect.deleteProperty(globalThis, TRUE_BLOCKS));
    });
    return async ({ sessionId, messages }) => {
      if (!messages?.some(({ role }) => role === "assistant")) return;
      for (const replies of repliesFor(sessionId)) replies.catchUp(await (0, import_compat3.readEvents)(ctx, replies.session));
    };
  }
  var import_node_util, import_compat3, import_log3, STORED_NOTICE, Replies;
  var init_heal = __esm({
    "plugin/heal/index.js"() {
      "use strict";
      import_node_util = __toESM(require_node_util(), 1);
      init_turns();
      import_compat3 = __toESM(require_compat(), 1);
      import_log3 = __toESM(require_log(), 1);
      init_chunks();
      init_split();
      STORED_NOTICE = /^\*\*Channel Guard:\*\* (Kimi|DeepSeek)'s tool call was not run\. /;
      Replies = class {
        /** @type {Map<string | undefined, {event: SessionEvent, blocks?: readonly Block[] | null}>} */
        #byId = /* @__PURE__ */ new Map();
        #nextSeq = 0;
        /** @param {Session} session */
        constructor(session) {
          this.session = session;
        }
        /** @param {readonly SessionEvent[]} events The whole log. */
        catchUp(events) {
          for (; this.#nextSeq < events.length; this.#nextSeq++) {
            const event = events[this.#nextSeq];
            if (event.type === "assistant/message") this.#byId.set(event.data.message.id, { event });
          }
        }
        /** @param {Message} message */
        trueBlocks({ id, content }) {
          const reply = this.#byId.get(id);
          if (!reply || this.session.header.version !== 4) return void 0;
          const stored = reply.event.data.message.content;
          if (reply.blocks === void 0) {
            reply.blocks = null;
            const endsInNotice = stored.length > 1 && STORED_NOTICE.test(stored.at(-1)?.text ?? "");
            reply.blocks = endsInNotice ? stored.slice(0, -1) : splitReply(stored, () => chunksOfStream(reply.event.data.stream)) ?? null;
          }
          return reply.blocks && (content === stored || (0, import_node_util.isDeepStrictEqual)(content, stored)) ? reply.blocks : void 0;
        }
      };
    }
  });

  // plugin/host/fatal-calls.js
  function riskOfRefusal(guard, { provider = "", model }) {
    const hasStrictName = STRICT_VENDOR.test(`${provider} ${model}`);
    if (guard.isOutsideSubscriptions(provider)) return hasStrictName ? "possible" : "none";
    const isUsersOwn = !OWN_PROVIDER.test(provider);
    const proof = guard.proof();
    const isLeftOut = isUsersOwn && proof?.fixes?.some(({ id, state }) => id === "second-try" && state === "unsupported");
    if (proof?.kimiGetsReasoning && !isLeftOut) return "none";
    if (STRICT_VENDOR.test(provider)) return "sure";
    return hasStrictName || isUsersOwn ? "possible" : "none";
  }
  function callStopper(guard, request) {
    return riskOfRefusal(guard, request) === "none" ? (chunks) => chunks : (chunks) => stopFatalCalls(chunks, guard, request);
  }
  async function* stopFatalCalls(chunks, guard, request) {
    const proseIndexes = /* @__PURE__ */ new Set();
    let isParserFaulty = false;
    let isThoughtAnnounced = false;
    let stopsCalls;
    function isFatal({ index }) {
      const risk = riskOfRefusal(guard, request);
      return proseIndexes.has(index) ? risk !== "none" : risk === "sure" && isParserFaulty;
    }
    for await (const chunk of chunks) {
      const kind = kindOf(chunk);
      if (kind === "tool-call" && (stopsCalls ??= isFatal(chunk))) continue;
      if (kind === "text" || kind === "reasoning") proseIndexes.add(chunk.index);
      if (kind === "reasoning") {
        isThoughtAnnounced ||= chunk.type === "block-start";
        isParserFaulty ||= !isThoughtAnnounced;
      }
      if (stopsCalls && chunk.type === "finish" && FINISHES_WITH_CALLS.includes(chunk.reason?.kind ?? "")) {
        guard.activityIn(request.sessionId).callsStopped++;
        const cause = guard.isOutsideSubscriptions(request.provider) ? STOPPED_CALL.otherPlugin : STOPPED_CALL.unpatched;
        yield { type: "finish", reason: { kind: "max-tokens", channelGuard: { version: 1, cause } } };
      } else {
        yield chunk;
      }
    }
  }
  var STOPPED_CALL, STRICT_VENDOR, OWN_PROVIDER, FINISHES_WITH_CALLS;
  var init_fatal_calls = __esm({
    "plugin/host/fatal-calls.js"() {
      "use strict";
      init_channels();
      STOPPED_CALL = { unpatched: "call-stopped", otherPlugin: "call-stopped-elsewhere" };
      STRICT_VENDOR = /kimi|moonshot|\bk\d|deepseek/i;
      OWN_PROVIDER = /^(subscriptions-)?(kimi|glm|qwen|copilot|cursor|kiro|ernie|spark|perplexity|jetbrains|replit|cody|ollama|claude|antigravity|codex|grok)$/;
      FINISHES_WITH_CALLS = ["stop", "tool-calls"];
    }
  });

  // plugin/host/live.js
  var live_exports = {};
  __export(live_exports, {
    liveGuard: () => liveGuard
  });
  function liveGuard(ctx, guard) {
    const readLogFor = offerTrueBlocks(ctx);
    async function prepare(request) {
      const patchArrived = guard.patchOnItsWay(request.provider);
      if (patchArrived) await unlessAborted(patchArrived, request.signal);
      if (guard.isOff) return void 0;
      if (!guard.isOutsideSubscriptions(request.provider)) await (0, import_log4.safely)(ctx, "History is not healed", () => readLogFor(request));
      return callStopper(guard, request);
    }
    return async function* (request, next) {
      let withoutFatalCalls;
      await (0, import_log4.safely)(ctx, "A reply is not guarded", async () => withoutFatalCalls = await prepare(request));
      if (!withoutFatalCalls) return yield* next();
      const route = channelRouter();
      const withOwnId = callNamer();
      let wasParted = false;
      for await (const chunk of withoutFatalCalls(next())) {
        for (const routed of route(chunk)) {
          if (routed !== chunk && !wasParted) {
            wasParted = true;
            guard.activityIn(request.sessionId).repliesParted++;
          }
          yield withOwnId(routed);
        }
      }
    };
  }
  function unlessAborted(work, signal) {
    return new Promise((resolve) => {
      const finish = () => {
        signal?.removeEventListener("abort", finish);
        resolve();
      };
      signal?.addEventListener("abort", finish);
      if (signal?.aborted) finish();
      work.then(finish);
    });
  }
  var import_log4;
  var init_live = __esm({
    "plugin/host/live.js"() {
      "use strict";
      init_channels();
      init_heal();
      init_fatal_calls();
      import_log4 = __toESM(require_log(), 1);
    }
  });

  // builtin:node:crypto
  var require_node_crypto = __commonJS({
    "builtin:node:crypto"(exports, module) {
      module.exports = process.getBuiltinModule("node:crypto");
    }
  });

  // builtin:node:fs/promises
  var require_promises = __commonJS({
    "builtin:node:fs/promises"(exports, module) {
      module.exports = process.getBuiltinModule("node:fs/promises");
    }
  });

  // builtin:node:url
  var require_node_url = __commonJS({
    "builtin:node:url"(exports, module) {
      module.exports = process.getBuiltinModule("node:url");
    }
  });

  // other:plugin/host/binary.js
  var require_binary = __commonJS({
    "other:plugin/host/binary.js"(exports, module) {
      module.exports = bootModules["plugin/host/binary.js"];
    }
  });

  // other:plugin/host/child.js
  var require_child = __commonJS({
    "other:plugin/host/child.js"(exports, module) {
      module.exports = bootModules["plugin/host/child.js"];
    }
  });

  // other:plugin/host/paths.js
  var require_paths = __commonJS({
    "other:plugin/host/paths.js"(exports, module) {
      module.exports = bootModules["plugin/host/paths.js"];
    }
  });

  // other:plugin/host/source.js
  var require_source = __commonJS({
    "other:plugin/host/source.js"(exports, module) {
      module.exports = bootModules["plugin/host/source.js"];
    }
  });

  // plugin/host/build.js
  async function buildFromSource({ path, source }, caller, lack) {
    const changed = new import_binary.WatcherFailure("wrong-version", "Channel Guard's files have changed since it was started. Restart DSH, or run the command again.");
    if ((0, import_source.hashSource)() !== source) throw changed;
    const { child, ended } = (0, import_child.startChild)("go", ["run", "-trimpath", "./dev/selfbuild", path], {
      cwd: import_paths.packageDir,
      // The user's settings for their own Go work must not make a program that cannot run here.
      env: { ...process.env, GOOS: "", GOARCH: "", GOWORK: "off", GOFLAGS: "-mod=readonly", CGO_ENABLED: "0" }
    });
    child.once("spawn", () => caller.building(`Building the background program with Go, which can take a few minutes the first time. ${lack.reason}`, ended));
    const { failure, code } = await ended;
    if (code === "ENOENT") return false;
    if (failure) {
      const otherWay = lack.code === "no-binary" ? ` There is also a way without Go. ${lack.remedy}` : "";
      throw new import_binary.WatcherFailure("build-failed", `${lack.reason} Building one failed: go ${failure}. Fix that and try again.${otherWay}`);
    }
    if ((0, import_source.hashSource)() !== source) {
      await (0, import_promises.rm)(path, { force: true });
      throw changed;
    }
    return true;
  }
  var import_promises, import_binary, import_child, import_paths, import_source;
  var init_build = __esm({
    "plugin/host/build.js"() {
      "use strict";
      import_promises = __toESM(require_promises(), 1);
      import_binary = __toESM(require_binary(), 1);
      import_child = __toESM(require_child(), 1);
      import_paths = __toESM(require_paths(), 1);
      import_source = __toESM(require_source(), 1);
    }
  });

  // other:plugin/host/cache.js
  var require_cache = __commonJS({
    "other:plugin/host/cache.js"(exports, module) {
      module.exports = bootModules["plugin/host/cache.js"];
    }
  });

  // plugin/host/obtain.js
  var obtain_exports = {};
  __export(obtain_exports, {
    obtainBinary: () => obtainBinary
  });
  async function obtainBinary({ platform, isReleased, prebuilt, build }, caller) {
    let lack;
    if (prebuilt) {
      const bytesOrLack = await readPrebuilt(prebuilt, caller);
      if (bytesOrLack instanceof Uint8Array) {
        await reserve(prebuilt.path, caller.user);
        await writeExecutable(prebuilt.path, bytesOrLack);
        return prebuilt.path;
      }
      lack = bytesOrLack;
    } else if (isReleased) {
      lack = { code: "other-platform", reason: `There is no prebuilt background program for ${platform}.`, remedy: `To have one built, ${INSTALL_GO}.` };
    } else {
      lack = {
        code: "unreleased",
        reason: "This copy of Channel Guard is not a released version, so it has no prebuilt background program.",
        remedy: `Install a released version, or ${INSTALL_GO}.`
      };
    }
    await reserve(build.path, caller.user);
    const hasGo = await buildFromSource(build, caller, lack);
    if (!hasGo) throw new import_binary2.WatcherFailure(lack.code, `${lack.reason} ${lack.remedy}`);
    return build.path;
  }
  async function readPrebuilt(pin, caller) {
    const name = `${pin.package}@${manifest_default.version}`;
    const path = resolveIfInstalled(`${pin.package}/dsh-channel-guard${import_cache.exe}`);
    if (!path) {
      return {
        code: "no-binary",
        reason: `The background program is missing, because the package ${name} was not installed with the plugin.`,
        remedy: `${howToReinstall()} If it is still missing, your npm mirror does not have it yet: try again later, or use another registry.`
      };
    }
    function refuse(code, fault, firstStep = "") {
      const reason = `The background program in ${name} was not run: ${fault}.`;
      caller.warn(reason);
      return { code, reason, remedy: firstStep + howToReinstall() };
    }
    let bytes;
    try {
      bytes = await (0, import_promises2.readFile)(path);
    } catch (error) {
      return refuse("cannot-start", `it cannot be read (${/** @type {NodeJS.ErrnoException} */
      error.code})`, "Check that no antivirus blocks it. ");
    }
    const actual = Buffer.from(await import_node_crypto.subtle.digest("SHA-256", bytes)).toString("hex");
    return actual === pin.sha256 ? bytes : refuse("wrong-version", `its SHA-256 is ${actual}, but manifest.json pins ${pin.sha256}`);
  }
  function resolveIfInstalled(specifier) {
    try {
      return (0, import_node_url.fileURLToPath)(importMeta.resolve(specifier));
    } catch {
      return void 0;
    }
  }
  function howToReinstall() {
    const profile = import_paths2.packageDir.match(/[\\/]profiles[\\/]([\w.-]+)[\\/]node_modules[\\/]/)?.[1];
    if (!profile) return `Remove dsh-channel-guard from ${import_paths2.packageDir} and install it again, with its optional dependencies.`;
    const command = (verb) => `\`dsh plugin --profile ${profile} ${verb} dsh-channel-guard\``;
    return `Remove Channel Guard and add it again, on the Plugins page or with ${command("remove")} and ${command("add")}, then restart DSH.`;
  }
  async function reserve(path, user) {
    try {
      await (0, import_promises2.mkdir)((0, import_cache.cacheDir)(), { recursive: true, mode: 448 });
      (0, import_cache.takeLease)(path, user);
    } catch (error) {
      throw unwritable(error);
    }
  }
  async function writeExecutable(path, bytes) {
    const temporary = `${path}.${process.pid}.tmp`;
    try {
      await (0, import_promises2.writeFile)(temporary, bytes, { mode: 448, flush: true });
      await (0, import_promises2.rename)(temporary, path);
    } catch (error) {
      await (0, import_promises2.rm)(temporary, { force: true });
      if (!(0, import_cache.isRunnable)(path)) throw unwritable(error);
    }
  }
  function unwritable(error) {
    const fault = `The background program cannot be put in ${(0, import_cache.cacheDir)()} (${/** @type {Error} */
    error.message}).`;
    return new import_binary2.WatcherFailure("state-unwritable", `${fault} Make that directory writable, with 30 MB free, and try again.`);
  }
  var import_node_crypto, import_promises2, import_node_url, import_binary2, import_cache, import_paths2, INSTALL_GO;
  var init_obtain = __esm({
    "plugin/host/obtain.js"() {
      "use strict";
      import_node_crypto = __toESM(require_node_crypto(), 1);
      import_promises2 = __toESM(require_promises(), 1);
      import_node_url = __toESM(require_node_url(), 1);
      init_manifest();
      import_binary2 = __toESM(require_binary(), 1);
      init_build();
      import_cache = __toESM(require_cache(), 1);
      import_paths2 = __toESM(require_paths(), 1);
      INSTALL_GO = "install Go from https://go.dev/dl/ and restart DSH";
    }
  });

  // plugin/host/words.js
  var words_exports = {};
  __export(words_exports, {
    outcomeLine: () => outcomeLine
  });
  function outcomeLine({ summary, problem, receipt }, { modules, restart }) {
    let outcome2 = problem ? "The other fixes are active now." : "The patch is active now.";
    if (problem && restart?.cause === "other-source") outcome2 = "Until it restarts, DSH runs the Subscriptions that it loaded earlier.";
    else if (restart) outcome2 = `Restart DSH fully. ${english(`restart.${restart.cause}`)}${restart.detail ? ` (${restart.detail})` : ""}`;
    else if (modules.length === 0) outcome2 = "It is loaded when DSH runs Subscriptions.";
    return [summary, outcome2, receipt && `Backup receipt: ${receipt}`].filter(Boolean).join(" ");
  }
  var init_words = __esm({
    "plugin/host/words.js"() {
      "use strict";
      init_strings();
    }
  });

  // other:plugin/recall/delivery.js
  var require_delivery = __commonJS({
    "other:plugin/recall/delivery.js"(exports, module) {
      module.exports = bootModules["plugin/recall/delivery.js"];
    }
  });

  // other:plugin/recall/compat.js
  var require_compat2 = __commonJS({
    "other:plugin/recall/compat.js"(exports, module) {
      module.exports = bootModules["plugin/recall/compat.js"];
    }
  });

  // plugin/recall/image-limits.js
  function totalRefusal(sizes, { maxImagesPerMessage, maxMessageImageBytes }) {
    if (sizes.length > maxImagesPerMessage) return { code: "tooManyImages", limit: maxImagesPerMessage };
    if (sizes.reduce((sum, bytes) => sum + bytes, 0) > maxMessageImageBytes) return { code: "imagesTooLarge", limit: maxMessageImageBytes };
  }
  var init_image_limits = __esm({
    "plugin/recall/image-limits.js"() {
      "use strict";
    }
  });

  // other:plugin/recall/refusal.js
  var require_refusal = __commonJS({
    "other:plugin/recall/refusal.js"(exports, module) {
      module.exports = bootModules["plugin/recall/refusal.js"];
    }
  });

  // plugin/recall/images.js
  async function saveImages(store, parts) {
    const sizes = parts.filter(({ type }) => type === "image").map(({ attachment, data = "" }) => attachment?.bytes ?? Buffer.byteLength(data, "base64"));
    const refused = totalRefusal(sizes, store.imageLimits);
    if (refused) throw new import_refusal.Refusal(refused);
    const added = parts.filter(({ attachment }) => !attachment);
    const saved = await store.admitPromptContent(added).catch(async (error) => {
      await checkUploads(store, parts);
      throw error;
    });
    return parts.map((part) => part.attachment ? part : saved[added.indexOf(part)]);
  }
  async function checkUploads(store, parts) {
    for (const [index, { data, mediaType, name = "" }] of parts.entries()) {
      if (data === void 0) continue;
      await store.validateImage({ data: Buffer.from(data, "base64"), mediaType }).catch((error) => {
        const refusal = REFUSALS[error.code];
        if (!refusal) throw new Error(`${name || "An image"}: ${error.message}`, { cause: error });
        throw new import_refusal.Refusal({ code: refusal.code, index, name, ...refusal.limit && { limit: store.imageLimits[refusal.limit] } });
      });
    }
  }
  var import_refusal, REFUSALS;
  var init_images = __esm({
    "plugin/recall/images.js"() {
      "use strict";
      init_image_limits();
      import_refusal = __toESM(require_refusal(), 1);
      REFUSALS = {
        IMAGE_TOO_LARGE: { code: "imageTooLarge", limit: "maxImageBytes" },
        IMAGE_DIMENSION_TOO_LARGE: { code: "imageTooWide", limit: "maxImageDimension" },
        IMAGE_TOO_MANY_PIXELS: { code: "imageTooManyPixels", limit: "maxImagePixels" },
        IMAGE_TYPE_MISMATCH: { code: "imageMismatch" },
        INVALID_IMAGE: { code: "badImage" }
      };
    }
  });

  // other:plugin/recall/text.js
  var require_text = __commonJS({
    "other:plugin/recall/text.js"(exports, module) {
      module.exports = bootModules["plugin/recall/text.js"];
    }
  });

  // plugin/recall/mentions.js
  function decodeId(encoded) {
    try {
      const id = JSON.parse(Buffer.from(encoded, "base64url").toString());
      return typeof id === "string" && Buffer.from(JSON.stringify(id)).toString("base64url") === encoded ? id : void 0;
    } catch {
      return void 0;
    }
  }
  function wordingOf(sent) {
    const mentions = [];
    let text = "";
    let read = 0;
    for (const { 0: written, index, groups: { label: escaped, labelledId, bareId } = {} } of sent.matchAll(MENTION)) {
      const sessionId = decodeId(labelledId ?? bareId);
      const label = escaped?.replace(/\\(.)/gu, "$1") ?? sessionId ?? written;
      text += sent.slice(read, index);
      mentions.push({ written, label, sessionId, at: text.length });
      text += `@${label}`;
      read = index + written.length;
    }
    return { text: text + sent.slice(read), mentions };
  }
  function sentWording(events, message) {
    const isIt = ({ id }) => id === message.id;
    const queuing = events.findLast((event) => (0, import_delivery.queuedBy)(event).some(isIt));
    return wordingOf((0, import_text2.textOf)((queuing ? (0, import_delivery.queuedBy)(queuing).find(isIt) : message).content));
  }
  async function checkMentions(ctx, agent, text) {
    const resolver = ctx.get("sessionReferenceResolver");
    const { mentions } = wordingOf(text);
    if (!resolver || mentions.length === 0) return;
    const malformed = mentions.find(({ sessionId }) => sessionId === void 0);
    if (malformed) throw new import_refusal2.Refusal({ code: "badReference", reference: malformed.label, reason: "It is not the address of a session." });
    const problemWith = (some) => resolver.prepare(agent, [], some.map(({ sessionId, label }) => ({ sessionId, label }))).then(() => void 0, (error) => error.message);
    const problem = await problemWith(mentions);
    if (problem === void 0) return;
    for (const mention of mentions) {
      const reason = await problemWith([mention]);
      if (reason !== void 0) throw new import_refusal2.Refusal({ code: "badReference", reference: mention.label, reason });
    }
    throw new import_refusal2.Refusal({ code: "tooManyMentions", reason: problem });
  }
  var import_delivery, import_refusal2, import_text2, MENTION, readableContent;
  var init_mentions = __esm({
    "plugin/recall/mentions.js"() {
      "use strict";
      import_delivery = __toESM(require_delivery(), 1);
      import_refusal2 = __toESM(require_refusal(), 1);
      import_text2 = __toESM(require_text(), 1);
      MENTION = /@\[(?<label>(?:\\.|[^\\\]])*)\]\(dsh-session:(?<labelledId>[^\s)]*)\)|dsh-session:(?<bareId>[\w-]+)/gu;
      readableContent = (content) => content.map((block) => block.type === "text" ? { ...block, text: wordingOf(block.text ?? "").text } : block);
    }
  });

  // plugin/recall/edit.js
  async function editedMessage(ctx, agent, original, { requestId, text, attachments, timeZone }) {
    if (ctx.get("workspaceRegistry")?.archivedSessionIds?.includes(agent.session.id)) throw new import_refusal3.Refusal({ code: "archived" });
    const trimmed = text.trim();
    checkNotCommand(ctx, agent, trimmed);
    const unknownBlocks = original.content.filter(({ type, attachment }) => type !== "text" && !attachment);
    if (!trimmed && attachments.length + unknownBlocks.length === 0) throw new import_refusal3.Refusal({ code: "empty" });
    const parts = attachments.map((part, index) => resolvePart(ctx, agent, original, part, index));
    await checkMentions(ctx, agent, trimmed);
    await checkModel(ctx, agent, parts);
    return {
      role: "user",
      // The composer's order.
      content: [...await saveImages(ctx.get("attachments"), parts), ...unknownBlocks, ...trimmed ? [{ type: "text", text: trimmed }] : []],
      source: { kind: "user", rpcId: requestId, ...timeZone && { clientTimeZone: canonicalZone(timeZone) } }
    };
  }
  function checkNotCommand(ctx, agent, text) {
    const { name, hasWords } = (0, import_text3.asCommand)(text);
    const command = name && ctx.get("commands")?.list(agent).find((it) => it.name === name);
    if ((0, import_text3.wouldRun)(command, hasWords)) throw new import_refusal3.Refusal({ code: "command", name });
  }
  function canonicalZone(timeZone) {
    try {
      const canonical = new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone;
      if (canonical === "UTC" || canonical.includes("/")) return canonical;
    } catch {
    }
    throw new Error(`\`timeZone\` must be UTC or a name such as Asia/Shanghai, and not ${timeZone}`);
  }
  async function checkImages(ctx, agent, { attachments }) {
    await checkUploads(ctx.get("attachments"), attachments);
    await checkModel(ctx, agent, attachments);
    return {};
  }
  function resolvePart(ctx, agent, { content }, part, index) {
    if (part.data !== void 0) return part;
    const isKept = ({ attachment }) => attachment && attachment.attachmentId === part.attachment?.attachmentId && attachment.name === part.attachment.name;
    const uploaded = part.receiptId && ctx.get("fileUploads")?.resolve(agent, part.receiptId);
    const block = uploaded ? { type: "file", attachment: uploaded } : content.find(isKept);
    if (!block) throw new import_refusal3.Refusal({ code: "notStored", index, name: part.attachment?.name ?? part.name ?? "" });
    return block;
  }
  async function checkModel(ctx, agent, parts) {
    const selection = await (0, import_compat4.nextModel)(ctx, agent);
    if (!selection?.model) return;
    const { provider, model } = selection;
    const { inputModalities } = await ctx.get("llm").resolveModelInfo(provider, model).catch((error) => {
      throw new import_refusal3.Refusal({ code: "noModel", reason: error.message });
    });
    const lacksVision = inputModalities?.includes("image") === false;
    if (lacksVision && parts.some(({ type }) => type === "image")) throw new import_refusal3.Refusal({ code: "noVision", model });
  }
  var import_compat4, import_refusal3, import_text3;
  var init_edit = __esm({
    "plugin/recall/edit.js"() {
      "use strict";
      import_compat4 = __toESM(require_compat2(), 1);
      init_images();
      init_mentions();
      import_refusal3 = __toESM(require_refusal(), 1);
      import_text3 = __toESM(require_text(), 1);
    }
  });

  // other:plugin/recall/turns.js
  var require_turns = __commonJS({
    "other:plugin/recall/turns.js"(exports, module) {
      module.exports = bootModules["plugin/recall/turns.js"];
    }
  });

  // plugin/recall/notices.js
  function unreadByRecalledTurns(agent, events, seq) {
    const waiting = (0, import_turns2.waitingMessages)(agent);
    if (waiting.length === 0) return [];
    const duringTurns = events.slice(seq, events.findLastIndex(({ type }) => type === "turn/end") + 1);
    const arrived = new Set(duringTurns.flatMap(import_delivery2.queuedBy).map(({ id }) => id));
    return waiting.filter(({ id }) => arrived.has(id));
  }
  function noticesThatStay(agent, events, seq) {
    const dropped = unreadByRecalledTurns(agent, events, seq).map(({ id }) => id);
    const isNews = (message) => ["notice", "relay"].includes(message.source.form) && message.source.kind !== "plan-mode";
    return (0, import_turns2.waitingMessages)(agent).filter((message) => isNews(message) && !dropped.includes(message.id)).map(({ source }) => ({ kind: "notice", label: source.summary ?? "" }));
  }
  var import_delivery2, import_turns2;
  var init_notices = __esm({
    "plugin/recall/notices.js"() {
      "use strict";
      import_delivery2 = __toESM(require_delivery(), 1);
      import_turns2 = __toESM(require_turns(), 1);
    }
  });

  // plugin/recall/work.js
  function jobsOf(ctx, agent, since) {
    const ids = dataOf(since, "job/registered").map(({ jobId }) => jobId);
    return ids.length > 0 ? (0, import_compat5.serviceFor)(ctx, agent, "jobs")?.list(agent.id).filter(({ id }) => ids.includes(id)) ?? [] : [];
  }
  function addressees(event) {
    if (!(0, import_range2.isCallOf)(event, "send_message")) return [];
    const args = event.data.arguments;
    try {
      const { agent_id: id, target: name } = typeof args === "string" ? JSON.parse(args) : args;
      return [id ?? name];
    } catch {
      return [];
    }
  }
  function subagentsOf({ session }, events, seq) {
    const written = events.slice(seq).flatMap(addressees);
    const own = events.slice(session.inheritedEventCount);
    const teammates = dataOf(own, "team/member").filter(({ member }) => written.includes(member.name)).map(({ member }) => member.id);
    const wasWrittenTo = (childId) => written.includes(childId) || teammates.includes(childId);
    return own.filter((event) => event.type === "subagent/catalog" && (event.seq >= seq || wasWrittenTo(event.data.childId))).map(({ data }) => data);
  }
  function runningWork(ctx, agent, events, seq) {
    const since = events.slice(seq);
    const reported = dataOf(since, "user/message").filter(({ source }) => source.kind === "subagent-settled").map(({ source }) => source.senderSessionId);
    const subagents = subagentsOf(agent, events, seq).filter(({ childId, mode }) => mode === "external" ? !reported.includes(childId) : ctx.get("agents").get(childId));
    return [
      ...subagents.map(({ label = "" }) => ({ kind: "subagent", label })),
      ...jobsOf(ctx, agent, since).filter(isRunning).map(({ label }) => ({ kind: "job", label }))
    ];
  }
  async function stopWork(ctx, agent, events, seq) {
    const failure = `Turns were recalled from session ${agent.id}, but their work could not be stopped`;
    const childIds = subagentsOf(agent, events, seq).map(({ childId }) => childId);
    await Promise.all([
      (0, import_log5.safely)(ctx, failure, () => childIds.length > 0 && (0, import_compat5.serviceFor)(ctx, agent, "subagents").drainChildren(agent, childIds)),
      (0, import_log5.safely)(ctx, failure, () => Promise.all(jobsOf(ctx, agent, events.slice(seq)).map((job) => endJob((0, import_compat5.serviceFor)(ctx, agent, "jobs"), agent, job))))
    ]);
    (0, import_turns3.dropWaiting)(agent, ({ source }) => childIds.includes(source.senderSessionId));
  }
  async function endJob(jobs, agent, job) {
    if (isRunning(job)) await Promise.all([jobs.wait(job.id, JOB_END_MS, agent.id), jobs.kill(job.id, agent.id, "its turn was recalled")]);
    jobs.remove(job.id, agent.id);
  }
  var import_log5, import_compat5, import_range2, import_turns3, JOB_END_MS, dataOf, isRunning;
  var init_work = __esm({
    "plugin/recall/work.js"() {
      "use strict";
      import_log5 = __toESM(require_log(), 1);
      import_compat5 = __toESM(require_compat2(), 1);
      import_range2 = __toESM(require_range(), 1);
      import_turns3 = __toESM(require_turns(), 1);
      JOB_END_MS = 1e4;
      dataOf = (since, type) => since.filter((event) => event.type === type).map(({ data }) => data);
      isRunning = ({ status }) => status === "running" || status === "stopping";
    }
  });

  // plugin/recall/leftovers.js
  async function leftoversOf(ctx, agent, events, seq) {
    const since = events.slice(seq);
    const subagents = subagentsOf(agent, events, seq).map((data) => ({ type: "subagent/catalog", data }));
    const presets = since.filter(({ type }) => type === "permission/preset");
    const named = [...subagents, ...since, ...presets].flatMap(({ type, data }) => NAMES[type]?.(data) ?? []);
    const latest = new Map(named.map(({ kind, id, label = "" }) => [`${kind} ${id}`, { kind, label }]));
    return [...latest.values(), ...openQuestions(ctx, agent, since), ...await otherActivity(ctx, agent)];
  }
  function openQuestions(ctx, { session }, since) {
    const open = ctx.get("sessionProjections")?.snapshot?.(session, ["userQuestions"]).values.userQuestions?.active ?? [];
    return open.filter(({ callId }) => since.some(({ data }) => (data.subCallId ?? data.callId) === callId)).map(({ questions }) => ({ kind: "question", label: questions[0].question }));
  }
  async function otherActivity(ctx, agent) {
    const activities = await ctx.waterfall("workspace/session-activity", { sessionId: agent.id }, async () => []);
    return activities.filter(({ kind }) => !["turn", "job", "subagent"].includes(kind)).flatMap(({ kind, items = [{}] }) => items.map(({ label = "" }) => ({ kind, label })));
  }
  var NAMES;
  var init_leftovers = __esm({
    "plugin/recall/leftovers.js"() {
      "use strict";
      init_work();
      NAMES = {
        "approval/policy": ({ policy }) => ({ kind: "permissions", label: policy }),
        "sandbox/mode": ({ mode }) => ({ kind: "permissions", label: mode }),
        "permission/preset": ({ preset }) => ({ kind: "permissions", label: preset }),
        "model/selection": ({ model }) => ({ kind: "model", label: model }),
        "subagent/catalog": ({ childId, label }) => ({ kind: "subagentSession", id: childId, label }),
        "team/member": ({ member }) => ({ kind: "teammate", id: member.id, label: member.name }),
        "team/message/queued": () => ({ kind: "teamMessage", label: "" }),
        "team/task": ({ task }) => ({ kind: "teamTask", id: task.id, label: task.subject })
      };
    }
  });

  // other:plugin/recall/placeholder.js
  var require_placeholder = __commonJS({
    "other:plugin/recall/placeholder.js"(exports, module) {
      module.exports = bootModules["plugin/recall/placeholder.js"];
    }
  });

  // other:plugin/recall/projection.js
  var require_projection = __commonJS({
    "other:plugin/recall/projection.js"(exports, module) {
      module.exports = bootModules["plugin/recall/projection.js"];
    }
  });

  // plugin/recall/readings.js
  var import_compat6, import_log6, import_range3, READINGS, forgetRecalledReadings;
  var init_readings = __esm({
    "plugin/recall/readings.js"() {
      "use strict";
      import_compat6 = __toESM(require_compat(), 1);
      import_log6 = __toESM(require_log(), 1);
      import_range3 = __toESM(require_range(), 1);
      READINGS = [
        { author: "time-context", key: "timeContext", due: { lastInjectionTime: null } },
        { author: "tmux-context", key: "tmuxContext", due: { state: "", time: 0 } }
      ];
      forgetRecalledReadings = (ctx, session) => (0, import_log6.safely)(ctx, `The model of session ${session.id} may not be told the date`, async () => {
        const events = await (0, import_compat6.readEvents)(ctx, session);
        const recalled = (0, import_range3.recalledNodes)(events);
        if (recalled.size === 0) return;
        for (const { author, key, due } of READINGS) {
          const state = ctx.get("sessionProjections").stateOf(session, key);
          const last = state && events.findLast(({ type, data }) => type === "user/message" && data.source.kind === author);
          if (last && recalled.has(last.seq)) Object.assign(state, due);
        }
      });
    }
  });

  // builtin:node:path
  var require_node_path = __commonJS({
    "builtin:node:path"(exports, module) {
      module.exports = process.getBuiltinModule("node:path");
    }
  });

  // plugin/recall/fork-titles.js
  var COPY_PREFIX, BRANCH_SUFFIX, titleStem;
  var init_fork_titles = __esm({
    "plugin/recall/fork-titles.js"() {
      "use strict";
      COPY_PREFIX = /^(?:(?:Copy|副本) ?(?:(\d+)|[(（][^)）]*[)）])(?:: ?|：|$))+/;
      BRANCH_SUFFIX = / ?[(（]\d+[)）]$/;
      titleStem = (title) => title.replace(BRANCH_SUFFIX, "").replace(COPY_PREFIX, "");
    }
  });

  // plugin/recall/titles.js
  var titles_exports = {};
  __export(titles_exports, {
    generateTitle: () => generateTitle,
    renewTitle: () => renewTitle,
    replaceTitle: () => replaceTitle,
    titleSources: () => titleSources
  });
  async function titleSources(ctx, { header, inheritedEventCount }, events) {
    const titles = events.filter(isTitle);
    const { seq, data: { title, messageSeqs } } = titles[titles.length - 1];
    const stem = titleStem(title);
    if (messageSeqs.length > 0 || !header.isSeeded || stem === title) return messageSeqs;
    const parentEvents = header.parentSession ? await (0, import_compat7.readEventsById)(ctx, header.parentSession).catch(() => []) : [];
    const isOrigin = ({ data }) => data.title.startsWith(stem) && (data.messageSeqs.length > 0 || titleStem(data.title) === data.title);
    const origin = [...titles, ...parentEvents.filter(isTitle)].findLast(isOrigin);
    if (origin) return origin.data.messageSeqs;
    const wasGivenAtFork = titles.find((event) => event.seq >= inheritedEventCount && event.data.source.kind === "user")?.seq === seq;
    return wasGivenAtFork ? events.filter(import_range4.isPrompt).slice(0, 1).map((prompt) => prompt.seq) : [];
  }
  function titleFromKeptPrompt(session, events) {
    const recalled = (0, import_range4.recalledNodes)(events);
    for (const event of events) {
      const title = (0, import_range4.isPrompt)(event) && !recalled.has(event.seq) && firstWords((0, import_text4.textOf)(event.data.content));
      if (!title) continue;
      appendTitle(session, title, event.seq);
      return true;
    }
    return false;
  }
  function appendTitle(session, title, promptSeq) {
    session.append("session/title", { title, messageSeqs: [promptSeq], source: { kind: "fallback" } });
  }
  function replaceTitle(session, events, seq) {
    if (titleFromKeptPrompt(session, events.slice(0, seq))) return;
    appendTitle(session, firstWords((0, import_node_path.basename)(session.header.cwd ?? "")) || session.id, seq);
  }
  async function renewTitle(ctx, session, canAskProvider) {
    const citedPrompts = () => ctx.get("sessionTitle")?.get(session)?.messageSeqs ?? [];
    if (areOnSurface(session, citedPrompts())) return;
    const events = await (0, import_compat7.readEvents)(ctx, session);
    const recalled = (0, import_range4.recalledNodes)(events);
    if (!citedPrompts().some((seq) => recalled.has(seq))) return;
    if (!titleFromKeptPrompt(session, events) || !canAskProvider) return;
    await ctx.get("sessionTitle").refresh(session).catch((error) => ctx.logger.warn("%s", `No title was made: ${error}`));
  }
  async function generateTitle(ctx, provider, request) {
    const { session } = request;
    const prompts = [...request.messages.map(({ seq }) => seq), ...request.currentTitle?.messageSeqs ?? []];
    const readRecalled = async () => (0, import_range4.recalledNodes)(areOnSurface(session, prompts) ? [] : await (0, import_compat7.readEvents)(ctx, session));
    const recalledBefore = await readRecalled();
    const messages = request.messages.filter(({ seq }) => !recalledBefore.has(seq));
    if (messages.length === 0) throw new Error("every prompt that a title could be made from was recalled");
    const { currentTitle, ...others } = request;
    const titleIsRecalled = currentTitle?.messageSeqs.some((seq) => recalledBefore.has(seq));
    const result = await provider.generate({ ...titleIsRecalled ? others : request, messages });
    const recalledAfter = await readRecalled();
    if (messages.some(({ seq }) => recalledAfter.has(seq))) throw new Error("a prompt was recalled while a title was being made from it");
    return result;
  }
  var import_node_path, import_compat7, import_range4, import_text4, TITLE_WORDS, TITLE_BYTES, isTitle, cutToBytes, firstWords, areOnSurface;
  var init_titles = __esm({
    "plugin/recall/titles.js"() {
      "use strict";
      import_node_path = __toESM(require_node_path(), 1);
      import_compat7 = __toESM(require_compat(), 1);
      init_fork_titles();
      import_range4 = __toESM(require_range(), 1);
      import_text4 = __toESM(require_text(), 1);
      TITLE_WORDS = 5;
      TITLE_BYTES = 40;
      isTitle = ({ type }) => type === "session/title";
      cutToBytes = (text, bytes) => text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read).trimEnd();
      firstWords = (text) => cutToBytes(text.split(/[\s\p{Cc}\p{Cf}]+/u).filter(Boolean).slice(0, TITLE_WORDS).join(" "), TITLE_BYTES);
      areOnSurface = (session, prompts) => prompts.every((seq) => session.surface.nodes.includes(seq));
    }
  });

  // plugin/recall/todos.js
  function todosBefore(events, seq) {
    let isInOwnTurn = true;
    for (let at = seq - 1; at >= 0; at--) {
      const event = events[at];
      if ((0, import_placeholder.isPlaceholder)(event)) {
        at = (0, import_range5.shadowedBy)(event)[0] + 1;
        isInOwnTurn = true;
      } else if (isInOwnTurn && event.type === "turn/start") {
        isInOwnTurn = false;
      } else if (event.type === "assistant/message") {
        isInOwnTurn = false;
      } else if (changesTodos(event)) {
        return event.data.todos ?? [];
      }
    }
    return [];
  }
  var import_placeholder, import_range5, changesTodos, currentTodos;
  var init_todos = __esm({
    "plugin/recall/todos.js"() {
      "use strict";
      import_placeholder = __toESM(require_placeholder(), 1);
      import_range5 = __toESM(require_range(), 1);
      changesTodos = ({ type }) => type === "todo/write" || type === "turn/start";
      currentTodos = (events) => events.findLast(changesTodos)?.data.todos ?? [];
    }
  });

  // plugin/recall/reverts.js
  async function findReverts(ctx, agent, events, seq) {
    const reverts = { steps: [], leftovers: [], todos: todosBefore(events, seq) };
    const cut = { events, seq, since: events.slice(seq) };
    if (cut.since.some(concernsPlanMode)) addPlanMode(reverts, cut, agent, usableService(ctx, agent, "planMode"));
    if (lastSince(cut, "goal/change")) addGoal(reverts, cut, agent, usableService(ctx, agent, "goals"));
    if (!(0, import_node_util2.isDeepStrictEqual)(reverts.todos, currentTodos(events))) reverts.steps.push({ shown: { kind: "todos", count: reverts.todos.length } });
    if (lastSince(cut, "working-directory/change")) addWorkingDirectory(reverts, cut, agent);
    const titledFrom = lastSince(cut, "session/title") ? await titleSources(ctx, agent.session, events) : [];
    if (titledFrom.some((prompt) => prompt >= seq)) reverts.steps.push({ shown: { kind: "title" }, apply: () => replaceTitle(agent.session, events, seq) });
    return reverts;
  }
  function usableService(ctx, agent, name) {
    const service = (0, import_compat8.serviceFor)(ctx, agent, name);
    const lacking = METHODS[name].find((method) => typeof service?.[method] !== "function");
    if (service && lacking) (0, import_features2.reportMissing)(ctx, "recall-reverts", `${name}.${lacking}`);
    return lacking ? void 0 : service;
  }
  function addPlanMode(reverts, cut, agent, planMode) {
    const change = lastSince(cut, "plan/mode");
    const mode = planMode?.get(agent) ?? change;
    const willBeActive = mode?.pending ?? mode?.active;
    const wasActive = change ? Boolean(lastBefore(cut, "plan/mode")?.active) : mode?.active;
    if (willBeActive === wasActive) return;
    if (planMode) reverts.steps.push({ shown: { kind: "planMode", active: wasActive }, apply: () => setPlanMode(planMode, agent, wasActive) });
    else reverts.leftovers.push({ kind: "planMode", label: "" });
  }
  function addGoal(reverts, cut, agent, goals) {
    const change = lastSince(cut, "goal/change");
    const earlier = lastBefore(cut, "goal/change")?.goal;
    if (isSameGoal(earlier, change.goal)) return;
    if (goals) reverts.steps.push({ shown: { kind: "goal", objective: earlier?.objective ?? null }, apply: () => setGoal(goals, agent, earlier) });
    else reverts.leftovers.push({ kind: "goal", label: change.goal?.objective ?? "" });
  }
  function addWorkingDirectory({ steps }, cut, { session }) {
    const path = lastBefore(cut, "working-directory/change")?.cwd ?? session.header.cwd;
    if (!path || path === lastSince(cut, "working-directory/change").cwd) return;
    steps.push({ shown: { kind: "workingDirectory", path }, apply: () => session.append("working-directory/change", { cwd: path }) });
  }
  function applyReverts(ctx, agent, { steps }) {
    for (const { shown, apply } of steps) {
      (0, import_log7.safely)(ctx, `Turns were recalled from session ${agent.id}, but its ${shown.kind} could not be put back`, () => apply?.());
    }
    forgetRecalledReadings(ctx, agent.session);
  }
  function setPlanMode(planMode, agent, active) {
    planMode.set(agent, active);
    (0, import_turns4.dropWaiting)(agent, ({ source }) => source.kind === "plan-mode");
  }
  function isSameGoal(earlier, current) {
    if (!earlier || !current) return earlier === current;
    const isSamePhase = earlier.phase === current.phase || earlier.phase === "active" && current.phase === "paused";
    return isSamePhase && earlier.objective === current.objective && earlier.maxGoalRounds === current.maxGoalRounds;
  }
  function setGoal(goals, agent, goal) {
    const current = goals.get(agent);
    if (current) goals.clear(agent, { id: current.id, revision: current.revision });
    if (!goal) return;
    const { id, revision } = goals.create(agent, { objective: goal.objective, maxGoalRounds: goal.maxGoalRounds });
    if (goal.phase === "complete") goals.complete(agent, { id, revision });
    else if (goal.phase === "blocked") goals.block(agent, { id, revision }, goal.blockedReason);
    else goals.pause(agent, { id, revision });
  }
  var import_node_util2, import_features2, import_log7, import_compat8, import_range6, import_turns4, METHODS, concernsPlanMode, lastSince, lastBefore;
  var init_reverts = __esm({
    "plugin/recall/reverts.js"() {
      "use strict";
      import_node_util2 = __toESM(require_node_util(), 1);
      import_features2 = __toESM(require_features(), 1);
      import_log7 = __toESM(require_log(), 1);
      import_compat8 = __toESM(require_compat2(), 1);
      import_range6 = __toESM(require_range(), 1);
      init_readings();
      init_titles();
      init_todos();
      import_turns4 = __toESM(require_turns(), 1);
      METHODS = { planMode: ["get", "set"], goals: ["get", "clear", "create", "complete", "block", "pause"] };
      concernsPlanMode = (event) => event.type === "plan/mode" || event.type === "command/run" && event.data.name === "plan" || (0, import_range6.isCallOf)(event, "exit_plan_mode");
      lastSince = ({ since }, type) => since.findLast((event) => event.type === type)?.data;
      lastBefore = ({ events, seq }, type) => events.slice(0, seq).findLast((event) => event.type === type)?.data;
    }
  });

  // plugin/recall/plan.js
  async function makePlan(ctx, agent, seq) {
    const events = await (0, import_compat9.readEvents)(ctx, agent.session);
    const surface = agent.session.surface.nodes;
    const lastNode = surface.at(-1);
    if ((0, import_placeholder2.isPlaceholder)(events[seq])) {
      const unsent = (0, import_delivery3.unsentEdit)(agent, events, events[seq]);
      if (!unsent) throw new import_refusal4.Refusal({ code: "recalled" });
      return { events, nodes: [], lastNode, reverts: { steps: [], leftovers: [], todos: [] }, revision: String(lastNode), original: unsent };
    }
    const nodes = (0, import_range7.recallRange)(events, surface, seq);
    const reverts = await findReverts(ctx, agent, events, seq);
    const revision = [lastNode, ...reverts.steps.map(({ shown }) => shown.kind)].join();
    return { events, nodes, lastNode, reverts, revision, original: events[seq].data };
  }
  async function preview(ctx, agent, { seq }) {
    const { events, nodes, reverts, revision, original } = await makePlan(ctx, agent, seq);
    const forEdit = { revision, imageLimits: ctx.get("attachments")?.imageLimits, wording: sentWording(events, original) };
    if (nodes.length === 0) return { ...forEdit, turns: 0, reverts: [], outlasts: [], running: [] };
    const said = (0, import_projection.saidSince)((0, import_projection.foldRecalls)(events), seq);
    const lastPrompt = said.map((it) => events[it.seq]).findLast(import_range7.isPrompt);
    return {
      ...forEdit,
      turns: new Set(said.map(({ turnStart }) => turnStart)).size,
      reverts: reverts.steps.map(({ shown }) => shown),
      outlasts: [...await leftoversOf(ctx, agent, events, seq), ...noticesThatStay(agent, events, seq), ...reverts.leftovers],
      running: runningWork(ctx, agent, events, seq),
      last: lastPrompt && { seq: said[said.length - 1].seq, text: (0, import_text5.textOf)(lastPrompt.data.content) }
    };
  }
  var import_compat9, import_delivery3, import_placeholder2, import_projection, import_range7, import_refusal4, import_text5;
  var init_plan = __esm({
    "plugin/recall/plan.js"() {
      "use strict";
      import_compat9 = __toESM(require_compat(), 1);
      import_delivery3 = __toESM(require_delivery(), 1);
      init_leftovers();
      init_mentions();
      init_notices();
      import_placeholder2 = __toESM(require_placeholder(), 1);
      import_projection = __toESM(require_projection(), 1);
      import_range7 = __toESM(require_range(), 1);
      import_refusal4 = __toESM(require_refusal(), 1);
      init_reverts();
      import_text5 = __toESM(require_text(), 1);
      init_work();
    }
  });

  // plugin/recall/perform.js
  function recall(ctx, agent, request) {
    return atMostOnce(ctx, agent, request, async () => {
      const { marker, emptyTurn } = await whileIdle(agent, async (signal) => {
        const plan = await confirmedPlan(ctx, agent, request);
        if (plan.nodes.length === 0) throw new Error(`event ${request.seq} is not a message that the user sent`);
        checkStillIdle(agent, plan, signal);
        const marker2 = commit(ctx, agent, plan, request);
        if (!request.keepRunning) await stopWork(ctx, agent, plan.events, request.seq);
        return { marker: marker2, emptyTurn: (0, import_turns5.runEmptyTurn)(ctx, agent, plan.reverts.todos) };
      });
      await emptyTurn;
      await saveToDisk(ctx, agent);
      return { state: "recalled", seq: marker.seq };
    });
  }
  function edit(ctx, agent, request) {
    return atMostOnce(ctx, agent, request, async () => {
      if (withdrawn.has(keyOf(request))) throw new import_refusal5.Refusal({ code: "notSaved" });
      const id = await whileIdle(agent, async (signal) => {
        const plan = await confirmedPlan(ctx, agent, request);
        const message = await editedMessage(ctx, agent, plan.original, request);
        checkStillIdle(agent, plan, signal);
        const sendsAgain = plan.nodes.length === 0;
        const marker = sendsAgain ? plan.events[request.seq] : commit(ctx, agent, plan, request);
        const id2 = (0, import_delivery4.editId)(marker, request.requestId);
        agent.followup({ id: id2, ...message });
        if (!sendsAgain && !request.keepRunning) await stopWork(ctx, agent, plan.events, request.seq);
        return id2;
      });
      await (0, import_turns5.untilEvent)(ctx, agent, ({ type, data }) => type === "user/message" && data.id === id);
      return savedOutcome(ctx, agent, request, request.seq);
    });
  }
  async function outcome(ctx, agent, request) {
    if (request.withdraw) withdrawn.add(keyOf(request));
    await earlierTry(request);
    return savedOutcome(ctx, agent, request, 0);
  }
  async function earlierTry(request) {
    await underWay.get(keyOf(request))?.catch(() => {
    });
  }
  async function savedOutcome(ctx, agent, { requestId }, from) {
    const result = (0, import_delivery4.readOutcome)(agent, await (0, import_compat10.readEvents)(ctx, agent.session), requestId, from);
    if (result.state !== "none") await saveToDisk(ctx, agent);
    return result;
  }
  function atMostOnce(ctx, agent, request, act) {
    const attempt = earlierTry(request).then(async () => {
      const events = await (0, import_compat10.readEvents)(ctx, agent.session);
      const isUntouched = (0, import_range8.isPrompt)(events[request.seq]) && agent.session.surface.nodes.includes(request.seq);
      if (isUntouched) return act();
      const result = await savedOutcome(ctx, agent, request, request.seq);
      return result.state === "none" ? act() : { ...result, repeated: true };
    });
    const key = keyOf(request);
    underWay.set(key, attempt);
    return attempt.finally(() => {
      if (underWay.get(key) === attempt) underWay.delete(key);
    });
  }
  function whileIdle(agent, job) {
    try {
      return agent.runMaintenance(job);
    } catch {
      throw new import_refusal5.Refusal({ code: "busy" });
    }
  }
  async function confirmedPlan(ctx, agent, request) {
    const plan = await makePlan(ctx, agent, request.seq);
    if (plan.revision !== request.revision) throw new import_refusal5.Refusal({ code: "changed", preview: await preview(ctx, agent, request) });
    return plan;
  }
  function checkStillIdle(agent, plan, signal) {
    if (signal.aborted) throw new Error("the session was stopped");
    if (agent.session.surface.nodes.at(-1) !== plan.lastNode) throw new import_refusal5.Refusal({ code: "busy" });
    if ((0, import_turns5.waitingMessages)(agent).some(import_turns5.isFromUser)) throw new import_refusal5.Refusal({ code: "queued" });
  }
  function commit(ctx, agent, { events, nodes, reverts }, { seq, requestId }) {
    const marker = (0, import_range8.appendRecall)(agent.session, events, nodes, requestId);
    for (const { id } of unreadByRecalledTurns(agent, events, seq)) agent.inbox.remove(id);
    applyReverts(ctx, agent, reverts);
    return marker;
  }
  async function saveToDisk(ctx, { session }) {
    const hasWriter = await ctx.get("sessions")?.flush(session);
    if (!hasWriter) throw new Error("DSH is not saving this session, perhaps because it is shutting down");
  }
  var import_compat10, import_delivery4, import_range8, import_refusal5, import_turns5, underWay, withdrawn, keyOf;
  var init_perform = __esm({
    "plugin/recall/perform.js"() {
      "use strict";
      import_compat10 = __toESM(require_compat(), 1);
      import_delivery4 = __toESM(require_delivery(), 1);
      init_edit();
      init_notices();
      init_plan();
      import_range8 = __toESM(require_range(), 1);
      import_refusal5 = __toESM(require_refusal(), 1);
      init_reverts();
      import_turns5 = __toESM(require_turns(), 1);
      init_work();
      underWay = /* @__PURE__ */ new Map();
      withdrawn = /* @__PURE__ */ new Set();
      keyOf = ({ sessionId, requestId }) => `${sessionId} ${requestId}`;
    }
  });

  // plugin/recall/forks.js
  var forks_exports = {};
  __export(forks_exports, {
    forkWithRecalledTurns: () => forkWithRecalledTurns,
    prepareFork: () => prepareFork,
    prepareOrphan: () => prepareOrphan,
    prepareResumed: () => prepareResumed
  });
  async function forkWithRecalledTurns(ctx, session, count) {
    const copy = { parentId: session.id, count };
    copiesUnderWay.add(copy);
    try {
      return (await ctx.get("sessionController").fork({ sessionId: session.id, atSeq: count - 1 })).sessionId;
    } finally {
      copiesUnderWay.delete(copy);
    }
  }
  async function prepareFork(ctx, fork) {
    dropWakeUps(fork);
    const { parentSession } = fork.session.header;
    if (parentSession) await repeatRecalls(ctx, fork, parentSession);
    await forgetRecalledReadings(ctx, fork.session);
  }
  async function prepareOrphan(ctx, branchId, parentId) {
    const branch = await (0, import_compat11.openAgent)(ctx, branchId);
    if (!branch.session.header.parentSession) await branch.runMaintenance(() => repeatRecalls(ctx, branch, parentId));
  }
  async function prepareResumed(ctx, agent) {
    dropWakeUps(agent);
    (0, import_delivery5.takeBackEdits)(agent);
    await forgetRecalledReadings(ctx, agent.session);
    for (let id = agent.session.header.parentSession; id && (0, import_turns6.waitingMessages)(agent).length > 0; ) {
      const ancestor = await ctx.get("sessionQuery").observeSession(id, { projectionMode: "none" });
      try {
        const recalled = idsOf(ancestor.events, (0, import_range9.recalledNodes)(ancestor.events));
        withdraw(agent, (0, import_turns6.waitingMessages)(agent).filter((message) => recalled.has(message.id)));
        id = ancestor.header.parentSession;
      } finally {
        ancestor[Symbol.dispose]();
      }
    }
  }
  function withdraw({ inbox }, messages) {
    if (messages.length === 0) return;
    for (const { id } of messages) inbox.remove(id);
    const mark = (0, import_placeholder3.withdrawal)(crypto.randomUUID());
    inbox.append("next-step", mark);
    inbox.remove(mark.id);
  }
  async function repeatRecalls(ctx, fork, parentId) {
    const { session } = fork;
    const inherited = session.inheritedEventCount;
    const isSubagent = session.header.origin === "subagent";
    const isCopy = !isSubagent && [...copiesUnderWay].some((copy) => copy.parentId === parentId && copy.count === inherited);
    if (isCopy) return;
    const parentEvents = await (0, import_compat11.readEventsById)(ctx, parentId);
    const recalled = (0, import_range9.recalledNodes)(parentEvents.slice(inherited));
    if (recalled.size === 0) return;
    const events = await (0, import_compat11.readEvents)(ctx, session);
    const recalledIds = idsOf(parentEvents, recalled);
    withdraw(fork, events.flatMap(import_delivery5.queuedBy).filter(({ id }) => recalledIds.has(id)));
    const surface = session.surface.nodes;
    const seq = surface.find((node) => node < inherited && recalled.has(node) && (0, import_range9.isPrompt)(events[node]));
    if (seq === void 0) return;
    const reverts = await findReverts(ctx, fork, events, seq);
    commit(ctx, fork, { events, nodes: (0, import_range9.recallRange)(events, surface, seq), reverts }, { seq, requestId: crypto.randomUUID() });
    if (!isSubagent) (0, import_turns6.runEmptyTurn)(ctx, fork, reverts.todos);
  }
  var import_compat11, import_delivery5, import_placeholder3, import_range9, import_turns6, copiesUnderWay, dropWakeUps, idsOf;
  var init_forks = __esm({
    "plugin/recall/forks.js"() {
      "use strict";
      import_compat11 = __toESM(require_compat(), 1);
      import_delivery5 = __toESM(require_delivery(), 1);
      init_perform();
      import_placeholder3 = __toESM(require_placeholder(), 1);
      import_range9 = __toESM(require_range(), 1);
      init_readings();
      init_reverts();
      import_turns6 = __toESM(require_turns(), 1);
      copiesUnderWay = /* @__PURE__ */ new Set();
      dropWakeUps = (agent) => (0, import_turns6.dropWaiting)(agent, ({ source }) => source.kind === import_placeholder3.SOURCE.kind);
      idsOf = (events, nodes) => new Set([...nodes].map((node) => events[node].data.id));
    }
  });

  // plugin/recall/copy.js
  async function openCopy(ctx, { session }, request) {
    const events = await (0, import_compat12.readEvents)(ctx, session);
    if (!(0, import_placeholder4.isPlaceholder)(events[request.seq])) throw new Error(`event ${request.seq} is not a recall`);
    return forkOnce(ctx, request, () => forkWithRecalledTurns(ctx, session, request.seq));
  }
  async function branchBefore(ctx, { session }, request) {
    const events = await (0, import_compat12.readEvents)(ctx, session);
    if (!(0, import_range10.isPrompt)(events[request.seq])) throw new Error(`event ${request.seq} is not a message that the user sent`);
    const state = (0, import_projection2.foldRecalls)(events);
    if (state.said[0]?.seq === request.seq) throw new import_refusal6.Refusal({ code: "first" });
    return forkOnce(ctx, request, async () => {
      const { sessionId } = await ctx.get("sessionController").fork({ sessionId: session.id, atSeq: (0, import_projection2.cutBefore)(state, request.seq) - 1 });
      (0, import_turns7.dropWaiting)(await (0, import_compat12.openAgent)(ctx, sessionId), import_turns7.isFromUser);
      return sessionId;
    });
  }
  function forkOnce(ctx, { requestId, title }, fork) {
    async function forkAndName() {
      const { session } = await (0, import_compat12.openAgent)(ctx, await fork());
      if (title?.trim()) ctx.get("sessionTitle")?.rename(session, title);
      await ctx.get("sessions").flush(session);
      return { sessionId: session.id };
    }
    const result = made.get(requestId) ?? forkAndName();
    made.set(requestId, result);
    result.catch(() => made.delete(requestId));
    return result;
  }
  var import_compat12, import_placeholder4, import_projection2, import_range10, import_refusal6, import_turns7, made;
  var init_copy = __esm({
    "plugin/recall/copy.js"() {
      "use strict";
      import_compat12 = __toESM(require_compat(), 1);
      init_forks();
      import_placeholder4 = __toESM(require_placeholder(), 1);
      import_projection2 = __toESM(require_projection(), 1);
      import_range10 = __toESM(require_range(), 1);
      import_refusal6 = __toESM(require_refusal(), 1);
      import_turns7 = __toESM(require_turns(), 1);
      made = /* @__PURE__ */ new Map();
    }
  });

  // builtin:node:zlib
  var require_node_zlib = __commonJS({
    "builtin:node:zlib"(exports, module) {
      module.exports = process.getBuiltinModule("node:zlib");
    }
  });

  // plugin/recall/drafts.js
  async function draftFacts(ctx, agent, { messageIds }) {
    const events = await (0, import_compat13.readEvents)(ctx, agent.session);
    const marker = events.findLast(import_placeholder5.isPlaceholder);
    const edit2 = marker && (0, import_delivery6.unsentEdit)(agent, events, marker);
    const unsent = edit2 && { seq: marker.seq, messageId: marker.data.id, content: readableContent(edit2.content) };
    const recalled = (0, import_range11.recalledNodes)(events);
    const present = new Set(events.filter((event) => (0, import_range11.isPrompt)(event) && !recalled.has(event.seq)).map(({ data }) => data.id));
    return { gone: messageIds.filter((id) => !present.has(id) && id !== unsent?.messageId), unsent };
  }
  async function findDrafted(ctx, agent, { seqs }) {
    const events = await (0, import_compat13.readEvents)(ctx, agent.session);
    const oldLines = await linesBeforeMigration(ctx, agent.session);
    const messages = seqs.map((seq) => {
      const old = oldLines.find((line) => line.startsWith(`{"type":"user/message","seq":${seq},`));
      const id = [old && JSON.parse(old), events[seq]].find(canHaveDraft)?.data.id;
      const event = events.find((it) => canHaveDraft(it) && it.data.id === id);
      if (!event) return null;
      return { id, content: ((0, import_placeholder5.isPlaceholder)(event) ? (0, import_delivery6.unsentEdit)(agent, events, event) : event.data)?.content ?? [] };
    });
    return { messages };
  }
  async function linesBeforeMigration(ctx, { header }) {
    const path = ctx.get("sessionPersistence")?.locate?.(header)?.path;
    if (!path) return [];
    const isCompressed = path.endsWith(".zstd");
    const bytes = await (0, import_promises3.readFile)((0, import_node_path2.join)((0, import_node_path2.dirname)(path), isCompressed ? "session.jsonl.zstd" : "session.jsonl")).catch((error) => {
      if (error.code !== "ENOENT") throw error;
      return Buffer.alloc(0);
    });
    return String(isCompressed ? await decompressFrames(bytes) : bytes).split("\n").slice(0, -1);
  }
  async function decompressFrames(bytes) {
    const frames = [];
    for (let at = 0; at < bytes.length; ) {
      const frame = (
        /** @type {any} */
        await (0, import_node_util3.promisify)(import_node_zlib.zstdDecompress)(bytes.subarray(at), { info: true }).catch(() => void 0)
      );
      if (!frame) break;
      frames.push(frame.buffer);
      at += frame.engine.bytesWritten;
    }
    return Buffer.concat(frames);
  }
  var import_promises3, import_node_path2, import_node_util3, import_node_zlib, import_compat13, import_delivery6, import_placeholder5, import_range11, canHaveDraft;
  var init_drafts = __esm({
    "plugin/recall/drafts.js"() {
      "use strict";
      import_promises3 = __toESM(require_promises(), 1);
      import_node_path2 = __toESM(require_node_path(), 1);
      import_node_util3 = __toESM(require_node_util(), 1);
      import_node_zlib = __toESM(require_node_zlib(), 1);
      import_compat13 = __toESM(require_compat(), 1);
      import_delivery6 = __toESM(require_delivery(), 1);
      init_mentions();
      import_placeholder5 = __toESM(require_placeholder(), 1);
      import_range11 = __toESM(require_range(), 1);
      canHaveDraft = (event) => (0, import_range11.isPrompt)(event) || (0, import_placeholder5.isPlaceholder)(event);
    }
  });

  // plugin/recall/protocol.js
  function isPart(part) {
    const isNewImage = part?.type === "image" && isText(part.data) && isText(part.mediaType) && !part.attachment;
    const isStored = part?.data === void 0 && isText(part?.attachment?.attachmentId ?? part?.receiptId);
    return (isNewImage || isStored) && isText(part.name ?? "");
  }
  function checkFields(request, names) {
    for (const name of names) {
      const { expected, accepts } = FIELDS[name];
      if (!accepts(request[name])) throw new Error(`\`${name}\` must be ${expected}`);
    }
  }
  var isText, isSeq, listOf, OPTIONAL_FLAG, OPTIONAL_TEXT, FIELDS;
  var init_protocol = __esm({
    "plugin/recall/protocol.js"() {
      "use strict";
      isText = (value) => typeof value === "string";
      isSeq = (value) => Number.isSafeInteger(value) && value >= 0;
      listOf = (isItem) => (value) => Array.isArray(value) && value.every(isItem);
      OPTIONAL_FLAG = { expected: "true or false, if given", accepts: (value) => typeof (value ?? false) === "boolean" };
      OPTIONAL_TEXT = { expected: "text, if given", accepts: (value) => isText(value ?? "") };
      FIELDS = {
        sessionId: { expected: "a session id", accepts: (value) => isText(value) && value !== "" },
        seq: { expected: "the number of an event", accepts: isSeq },
        revision: { expected: "the revision that a preview gave", accepts: isText },
        requestId: { expected: "8 to 64 letters, digits and hyphens", accepts: (value) => isText(value) && /^[A-Za-z\d-]{8,64}$/.test(value) },
        keepRunning: OPTIONAL_FLAG,
        withdraw: OPTIONAL_FLAG,
        text: { expected: "text", accepts: isText },
        attachments: { expected: "a list of kept blocks, new images and uploaded files", accepts: listOf(isPart) },
        timeZone: OPTIONAL_TEXT,
        messageIds: { expected: "a list of message ids", accepts: listOf(isText) },
        seqs: { expected: "a list of numbers of events", accepts: listOf(isSeq) },
        title: OPTIONAL_TEXT
      };
    }
  });

  // plugin/recall/actions.js
  var actions_exports = {};
  __export(actions_exports, {
    answer: () => answer
  });
  async function answer(ctx, request) {
    const names = Object.keys(ACTIONS);
    if (!names.includes(request?.action)) throw new Error(`\`action\` must be one of ${names.join(", ")}`);
    const { takes, needs, run } = ACTIONS[request.action];
    checkFields(request, takes);
    const missing = (0, import_features3.missingFeatures)(ctx).filter(({ feature, half }) => half === "host" && needs.includes(feature));
    if (missing.length > 0) return { refused: { code: "unsupported", missing: missing.map(({ need }) => need) } };
    if (!run) return {};
    const agent = await (0, import_compat14.openAgent)(ctx, request.sessionId);
    const { version } = agent.session.header;
    if (version !== import_placeholder6.SESSION_FORMAT) return { refused: { code: "format", version } };
    try {
      return await run(ctx, agent, request);
    } catch (error) {
      if (error instanceof import_refusal7.Refusal) return { refused: error.refused };
      throw error;
    }
  }
  var import_compat14, import_features3, import_placeholder6, import_refusal7, ACTIONS;
  var init_actions = __esm({
    "plugin/recall/actions.js"() {
      "use strict";
      import_compat14 = __toESM(require_compat(), 1);
      import_features3 = __toESM(require_features(), 1);
      init_copy();
      init_drafts();
      init_edit();
      init_perform();
      import_placeholder6 = __toESM(require_placeholder(), 1);
      init_plan();
      init_protocol();
      import_refusal7 = __toESM(require_refusal(), 1);
      ACTIONS = {
        // The web client shows its buttons only while this row answers.
        ping: { takes: [], needs: ["recall"] },
        preview: { takes: ["sessionId", "seq"], needs: ["recall"], run: preview },
        checkImages: { takes: ["sessionId", "attachments"], needs: ["recall", "recall-edit"], run: checkImages },
        recall: { takes: ["sessionId", "seq", "revision", "requestId", "keepRunning"], needs: ["recall"], run: recall },
        edit: { takes: ["sessionId", "seq", "revision", "requestId", "keepRunning", "text", "attachments", "timeZone"], needs: ["recall", "recall-edit"], run: edit },
        outcome: { takes: ["sessionId", "requestId", "withdraw"], needs: ["recall"], run: outcome },
        draftFacts: { takes: ["sessionId", "messageIds"], needs: ["recall"], run: draftFacts },
        findDrafted: { takes: ["sessionId", "seqs"], needs: ["recall"], run: findDrafted },
        openCopy: { takes: ["sessionId", "seq", "requestId", "title"], needs: ["recall-open-copy"], run: openCopy },
        branchBefore: { takes: ["sessionId", "seq", "requestId", "title"], needs: ["recall-open-copy"], run: branchBefore }
      };
    }
  });

  // <stdin>
  var stdin_exports = {};
  __export(stdin_exports, {
    default: () => stdin_default
  });
  var stdin_default = {
    "plugin/host/activation/activate.js": () => (init_activate(), __toCommonJS(activate_exports)),
    "plugin/host/activation/inspector.js": () => (init_inspector(), __toCommonJS(inspector_exports)),
    "plugin/host/answers.js": () => (init_answers(), __toCommonJS(answers_exports)),
    "plugin/host/live.js": () => (init_live(), __toCommonJS(live_exports)),
    "plugin/host/obtain.js": () => (init_obtain(), __toCommonJS(obtain_exports)),
    "plugin/host/words.js": () => (init_words(), __toCommonJS(words_exports)),
    "plugin/recall/actions.js": () => (init_actions(), __toCommonJS(actions_exports)),
    "plugin/recall/forks.js": () => (init_forks(), __toCommonJS(forks_exports)),
    "plugin/recall/titles.js": () => (init_titles(), __toCommonJS(titles_exports)),
    "plugin/wording/problems.js": () => (init_problems(), __toCommonJS(problems_exports)),
    "plugin/wording/strings.js": () => (init_strings(), __toCommonJS(strings_exports))
  };
  return __toCommonJS(stdin_exports);
})();
