import type { Shell } from '../connection.ts'
import type { Aside } from './framed-shell.ts'

interface Opened {
  readonly shell: Shell
  close(): void
}

/** All who need to stop a command at one time share one extra shell, which closes after the last of them. */
export function sharedAside(open: () => Promise<Opened>): Aside {
  let opening: Promise<Opened> | undefined
  let users = 0
  return async (work) => {
    users++
    opening ??= open()
    let opened: Opened | undefined
    try {
      opened = await opening
      await work(opened.shell)
    } finally {
      if (--users === 0) {
        opening = undefined
        opened?.close()
      }
    }
  }
}
