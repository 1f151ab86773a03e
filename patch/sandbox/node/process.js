export default { env: {} }
