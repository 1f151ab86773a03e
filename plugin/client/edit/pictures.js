// The images in the edit dialog: their thumbnails, and the three ways to add one.
import { createElement as h, useEffect, useRef, useState } from 'react'
import { imageUrl } from '../compat.js'
import { icon } from '../icon.js'
import { useWindowEvent } from '../recall/dialog.js'
import { randomId } from './drafts.js'

/**
 * @import { Picture } from './drafts.js'
 * @import { Recall } from '../recall/service.js'
 */

/**
 * @param {object} props
 * @param {Recall} props.recall
 * @param {any} props.row
 * @param {Picture[]} props.pictures
 * @param {(picture: Picture) => boolean} props.isRefused
 * @param {(pictures: Picture[]) => void} props.onChange
 */
export function Pictures({ recall, row, pictures, isRefused, onChange }) {
  const { t } = recall
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null))

  /** @param {Iterable<File>} files */
  const add = (files) => onChange([...pictures, ...[...files].map((file) => ({ key: randomId(), name: file.name, file }))])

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

  return h('div', { className: 'dcg-pictures' },
    pictures.map((picture) => h(Thumbnail, {
      key: picture.key,
      recall,
      row,
      picture,
      isRefused: isRefused(picture),
      onRemove: () => onChange(pictures.filter((other) => other !== picture)),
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
    }))
}

/** @param {{recall: Recall, row: any, picture: Picture, isRefused: boolean, onRemove: () => void}} props */
function Thumbnail({ recall: { ctx, t }, row, picture, isRefused, onRemove }) {
  const { attachment, file } = picture
  const [src, setSrc] = useState(/** @type {string | undefined} */ (undefined))
  useEffect(() => {
    // Without its thumbnail the image still shows its name, and can be kept or removed.
    if (attachment) imageUrl(ctx, row, attachment).then(setSrc, () => {})
    if (!file) return
    const url = URL.createObjectURL(file)
    setSrc(url)
    return () => URL.revokeObjectURL(url)
  }, [attachment, file])

  // On a small screen the image that a refusal names may be out of sight.
  const frame = useRef(/** @type {HTMLDivElement | null} */ (null))
  useEffect(() => {
    if (isRefused) frame.current?.scrollIntoView({ block: 'nearest' })
  }, [isRefused])

  const name = picture.name || t('image')
  return h('div', { className: isRefused ? 'dcg-picture dcg-refused' : 'dcg-picture', ref: frame },
    src ? h('img', { src, alt: name, title: name, onError: () => setSrc(undefined) }) : h('span', { role: 'img', 'aria-label': name }, name),
    h('button', { type: 'button', 'aria-label': t('removeImage', { name }), onClick: onRemove }, icon('close')))
}
