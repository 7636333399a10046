const TAKES_SSH_ARGUMENTS = /^(--ssh-(?:common|extra)-args)(?:=(.*))?$/s

/** Rewrites the two habits of `ansible-playbook` that the flag parser lacks: `-vvv`, and values that look like flags. */
export function respell(argv: readonly string[]): string[] {
  const words: string[] = []
  const left = [...argv]
  let verbosity = 0
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    const [, flag, value] = TAKES_SSH_ARGUMENTS.exec(word) ?? []
    const [, switches = ''] = /^-([vbCDKkJ]*v[vbCDKkJ]*)$/.exec(word === '--verbose' ? '-v' : word) ?? []
    if (word === '--') {
      left.unshift(word)
      break
    }
    if (flag && (value !== undefined || left.length > 0)) {
      words.push(flag, ` ${value ?? left.shift()}`)
    } else if (switches) {
      const others = switches.replaceAll('v', '')
      verbosity += switches.length - others.length
      if (others) words.push(`-${others}`)
    } else {
      words.push(word)
    }
  }
  return [...words, ...(verbosity > 0 ? [`--verbosity=${verbosity}`] : []), ...left]
}
