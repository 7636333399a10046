import type { Connection } from '../../connection/connection.ts'
import type { Look, LookKind, Looks } from '../../modules/sdk/looks.ts'
import type { TaskContext } from '../../modules/sdk/module.ts'
import type { Task } from '../../playbook/model.ts'
import type { Stage } from '../plays/stage.ts'
import { ChangeLog } from './change-log.ts'
import { Forecast, type Position } from './forecast.ts'
import { KeptLooks } from './kept-looks.ts'

/** How many looks travel together: the most at first, and fewer while changes keep undoing the work. */
const [FEWEST_LOOKS, MOST_LOOKS] = [16, 64]
/** Skipped calls take no looks, and a loop may have thousands. */
const MOST_CALLS = 256

/** A host's answer waits for all other hosts' in any case, so it may grow older among many. */
const freshMsAmong = (hosts: number) => 1000 + 20 * Math.min(hosts, 200)

interface HostState {
  readonly forecast: Forecast
  readonly kept: KeptLooks
  readonly connection: Connection
  /** The user and the environment that its looks were taken with. */
  readonly login: string
  reach: number
}

const showsAccessTime = ({ kind, question }: Look) => kind.showsAccessTime?.(question) ?? false

/** A play's looks at its hosts, which are taken ahead of their tasks' turns and kept while nothing can have touched them. */
export class LookAhead {
  readonly #stage: Stage
  readonly #log = new ChangeLog()
  readonly #hosts = new Map<string, HostState>()

  constructor(stage: Stage) {
    this.#stage = stage
  }

  /** Something has happened that does not say what it changed. */
  barrier(): void {
    this.#log.note('anything')
  }

  /** From here on, what other hosts do goes on beside this task, in no order that it could rely on. */
  begin(host: string): void {
    this.#hosts.get(host)?.kept.forgetAltered((names, since) => this.#log.hasAltered(host, names, since))
  }

  end(host: string, step: Task): void {
    this.#hosts.get(host)?.forecast.leave(step)
  }

  /** For one call: that of the item with this index. */
  looksFor(position: Position, item: number, task: TaskContext): Looks {
    const state = this.#stateOf(task)
    const { kept } = state
    const send = (looks: Map<string, Look>) => kept.send(task.shell, looks, this.#log.now)
    const lacking = this.#lacking.bind(this, state, position)
    // What a change has undone on one host, the others' changes in the same task will mostly undo again.
    const isAlone = this.#stage.batch.length === 1

    const take = async <Question, Found>(kind: LookKind<Question, Found>, question: Question): Promise<Found> => {
      const key = kind.keyOf(question)
      if (key === undefined) return kind.take(task.shell, question)
      const own = { kind, question }
      const once = showsAccessTime(own)
      const sent = kept.has(key) ? undefined : send(lacking(item, new Map([[key, own]]), once))
      // The next task would have to open another shell while answers are due on this one.
      const [found] = await Promise.all([kept.use(key, { once }), sent])
      return (found as Found | undefined) ?? kind.take(task.shell, question)
    }

    return {
      take,
      forget: (writes) => {
        // A later item of the loop may have been looked at as another user.
        for (const each of new Set([state, this.#hosts.get(task.host)])) each?.kept.forget(writes)
      },
      async sendNext() {
        if (isAlone || item + 1 < (position.items?.length ?? 0)) await send(lacking(item + 1, new Map(), false))
      },
      announce: (writes) => this.#log.note(writes, task.host),
    }
  }

  #stateOf({ host, connection, become, environment }: TaskContext): HostState {
    const login = JSON.stringify([become, ...environment])
    const known = this.#hosts.get(host)
    if (known?.connection === connection && known.login === login) return known
    const kept = new KeptLooks(freshMsAmong(this.#stage.batch.length))
    const state = { forecast: new Forecast(this.#stage, host), kept, connection, login, reach: MOST_LOOKS }
    this.#hosts.set(host, state)
    return state
  }

  /**
   * Adds the looks that the next calls lack, unless there is no need to ask yet. Reading a file alters its access time,
   * so a look that shows one is taken ahead only with others like it, which no change or other look comes between.
   */
  #lacking(state: HostState, position: Position, item: number, looks: Map<string, Look>, withAccessTimes: boolean) {
    const { kept, forecast } = state
    let [calls, mayShowAccessTime] = [0, withAccessTimes]
    const reach = kept.wasted > 0 ? Math.max(FEWEST_LOOKS, state.reach / 4) : Math.min(MOST_LOOKS, state.reach * 2)
    for (const call of forecast.from(position, item)) {
      if (++calls > MOST_CALLS) break
      if (call.length === 0) continue
      if (!call.some(showsAccessTime)) mayShowAccessTime = false
      else if (!mayShowAccessTime) break
      for (const look of call) {
        const key = look.kind.keyOf(look.question)
        if (key !== undefined && !kept.has(key)) looks.set(key, look)
      }
      if (looks.size === 0 || looks.size >= reach) break
    }
    if (looks.size > 0) [state.reach, kept.wasted] = [reach, 0]
    return looks
  }
}
