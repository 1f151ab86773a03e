// The fields of the edit dialog: the message's text and its images.
import { createElement as h, useEffect, useMemo, useRef, useState } from 'react'
import { textOf } from '../../recall/text.js'
import { imageUrl } from '../compat.js'
import { Dialog } from './dialog.js'
import { icon } from '../icon.js'

/**
 * @import { Recall } from './service.js'
 * @import { Block } from '../../recall/edit.js'
 * @typedef {{key: number, attachment?: any, file?: File}} Picture A stored image or a new one.
 * @typedef {{text: string, pictures: Picture[]}} Draft
 */

let nextKey = 0

/** @type {(content: Block[]) => Draft} */
const draftOf = (content) => ({
  text: textOf(content),
  pictures: content.filter((block) => block.type === 'image').map(({ attachment }) => ({ key: nextKey++, attachment })),
})

/** @type {(file: File) => Promise<import('../../recall/edit.js').Upload>} */
const upload = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader()
  reader.onload = () => resolve({ data: String(reader.result).replace(/^[^,]*,?/, ''), mediaType: file.type, name: file.name })
  reader.onerror = () => reject(reader.error)
  reader.readAsDataURL(file)
})

/** @param {{recall: Recall, row: any, draft: Draft | null, setDraft: (draft: Draft | null) => void, onClose: () => void}} props */
export function Editor({ recall, row, draft, setDraft, onClose }) {
  const { t } = recall
  /** @type {Block[]} */
  const content = row.node.data.content
  const original = useMemo(() => draftOf(content), [content])
  const { text, pictures } = draft ?? original
  const others = content.filter(({ type }) => type !== 'text' && type !== 'image').map((block) => block.attachment?.name ?? block.type)

  const picker = useRef(/** @type {HTMLInputElement | null} */ (null))
  const field = useRef(/** @type {HTMLTextAreaElement | null} */ (null))
  useEffect(() => field.current?.setSelectionRange(field.current.value.length, field.current.value.length), [])

  // The host decides what is an image, and says so when it refuses one.
  const add = (/** @type {Iterable<File>} */ files) => setDraft({ text, pictures: [...pictures, ...[...files].map((file) => ({ key: nextKey++, file }))] })

  const request = async () => ({
    action: 'edit',
    text,
    keep: pictures.flatMap(({ attachment }) => attachment?.attachmentId ?? []),
    uploads: await Promise.all(pictures.flatMap(({ file }) => (file ? upload(file) : []))),
  })

  /**
   * Keeps dragged files from DSH's composer, which listens on the whole document.
   * @param {import('react').DragEvent} event
   */
  function onDrag(event) {
    if (!event.dataTransfer.types.includes('Files')) return
    event.preventDefault()
    event.stopPropagation()
    if (event.type === 'drop') add(event.dataTransfer.files)
  }

  /** @param {import('react').ClipboardEvent} event */
  function onPaste(event) {
    const { files, types } = event.clipboardData
    if (files.length) add(files)
    if (files.length && !types.includes('text/plain')) event.preventDefault()
  }

  return h('div', { hidden: true, onPaste, onDragEnter: onDrag, onDragOver: onDrag, onDragLeave: onDrag, onDrop: onDrag },
    h(Dialog, { recall, row, title: 'edit', confirm: 'resend', request, onClose, onFinish: () => setDraft(null) },
      h('textarea', {
        ref: field,
        value: text,
        'aria-label': t('text'),
        'data-modal-autofocus': '',
        onChange: (/** @type {import('react').ChangeEvent<HTMLTextAreaElement>} */ event) => setDraft({ text: event.target.value, pictures }),
      }),
      h('div', { className: 'dcg-pictures' },
        pictures.map((picture) => h(Thumbnail, {
          key: picture.key,
          recall,
          row,
          picture,
          onRemove: () => setDraft({ text, pictures: pictures.filter((other) => other !== picture) }),
        })),
        h('button', { type: 'button', className: 'dcg-add', title: t('addImages'), 'aria-label': t('addImages'), onClick: () => picker.current?.click() }, icon('add')),
        h('input', {
          ref: picker,
          type: 'file',
          accept: 'image/*',
          multiple: true,
          hidden: true,
          onChange: ({ target }) => {
            add(target.files ?? [])
            target.value = ''
          },
        })),
      others.length > 0 && h('p', { className: 'dcg-note' }, t('alsoKept', { names: others.join(', ') }))))
}

/** @param {{recall: Recall, row: any, picture: Picture, onRemove: () => void}} props */
function Thumbnail({ recall: { ctx, t }, row, picture: { attachment, file }, onRemove }) {
  const [src, setSrc] = useState(/** @type {string | undefined} */ (undefined))
  useEffect(() => {
    if (!file) {
      // Without its thumbnail the image still shows its name, and can be kept or removed.
      imageUrl(ctx, row, attachment).then(setSrc, () => {})
      return
    }
    const url = URL.createObjectURL(file)
    setSrc(url)
    return () => URL.revokeObjectURL(url)
  }, [attachment, file])

  const name = (file ?? attachment).name || t('image')
  return h('div', { className: 'dcg-picture' },
    src ? h('img', { src, alt: name, title: name, onError: () => setSrc(undefined) }) : h('span', { role: 'img', 'aria-label': name }, name),
    h('button', { type: 'button', 'aria-label': t('removeImage', { name }), onClick: onRemove }, icon('close')))
}
