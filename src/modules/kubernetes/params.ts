import {
  type Arguments,
  anything,
  boolean,
  integer,
  listOf,
  oneOf,
  path,
  record,
  refused,
  text,
} from '../sdk/params.ts'

const NO_PROXY = 'Give the API server as `host`, for example through a tunnel.'

/** Each can also come from a variable such as K8S_AUTH_CONTEXT, and wins over the kubeconfig. */
export const accessParams = {
  kubeconfig: anything().describe('A path, or the configuration itself. By default $KUBECONFIG or ~/.kube/config.'),
  context: text(),
  host: text().describe("The API server's URL."),
  api_key: text().secret(),
  username: text(),
  password: text().secret(),
  client_cert: path().aliases('cert_file'),
  client_key: path().aliases('key_file'),
  ca_cert: path().aliases('ssl_ca_cert'),
  validate_certs: boolean().aliases('verify_ssl'),
  impersonate_user: text(),
  impersonate_groups: listOf(text()),
  proxy: refused(NO_PROXY),
  no_proxy: refused(NO_PROXY),
  proxy_headers: refused(NO_PROXY),
  persist_config: refused('muster never writes to a kubeconfig.', false),
}

export const queryParams = {
  kind: text().required().describe('Such as Node; its plural and short names work too.'),
  api_version: text().default('v1').aliases('api', 'version'),
  name: text(),
  namespace: text(),
  label_selectors: listOf(text()).default([]),
  field_selectors: listOf(text()).default([]),
  hidden_fields: listOf(text()).default([]).describe('Paths to leave out, such as metadata.managedFields.'),
  wait: boolean().default(false).describe('Waits until there is a match, and every match is ready.'),
  wait_condition: record({ type: text(), status: oneOf('True', 'False', 'Unknown').default('True'), reason: text() }),
  wait_sleep: integer().default(5),
  wait_timeout: integer().default(120),
}

export type AccessArguments = Arguments<typeof accessParams>
export type Query = Arguments<typeof queryParams>
