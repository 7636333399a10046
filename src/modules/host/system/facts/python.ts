import { sh } from '../../../../connection/script.ts'
import type { Collector } from './collector.ts'

export const python: Collector = {
  subsets: ['python', 'python_version'],
  minimal: true,
  // Without the developer tools, macOS's python3 is a stub that opens a dialog.
  probes: () => ({
    python: sh`if [ ! -e /sbin/launchd ] || xcode-select -p >/dev/null; then
  for python in python3 /usr/libexec/platform-python python; do command -v $python && $python -V 2>&1 && break; done
fi`,
  }),
  read(seen) {
    const [, executable, ...parts] = /^(.+)\nPython (\d+)\.(\d+)\.(\d+)/m.exec(seen.output('python')) ?? []
    if (!executable) return {}
    const [major, minor, micro] = parts.map(Number)
    return {
      python_version: parts.join('.'),
      python: {
        executable,
        type: 'cpython',
        version: { major, minor, micro, releaselevel: 'final', serial: 0 },
        version_info: [major, minor, micro, 'final', 0],
      },
    }
  },
}
