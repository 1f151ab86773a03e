import js from '@eslint/js'
import globals from 'globals'

export default [
  { ignores: ['dist/', 'plugin/client.js', 'plugin/host/bundle*.js'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'prefer-const': 'error', 'no-var': 'error' } },
  { ignores: ['plugin/client/**'], languageOptions: { globals: globals.node } },
  { files: ['plugin/client/**', 'e2e/**'], languageOptions: { globals: globals.browser } },
]
