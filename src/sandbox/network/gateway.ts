// The sandbox's own address on every machine's network.

export const GATEWAY = '169.254.0.1'
export const PROXY_PORT = 3128
export const PROXY_URL = `http://${GATEWAY}:${PROXY_PORT}`

/** What a login and user data get while the sandbox has the internet. */
export const PROXY_VARIABLES = {
  http_proxy: PROXY_URL,
  https_proxy: PROXY_URL,
  no_proxy: 'localhost,127.0.0.1,::1',
}
