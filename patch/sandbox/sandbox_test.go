package sandbox

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestSmoke(t *testing.T) {
	root := os.DirFS("../../e2e/subscriptions").(interface{ ReadFile(string) ([]byte, error) })
	p, err := Compile(root.ReadFile, fstest.MapFS{"driver.js": {Data: []byte(`import { load, append, evaluate } from 'sandbox:package'
var n = 1; for (var i = 0; i < 2; i++) n++
export async function run(sse) {
  append('lib/wire.js', ';((u) => { const o = openaiChatStream; openaiChatStream = async function* (b) { yield u; yield* o(b) } })(import.meta.url);')
  const { openaiChatStream } = await load('lib/wire.js')
  await load('lib/vendors/kimi.js')
  const body = new ReadableStream({ start(c) { c.enqueue(new TextEncoder().encode(sse)); setTimeout(() => c.close(), 500) } }).pipeThrough(new TransformStream())
  const a = new AbortController(); a.abort()
  return JSON.stringify([n, await Array.fromAsync(openaiChatStream(body)), performance.now(), evaluate('lib/wire.js', 'typeof iterateSse'), crypto.randomUUID(), a.signal.reason.name, structuredClone({a:[1]}), new URL('http://a/b').href, await load('nope.js').catch(e => e.code + e), null?.(...[1])])
}`)}}, []string{"lib/wire.js"})
	if err != nil {
		t.Fatal(err)
	}
	s, _ := p.Start()
	got, err := s.Call("run", "data: {\"choices\":[{\"delta\":{\"content\":\"é\"}}]}\n\n")
	if err != nil {
		t.Fatal(err)
	}
	t.Log(got)
}
