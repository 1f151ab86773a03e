/**
 * Adds a style sheet to the page until `ctx` is disposed.
 * @param {import('../compat.js').Context} ctx
 * @param {string} css
 */
export function addStyles(ctx, css) {
  ctx.effect(() => {
    const style = Object.assign(document.createElement('style'), { textContent: css })
    document.head.append(style)
    return () => style.remove()
  })
}
