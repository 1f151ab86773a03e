// The guard's state, as codes and values. The page and the slash command each put it into words.

/**
 * @typedef {object} GuardState
 * @property {Protection} protection How the code that DSH is running stands. This is the headline.
 * @property {Problem[]} problems What needs the user's attention, the gravest first. Empty when all is well.
 * @property {'turn-on' | 'turn-off'} [action] The switch that can be used now: the endpoint `apply` or `restore`.
 * @property {Versions} versions
 * @property {Disk} disk
 * @property {boolean} patchLoaded Whether any patch block is in force in this process.
 * @property {boolean} kimiCallsWork False while a tool call that follows Kimi's thinking has to be stopped.
 * @property {FamilyState[]} families Empty until a running Subscriptions has been checked.
 * @property {FixState[]} fixes Empty until a running Subscriptions has been checked.
 * @property {WatcherHealth} watcher
 * @property {import('../features.js').MissingFeature[]} missingFeatures
 * @property {SessionActivity} [session] Present when the caller named an open session.
 */

/**
 * - `checking`: the sidecar has not reported yet, or the patch is being loaded.
 * - `protected`: every fix that the running Subscriptions needs is in force.
 * - `partial`: some fixes are in force and others are not.
 * - `unprotected`: fixes are needed and none is in force. The live guard still keeps answers apart.
 * - `off`: the user turned the guard off.
 * - `not-needed`: the running Subscriptions is right without a patch.
 * - `no-subscriptions`: DSH is running no Subscriptions, which is not a problem.
 * - `unknown`: there is no working sidecar to say. `patchLoaded` tells whether an earlier patch is in force.
 * @typedef {'checking' | 'protected' | 'partial' | 'unprotected' | 'off' | 'not-needed' | 'no-subscriptions' | 'unknown'} Protection
 */

/**
 * `detail` is English text from a program, perhaps with long paths. It belongs in a bug report, not in a headline.
 *
 * | code | Means | cause |
 * | --- | --- | --- |
 * | `watcher-failed` | The sidecar cannot run, so upgrades are not patched | `no-binary`, `cannot-start`, `wrong-version`, `keeps-stopping`, `no-profile` |
 * | `unsupported` | The installed Subscriptions cannot be patched; see `versions.lastPatched` | |
 * | `patch-failed` | The patch could not be proven or written | the sidecar's: `permission`, `disk-full`, `prover` and others |
 * | `restart` | The files are right, and DSH must restart to run them | a `RestartCause` |
 * | `left-out` | Some fixes could not be proven; see `families` | |
 * | `rival` | dsh-kimi-channel-guard is installed too | |
 * | `building` | The sidecar is being built, which can take minutes | |
 * | `missing-features` | This DSH lacks something; see `missingFeatures` | |
 *
 * @typedef {object} Problem
 * @property {'watcher-failed' | 'unsupported' | 'patch-failed' | 'restart' | 'left-out' | 'rival' | 'building' | 'missing-features'} code
 * @property {string} [cause]
 * @property {string} [detail]
 */

/**
 * - `other-source`: DSH is running another Subscriptions than the one on disk.
 * - `needs-fresh-load`: this patch was proven only for modules that are loaded with it.
 * - `refused`: Node did not let the guard change the loaded code.
 * @typedef {'other-source' | 'needs-fresh-load' | 'refused'} RestartCause
 */

/**
 * @typedef {object} Versions
 * @property {string} guard
 * @property {string} [subscriptions] The Subscriptions on disk. Absent while no healthy watcher vouches for it.
 * @property {string} [running] The Subscriptions that DSH is running, if that is known. It differs after an upgrade that DSH has not loaded.
 * @property {string} [lastPatched] The last Subscriptions that was patched here, to go back to.
 * @property {string} [dsh]
 * @property {string} node
 * @property {string} platform Such as `win32-x64`.
 * @property {string} [profile] The name of the running profile, for commands that must run as printed.
 */

/**
 * The files of Subscriptions. `sound` ones need no patch; `unknown` means that no healthy watcher has reported.
 * @typedef {'unknown' | 'patched' | 'sound' | 'off' | 'unsupported' | 'missing' | 'failed'} Disk
 */

/**
 * One fix, in the running code.
 * @typedef {object} FixState
 * @property {string} fix Its name in the table of fixes, such as "chat stream".
 * @property {Family[]} families
 * @property {'active' | 'not-needed' | 'needs-restart' | 'not-applied' | 'left-out' | 'off'} state `not-applied` follows a failed write.
 * @property {string} [reason] For `left-out`: `not-found`, `constant`, `not-reached`, `bypassed`, `cannot-run`, `probe-failed`, `needs-other-fix` or `timed-out`.
 * @property {string} [detail] For `left-out`: the prover's own words, for a bug report.
 */

/** @typedef {'kimi' | 'chat' | 'claude' | 'gemini' | 'codex'} Family `chat` is every chat-format provider but Kimi. */

/**
 * @typedef {object} FamilyState
 * @property {Family} family
 * @property {'protected' | 'partial' | 'unprotected' | 'off' | 'not-needed'} state
 * @property {string[]} reasons Why it is not whole: the `reason` of each fix that is left out, `needs-restart` or `not-applied`.
 */

/**
 * @typedef {object} WatcherHealth
 * @property {'starting' | 'building' | 'running' | 'unresponsive' | 'restarting' | 'failed'} state
 * @property {string} [cause] For `failed`, as in the problem `watcher-failed`.
 * @property {string} [detail]
 */

/**
 * What the guard has done in one session.
 * @typedef {object} SessionActivity
 * @property {number} answersRecovered Stored replies whose thought and answer were merged, and are shown and replayed apart.
 * @property {number} callsLost Stored replies whose tool call was swallowed and never ran.
 * @property {number} repliesParted Replies that the live guard kept apart since DSH started.
 * @property {number} callsStopped Turns that the live guard ended before a tool call, since DSH started.
 */

export {}
