// The modules that DSH's page hands to the bundle, as far as every supported version agrees on them.

declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, FC, ReactNode } from 'react'

  export const Button: FC<{ variant?: 'primary' | 'ghost' | 'outline', size?: 'md' | 'sm' } & ButtonHTMLAttributes<HTMLButtonElement>>
  /** Resolves to whether the browser allowed it. */
  export function writeClipboard(text: string): Promise<boolean>
  export const Checkbox: FC<{ label: ReactNode, checked: boolean, onChange: (checked: boolean) => void }>
  export const StateDot: FC<{ state: 'done' | 'warning' | 'error' | 'idle' | 'ongoing', size?: number }>
  export const Tag: FC<{ tone: 'success' | 'warning' | 'neutral', children?: ReactNode }>
  export const MarkdownText: FC<{ text: string, labels: object }>
  export const ReferenceChip: FC<{ appearance: 'session', label: string }>
  export const FileTypeIcon: FC<{ path: string }>
  export function fileSizeText(bytes: number): string

  type Icon = FC<{ className?: string }>
  export const IconEditOutlineRegular: Icon, IconPlusOutlineRegular: Icon, IconCloseOutlineRegular: Icon, IconShieldOutlineRegular: Icon
  export const IconClockOutlineRegular: Icon, IconInfoOutlineRegular: Icon, IconWarningOutlineRegular: Icon

  export const Tooltip: FC<{ label: string, side: 'bottom', children?: ReactNode }>
  export const Modal: FC<{
    open: boolean
    onClose: () => void
    title: string
    closeLabel: string
    className?: string
    contentClassName?: string
    footer?: ReactNode
    children?: ReactNode
  }>
}

declare module 'react-dom' {
  export function createPortal(children: import('react').ReactNode, container: Element): import('react').ReactPortal
}

declare module '*.css' {
  const text: string
  export default text
}
