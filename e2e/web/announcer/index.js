// A plugin for tests that fake the guard's state. A POST to /api/announce tells the page of a change, as the host half does.
export const inject = ['connection']

export function apply(ctx) {
  ctx.connection.fetch.register({
    path: '/api/announce',
    methods: ['POST'],
    requestBody: 'buffered',
    fetch() {
      ctx.emit('commands/change')
      return new Response()
    },
  })
}
