import { splitAtCommas } from '../../../core/lists.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, listOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { ask } from './mysql/answers.ts'
import { CLIENT_NOTE, COLLECTIONS, loginParams } from './mysql/client.ts'
import { subsetsOf } from './mysql/information.ts'
import { isMariaDb, parseVersion, readVersion } from './mysql/server.ts'
import { readUsersInfo } from './mysql/users-info.ts'

const SUBSETS =
  'version databases settings global_status engines users users_info master_status slave_hosts slave_status'.split(' ')

function known(choices: readonly string[], value: string, name: string): string {
  if (choices.includes(value)) return value
  throw new ParameterError(name, `unknown subset in ${name}: ${value}`, `The subsets are ${choices.join(', ')}.`)
}

function parseFilter(list: readonly string[], name: string): string[] {
  const items = list.flatMap(splitAtCommas)
  for (const item of items) known(SUBSETS, item.replace(/^!/, ''), name)
  const included = SUBSETS.filter((subset) => items.includes(subset))
  return included.length > 0 ? included : SUBSETS.filter((subset) => !items.includes(`!${subset}`))
}

export const mysqlInfo = hostModule({
  name: 'mysql_info',
  collections: COLLECTIONS,
  summary: 'Gather facts about a MySQL or MariaDB server.',
  notes: [CLIENT_NOTE, 'The result has no `connector_name` or `connector_version`.'],
  params: {
    filter: listOf(text())
      .map(parseFilter)
      .describe(
        `Some of ${SUBSETS.map((subset) => `\`${subset}\``).join(', ')}. Or those to leave out, each after a \`!\`.`,
      ),
    exclude_fields: listOf(text().map((field, name) => known(['db_size', 'db_table_count'], field.trim(), name)))
      .default([])
      .describe('`db_size`, `db_table_count` or both.'),
    return_empty_dbs: boolean().default(false),
    login_db: text(),
    ...loginParams,
  },

  async act(host, wanted) {
    const { filter = SUBSETS } = wanted
    const version = await readVersion(host, wanted)
    const subsets = Object.entries(subsetsOf(version, wanted)).filter(([name]) => filter.includes(name))
    const queries = subsets.map(([, { query }]) => query)
    const answers = queries.length > 0 ? await ask(host, wanted, queries) : []
    return {
      fields: {
        changed: false,
        server_engine: isMariaDb(version) ? 'MariaDB' : 'MySQL',
        version: filter.includes('version') ? parseVersion(version) : undefined,
        ...Object.fromEntries(subsets.map(([name, { read }], at) => [name, read(answers[at]?.rows ?? [])])),
        users_info: filter.includes('users_info') ? await readUsersInfo(host, wanted) : undefined,
      },
    }
  },
})
