// Arguments that old releases let a module take, and that did nothing there.

/** Until 2.10, every module that writes a file accepted these, for the sake of those that call one another. `content`,
 * `regexp` and `src` are left out: on the wrong module, they show that the task does not do what its author meant. */
const OF_ANY_FILE = ['backup', 'delimiter', 'directory_mode', 'follow', 'force', 'remote_src']

const anyFileBut = (...own: string[]) => OF_ANY_FILE.filter((name) => !own.includes(name))

export const IDLE_ARGUMENTS: ReadonlyMap<string, readonly string[]> = new Map([
  ['file', anyFileBut('follow', 'force')],
  ['copy', ['delimiter']],
  ['template', ['delimiter', 'directory_mode', 'remote_src']],
  ['lineinfile', anyFileBut('backup')],
  ['replace', anyFileBut('backup')],
  ['blockinfile', anyFileBut('backup')],
  ['ini_file', anyFileBut('backup', 'follow')],
  ['get_url', anyFileBut('backup', 'force')],
  ['unarchive', anyFileBut('remote_src')],
  ['pip', ['use_mirrors']],
  ['docker_login', ['email']],
  ['ec2_eip', ['wait_timeout']],
])

/** Ansible still checks no argument of these modules, so roles give them those of their neighbours. */
export const PASSED_OVER: ReadonlyMap<string, readonly string[]> = new Map([
  [
    'fetch',
    [
      ...OF_ANY_FILE,
      'mode',
      'owner',
      'group',
      'seuser',
      'serole',
      'setype',
      'selevel',
      'attributes',
      'unsafe_writes',
      'recurse',
      'recursive',
      'state',
    ],
  ],
  ['raw', ['chdir', 'creates', 'removes']],
])
