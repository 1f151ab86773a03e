// node:console, which prints nothing.

const METHODS = 'assert clear count countReset debug dir dirxml error group groupCollapsed groupEnd info log table time timeEnd timeLog trace warn'

export default Object.fromEntries(METHODS.split(' ').map((name) => [name, () => {}]))
