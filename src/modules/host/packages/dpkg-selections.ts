import { sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { unchanged } from '../shared/decisions.ts'
import { rowsOf, wordsOf } from '../shared/program-output.ts'
import { needs, survey } from '../shared/survey.ts'
import { onceUnlocked } from './lock.ts'

export const dpkgSelections = hostModule({
  name: 'dpkg_selections',
  summary: 'Hold a Debian package at its version, release it, or mark it for removal.',
  notes: ['It installs and removes nothing.'],
  params: {
    name: text()
      .required()
      .map((name, parameter) => {
        if (/^[a-z\d][\w+.-]*(:[\w-]+)?$/i.test(name.trim())) return name.trim()
        const hint = 'Give one package, with no version or wildcard. For several, use a loop.'
        throw new ParameterError(parameter, `illegal package name: ${JSON.stringify(name)}`, hint)
      }),
    selection: oneOf('install', 'hold', 'deinstall', 'purge').required(),
  },

  async observe(host, { name }) {
    const { selections } = await survey(host, {
      program: needs('dpkg', 'This module is for Debian and Ubuntu.'),
      selections: sh`dpkg --get-selections ${name} || exit`,
    })
    // A library has a row for each of its architectures.
    return rowsOf(selections.text).map(wordsOf)
  },

  decide({ name, selection }, rows) {
    if (rows.length === 0) {
      throw new MusterError(`dpkg knows no package ${name}`, { hint: 'Check its name, or install it first.' })
    }
    const others = rows.filter(([, present]) => present !== selection)
    const fields = { before: others[0]?.[1] ?? selection, after: selection }
    if (others.length === 0) return unchanged(fields)
    const before = others.map((row) => `${row.join(' ')}\n`).join('')
    const after = others.map(([each]) => `${each} ${selection}\n`).join('')
    return { changes: [onceUnlocked(sh`dpkg --set-selections`, after)], fields, differences: [{ before, after }] }
  },
})
