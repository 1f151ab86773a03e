export { randomUUID } from './web/crypto.js'
