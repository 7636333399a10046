import { realpathSync } from 'node:fs'
import { join } from 'node:path'

/** The host borrows the Node.js that runs the tests, with its npm. */
export const host = {
  shared: { '/opt/node': join(realpathSync(process.execPath), '../..') },
  setUp: 'ln -s /opt/node/bin/node /opt/node/bin/npm /usr/local/bin/',
}
