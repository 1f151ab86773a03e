// The vendors by provider id.
import * as antigravity from './antigravity.js'
import { createChatVendor } from './chat-vendor.js'
import * as claude from './claude.js'
import * as codex from './codex.js'
import * as glm from './glm.js'
import * as kimi from './kimi.js'

const vendors = { antigravity, claude, codex, glm, kimi }

export function getVendor(provider) {
  return vendors[provider]
}

export function registerCustomVendor(profile) {
  vendors[profile.id] = createChatVendor(profile)
}
