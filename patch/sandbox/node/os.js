// node:os, for a machine that is the same everywhere.

export const EOL = '\n'
export const devNull = '/dev/null'
export const arch = () => 'x64'
export const availableParallelism = () => 2
export const endianness = () => 'LE'
export const freemem = () => 4 * 2 ** 30
export const homedir = () => '/home/user'
export const hostname = () => 'localhost'
export const loadavg = () => [0, 0, 0]
export const machine = () => 'x86_64'
export const networkInterfaces = () => ({})
export const platform = () => 'linux'
export const release = () => '6.0.0'
export const tmpdir = () => '/tmp'
export const totalmem = () => 8 * 2 ** 30
export const type = () => 'Linux'
export const uptime = () => 1000 + performance.now() / 1000
export const userInfo = () => ({ uid: 1000, gid: 1000, username: 'user', homedir: homedir(), shell: '/bin/sh' })
export const version = () => '#1 SMP'

export function cpus() {
  return Array.from({ length: availableParallelism() }, () => ({ model: 'CPU', speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }))
}
