import type { Command } from '@oclif/core'
import { templateNames } from './init.ts'
import { builtInRegistry } from './registry.ts'

const SHELLS = ['bash', 'zsh', 'fish']

/** What may follow a command. Where there are no words, files are offered. */
interface Choices {
  readonly command: string
  readonly flags: readonly string[]
  readonly words: readonly string[]
}

function choicesOf(commands: readonly Command.Loadable[], root: string): Choices[] {
  const words = new Map<string, readonly string[]>([
    ['doc', [...builtInRegistry().families.values()].flat().map(({ name }) => name)],
    ['init', templateNames(root)],
    ['completion', SHELLS],
  ])
  const split = commands
    .filter(({ hidden }) => !hidden)
    .map((command) => ({ ...command, path: command.id.split(/[: ]/) }))
  return [...new Set(split.map(({ path }) => path[0] ?? ''))].sort().map((command) => {
    const members = split.filter(({ path }) => path[0] === command)
    const flags = members.flatMap(({ flags }) =>
      Object.values(flags).flatMap(({ name, hidden }) => (hidden ? [] : name)),
    )
    return {
      command,
      flags: [...new Set([...flags, 'help'])],
      words: words.get(command) ?? members.flatMap(({ path }) => path.slice(1)),
    }
  })
}

function bash(all: readonly Choices[]): string {
  const cases = all.map(
    ({ command, flags, words }) =>
      `    ${command}) flags='${flags.map((flag) => `--${flag}`).join(' ')}' words='${words.join(' ')}' ;;`,
  )
  return `_muster() {
  local current=\${COMP_WORDS[COMP_CWORD]} flags= words=
  case \${COMP_WORDS[1]} in
${cases.join('\n')}
  esac
  if [ "$COMP_CWORD" -eq 1 ]; then flags='--help --version' words='${all.map(({ command }) => command).join(' ')}'
  elif [ "$COMP_CWORD" -gt 2 ]; then words=
  fi
  case $current in -*) words=$flags ;; esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _muster muster`
}

function fish(all: readonly Choices[]): string {
  const lines = all.flatMap(({ command, flags, words }) => {
    const after = `complete -c muster -n '__fish_seen_subcommand_from ${command}'`
    return [
      `complete -c muster -n __fish_use_subcommand -f -a ${command}`,
      ...(words.length > 0 ? [`${after} -f -a '${words.join(' ')}'`] : []),
      `${after} ${flags.map((flag) => `-l ${flag}`).join(' ')}`,
    ]
  })
  return lines.join('\n')
}

/** A script with every word in it, so that pressing Tab never has to start Node. */
export function completionScript(shell: string, commands: readonly Command.Loadable[], root: string): string {
  const all = choicesOf(commands, root)
  if (shell === 'fish') return fish(all)
  return shell === 'zsh'
    ? `autoload -Uz compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n${bash(all)}`
    : bash(all)
}
