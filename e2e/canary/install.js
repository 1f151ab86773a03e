// Gets the Subscriptions and the DSH that the canary tries.
import { existsSync, statSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { hostDir } from '../harness/dsh.js'
import { checkout, run } from '../harness/index.js'

const pnpm = join(checkout, 'e2e/node_modules/pnpm/bin/pnpm.mjs')

/** @param {string} dir */
export const readPackageJson = async (dir) => JSON.parse((await readFile(join(dir, 'package.json'), 'utf8')).trim())

/**
 * Reads an argument as a path, or else as a version or a tag of npm.
 * @param {string} argument
 * @returns {{path?: string, version?: string}}
 */
export function pathOrVersion(argument) {
  // npm runs a script from the package's root, and says in INIT_CWD where the user was.
  const path = resolve(process.env.INIT_CWD ?? '.', argument)
  if (existsSync(path)) return { path }
  if (/[\\/]|\.tgz$|\.tar\.gz$/.test(argument)) throw new Error(`There is no file or directory ${path}.`)
  return { version: argument }
}

/** Settings under which pnpm uses the user's own registry, and takes a release on the day that it is published. */
export async function registrySettings() {
  const { stdout } = await run(process.execPath, [pnpm, 'config', 'get', 'registry'])
  return {
    // Without only-loopback.cjs, which would refuse the registry.
    NODE_OPTIONS: `--require ${JSON.stringify(join(hostDir, 'wheel.cjs'))}`,
    pnpm_config_registry: process.env.npm_config_registry ?? stdout.trim(),
    pnpm_config_minimum_release_age: '0',
    pnpm_config_strict_dep_builds: 'false',
  }
}

/**
 * @param {{path?: string, version?: string}} wanted
 * @param {any} home
 * @returns {Promise<string>} What to give to `dsh plugin add`. A directory is packed, so that it is never patched itself.
 */
export async function subscriptionsSpec({ path, version }, home) {
  if (!path) return `@goodandready/dsh-subscriptions@${version}`
  return statSync(path).isDirectory() ? home.pack(path) : path
}

/**
 * @param {{path?: string, version?: string}} wanted A tarball, a directory in which DSH is installed, or a version.
 * @param {string} scratchDir Where to install it.
 * @param {NodeJS.ProcessEnv} env
 * @returns {Promise<string>} The path of its script.
 */
export async function installDsh({ path, version }, scratchDir, env) {
  const isInstalled = path && statSync(path).isDirectory()
  if (!isInstalled) {
    await mkdir(scratchDir)
    await writeFile(join(scratchDir, 'package.json'), '{"private": true}')
    await run(process.execPath, [pnpm, 'add', '--reporter=append-only', path ?? `@deepseek-ai/dsh@${version}`], { cwd: scratchDir, env })
  }
  const dir = join(isInstalled ? path : scratchDir, 'node_modules/@deepseek-ai/dsh')
  const installed = await readPackageJson(dir)
  return join(dir, installed.bin.dsh ?? installed.bin)
}
