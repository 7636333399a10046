import { lineGatherer } from '../secrets/whole-lines.ts'
import type { Completed, RunOptions, Shell } from './connection.ts'
import type { Script } from './script.ts'
import type { Stream } from './shell/reply.ts'

/** Runs a script, and tells of its output in whole lines as they come. */
export async function runFollowed(
  shell: Shell,
  script: Script,
  options: RunOptions & { readonly progress: boolean },
  tell: (stream: Stream, text: string) => void,
): Promise<Completed> {
  const gatherers = { stdout: lineGatherer(options), stderr: lineGatherer(options) }
  const pass = (stream: Stream, text: string) => text !== '' && tell(stream, text)
  const completed = await shell.run(script, {
    ...options,
    listener: (stream, bytes) => pass(stream, gatherers[stream].add(bytes)),
  })
  // After a failure the rest is dropped, since it may be the start of a secret.
  for (const stream of ['stdout', 'stderr'] as const) pass(stream, gatherers[stream].end())
  return completed
}
