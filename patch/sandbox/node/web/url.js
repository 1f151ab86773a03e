import { urlClasses } from 'sandbox:host'

export const { URL, URLSearchParams } = urlClasses()
