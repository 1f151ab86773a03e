// What a recall does about each type of event in DSH's log, and about each projection that DSH folds from the log.
// readers.test.js fails on any that the real DSH has and this table lacks. The files that it names are in plugin/recall/.

/**
 * - `hidden`: neither the chat nor a model gets it from a recalled turn.
 * - `putBack`: it sets something that outlives its turn, which reverts.js or readings.js sets as it was.
 * - `named`: it outlives the recall, and the dialog says so. leftovers.js and work.js word it.
 * - `neutral`: it holds nothing that was said, and nothing that a turn can change.
 */
export const EVENTS = {
  'agent-preset/selected': 'neutral', // Only before the first turn.
  'agent/inbox/spliced': 'hidden', // notices.js drops what waits, and forks.js what a fork inherits.
  'approval/asked': 'hidden',
  'approval/decided': 'hidden',
  'approval/policy': 'named',
  'assistant/attempt': 'hidden',
  'assistant/message': 'hidden',
  'command/done': 'hidden',
  'command/run': 'hidden',
  'compaction/end': 'neutral',
  'compaction/prune': 'neutral',
  'compaction/start': 'neutral',
  'compaction/summary': 'neutral', // Of kept turns only, since a prompt inside a summary cannot be recalled.
  'deliverables/presented': 'hidden',
  'developer/message': 'hidden',
  'feedback/message-delete': 'hidden',
  'feedback/message-put': 'hidden',
  'feedback/record': 'hidden',
  'goal/change': 'putBack',
  'hook/invoked': 'hidden',
  'hook/result': 'hidden',
  'image/offload': 'neutral',
  'job/registered': 'named',
  'job/settled': 'hidden',
  'llm/retry': 'hidden',
  'llm/retry-started': 'hidden',
  'model/selection': 'named',
  'permission/preset': 'named',
  'plan/mode': 'putBack',
  'request/context': 'neutral',
  'request/header': 'neutral',
  'sandbox/mode': 'named',
  'schedule/change': 'named',
  'session-log-deepseek/delivery-accepted': 'neutral', // readers.js ends the upload.
  'session/end-seed': 'neutral',
  'session/title': 'putBack',
  'session/title-llm-request': 'hidden',
  'step/end': 'neutral',
  'step/start': 'neutral',
  'subagent/catalog': 'named',
  'subagent/descriptor': 'neutral', // Only in a subagent's own log.
  'subagent/model-selection-policy': 'neutral',
  'system/message': 'hidden',
  'team/member': 'named',
  'team/message/delivered': 'neutral',
  'team/message/queued': 'named', // Only in older logs. work.js finds the call that sent the message.
  'team/task': 'named',
  'todo/write': 'putBack',
  'tool-workflow/agent-end': 'hidden',
  'tool-workflow/agent-start': 'hidden',
  'tool-workflow/run-end': 'hidden',
  'tool-workflow/run-start': 'hidden',
  'tool/call': 'hidden',
  'tool/ptc-dispatch': 'hidden',
  'tool/ptc-dispatch-start': 'hidden',
  'tool/result': 'hidden',
  'turn/end': 'hidden',
  'turn/start': 'neutral',
  'user/message': 'hidden',
  'web/deepseek-search-llm-request': 'hidden',
  'working-directory/change': 'putBack',
  'workspace/changes': 'hidden', // The page closes its diff. The files stay changed, as the dialog says.
}

export const PROJECTIONS = {
  agentPreset: 'neutral',
  agentTeam: 'named',
  contextBreakdown: 'hidden', // It follows the surface.
  contextPressure: 'named', // The dialog says that the totals stay. This one is measured anew at the next request.
  goal: 'putBack',
  harnessDevLegacyPrompt: 'neutral',
  imageLimits: 'neutral',
  inbox: 'hidden',
  llmRetry: 'neutral',
  modelSelection: 'named',
  permissions: 'named',
  plan: 'putBack',
  sandboxMode: 'named',
  sessionListMetadata: 'neutral',
  sessionStats: 'named',
  subagent: 'neutral',
  subagentCatalog: 'named',
  subagentModelSelectionPolicy: 'neutral',
  subagentTiming: 'neutral',
  timeContext: 'putBack',
  title: 'putBack',
  titleInput: 'hidden', // titles.js filters what the provider of titles gets.
  tmuxContext: 'putBack',
  todos: 'putBack',
  tokenUsage: 'named',
  turnBoundary: 'neutral',
  turnOutline: 'hidden', // The page filters the turn rail.
  userQuestions: 'named',
  workingDirectory: 'putBack',
}
