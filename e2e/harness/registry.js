// A loopback npm registry that knows only what it is given.
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { runServer } from 'verdaccio'
import { checkout, run } from './index.js'

export async function startRegistry(t, dir) {
  const server = await runServer({
    self_path: dir,
    storage: join(dir, 'storage'),
    max_body_size: '20mb',
    packages: { '**': { access: '$all', publish: '$all' } },
    log: { type: 'stdout', level: 'fatal' },
    web: { enable: false },
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => {
    server.closeAllConnections()
    server.close()
  })
  const url = `http://127.0.0.1:${server.address().port}/`
  const pnpm = join(checkout, 'e2e/node_modules/pnpm/bin/pnpm.mjs')
  await writeFile(join(dir, '.npmrc'), `${url.slice('http:'.length)}:_authToken=anonymous\n`)
  return { url, publish: (tarball) => run(process.execPath, [pnpm, 'publish', tarball, '--no-git-checks', '--registry', url], { cwd: dir }) }
}
