import { sh } from '../../../connection/script.ts'
import type { Value } from '../../../core/value.ts'
import { toText } from '../../../python/text.ts'
import { keepSecret } from '../../../secrets/secrets.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { anything, boolean, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { pairsOf } from '../shared/program-output.ts'
import { needs, survey } from '../shared/survey.ts'
import { onceUnlocked } from './lock.ts'

const TYPES = ['boolean', 'error', 'multiselect', 'note', 'password', 'seen', 'select', 'string', 'text', 'title']

const word = () =>
  text().map((value, name) => {
    if (/^[^\s#-]\S*$/.test(value)) return value
    throw new ParameterError(name, `${name} must be one word, not ${JSON.stringify(value)}`)
  })

function answerOf(value: Value, vtype: string): string {
  const answer = Array.isArray(value) ? value.map(toText).join(', ') : toText(value)
  if (/\n|\\$/.test(answer)) throw new ParameterError('value', 'debconf cannot take a value of more than one line')
  return vtype === 'boolean' || vtype === 'seen' ? answer.toLowerCase() : answer
}

export const debconf = hostModule({
  name: 'debconf',
  summary: "Answer a Debian package's question, or list its answers.",
  params: {
    name: word().required().aliases('pkg'),
    question: word().aliases('selection', 'setting'),
    vtype: oneOf(...TYPES),
    value: anything().aliases('answer'),
    unseen: boolean().default(false).describe('Do not mark the question as seen.'),
  },

  async observe(host, { name, question, vtype, value }) {
    if (vtype === 'password' && value !== undefined) keepSecret(toText(value))
    const { shown, passwords } = await survey(host, {
      program: needs('debconf-show', 'This module is for Debian and Ubuntu.'),
      shown: sh`debconf-show ${name} || exit`,
      // debconf-show hides passwords. Only this question's own record leaves the host.
      passwords:
        vtype === 'password' &&
        sh`name=${`Name: ${question}`} awk -v RS= -F '\n' '$1 == ENVIRON["name"]' /var/cache/debconf/passwords.dat`,
    })
    return {
      answers: pairsOf(shown.text.replace(/^[* ] /gm, ''), ':'),
      seen: `\n${shown.text}`.includes(`\n* ${question}:`),
      password: pairsOf(passwords.text, ':').get('Value'),
    }
  },

  decide({ name, question, vtype, value, unseen }, { answers, seen, password }) {
    const unchanged = { changes: [], fields: { current: answers, msg: '' } }
    if (question === undefined && vtype === undefined && value === undefined) return unchanged
    if (question === undefined || vtype === undefined || value === undefined) {
      throw new ParameterError('question', 'parameters are required together: question, vtype, value')
    }
    const answer = answerOf(value, vtype)
    const previous = vtype === 'seen' ? String(seen) : answers.get(question)
    const choices = (each = '') => (vtype === 'multiselect' ? each.split(', ').sort().join(', ') : each.trim())
    const stored = vtype === 'password' ? password : previous
    if (previous !== undefined && choices(stored) === choices(answer)) return unchanged
    const set = onceUnlocked(sh`debconf-set-selections ${unseen && '-u'}`, `${name} ${question} ${vtype} ${answer}\n`)
    const visible = vtype === 'password' ? '(password omitted)' : answer
    return {
      changes: [set],
      fields: {
        msg: '',
        current: { [question]: visible },
        previous: new Map([...answers, [question, previous ?? '']]),
      },
      differences: [
        { before: previous === undefined ? '' : `${question}: ${previous}\n`, after: `${question}: ${visible}\n` },
      ],
    }
  },
})
