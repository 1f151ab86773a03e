// The titles of branches and copies, shared with the web client. DSH adds "(1)" for a branch, and we put "Copy 1: " before a copy's.

/** Copies that release 0.2 made have a date in brackets in place of the number. */
const COPY_PREFIX = /^(?:(?:Copy|副本) ?(?:(\d+)|[(（][^)）]*[)）])(?:: ?|：|$))+/

const BRANCH_SUFFIX = / ?[(（]\d+[)）]$/

/**
 * A title without what branching and copying have added.
 * @param {string} title
 */
export const titleStem = (title) => title.replace(BRANCH_SUFFIX, '').replace(COPY_PREFIX, '')

/**
 * A number that no copy has yet. It stands first in the title, because the sidebar cuts off the end.
 * @param {string[]} titles Those of all sessions.
 */
export const nextCopyNumber = (titles) => 1 + titles.reduce((highest, title) => Math.max(highest, Number(COPY_PREFIX.exec(title)?.[1] ?? 0)), 0)
