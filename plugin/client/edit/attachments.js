// The images and files in the edit dialog, as the composer shows them, and the three ways to add one.
import { FileTypeIcon, fileSizeText } from '@deepseek-ai/dsh-client-ui-primitives'
import { createElement as h, useEffect, useRef, useState } from 'react'
import { icon } from '../icon.js'
import { useWindowEvent } from '../recall/dialog.js'
import { copyFile, readFile } from './draft-files.js'
import { randomId } from './drafts.js'

/**
 * @import { Recall } from '../recall/service.js'
 * @import { Item } from './drafts.js'
 */

/** The composer sends these as images, and any other kind as a file. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/webp', 'image/gif']

/** @type {(file: File) => Item} */
function takeIn(file) {
  const key = randomId()
  copyFile(key, file)
  return { key, type: IMAGE_TYPES.includes(file.type) ? 'image' : 'file', name: file.name, bytes: file.size }
}

/** @param {{recall: Recall, sessionId: string, items: Item[], isRefused?: (item: Item) => boolean, onChange: (items: Item[]) => void}} props */
export function Attachments({ recall, sessionId, items, isRefused, onChange }) {
  const { t } = recall
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null))

  /** @param {Iterable<File>} files */
  const add = (files) => onChange([...items, ...[...files].map(takeIn)])

  /**
   * Keeps dragged files from DSH's composer, which listens on the whole document.
   * @param {DragEvent} event
   */
  function onDrag(event) {
    if (!event.dataTransfer?.types.includes('Files')) return
    event.preventDefault()
    event.stopPropagation()
    if (event.type === 'drop') add(event.dataTransfer.files)
  }
  useWindowEvent('dragenter', onDrag)
  useWindowEvent('dragover', onDrag)
  useWindowEvent('dragleave', onDrag)
  useWindowEvent('drop', onDrag)

  useWindowEvent('paste', (event) => {
    if (!event.clipboardData?.files.length) return
    add(event.clipboardData.files)
    event.stopPropagation()
    // Text that was copied together with an image is still pasted into the field.
    if (!event.clipboardData.types.includes('text/plain')) event.preventDefault()
  })

  return h('div', { className: 'dcg-attachments' },
    items.map((item) => h(Tile, {
      key: item.key,
      recall,
      sessionId,
      item,
      isRefused: Boolean(isRefused?.(item)),
      onRemove: () => onChange(items.filter((other) => other !== item)),
    })),
    h('button', { type: 'button', className: 'dcg-add', title: t('addFiles'), 'aria-label': t('addFiles'), onClick: () => picker.current?.click() },
      icon('Plus')),
    h('input', {
      ref: picker,
      type: 'file',
      multiple: true,
      hidden: true,
      onChange: ({ target }) => {
        add(target.files ?? [])
        target.value = ''
      },
    }))
}

/** @param {{recall: Recall, sessionId: string, item: Item, isRefused: boolean, onRemove: () => void}} props */
function Tile({ recall: { ctx, t }, sessionId, item, isRefused, onRemove }) {
  // Without its thumbnail an image shows as a file does, and can still be kept or removed.
  const [src, setSrc] = useState(/** @type {string | undefined} */ (undefined))
  useEffect(() => {
    if (item.type !== 'image') return
    if (item.attachment) return void ctx.get('uiConversation').imageUrl(sessionId, item.attachment).then(setSrc, () => {})
    const url = readFile(item.key).then((file) => file && URL.createObjectURL(file))
    url.then(setSrc)
    return () => void url.then((made) => made && URL.revokeObjectURL(made))
  }, [])

  // On a small screen the item that a refusal names may be out of sight.
  const frame = useRef(/** @type {HTMLDivElement | null} */ (null))
  useEffect(() => {
    if (isRefused) frame.current?.scrollIntoView({ block: 'nearest' })
  }, [isRefused])

  const name = item.name || t('image')
  return h('div', { className: isRefused ? 'dcg-tile dcg-refused' : 'dcg-tile', title: name, ref: frame },
    src
      ? h('img', { src, alt: name, onError: () => setSrc(undefined) })
      : h('div', { className: 'dcg-file' }, h(FileTypeIcon, { path: name }), h('span', null, name), h('small', null, fileSizeText(item.bytes))),
    h('button', { type: 'button', 'aria-label': t('remove', { name }), onClick: onRemove }, icon('Close')))
}
