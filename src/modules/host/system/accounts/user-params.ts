import { splitAtCommas } from '../../../../core/lists.ts'
import { type Arguments, boolean, integer, listOf, number, oneOf, path, refused, text } from '../../../sdk/params.ts'
import { accountName } from './accounts.ts'

const notOnLinux = () => refused('It has no meaning on Linux. Leave it out.', false)

export const userParams = {
  name: accountName().required().aliases('user'),
  state: oneOf('present', 'absent').default('present'),
  uid: integer(),
  non_unique: boolean().default(false).describe('Allow a `uid` that another user has.'),
  group: text().describe('The primary group.'),
  groups: listOf(text())
    .map((names) => names.flatMap(splitAtCommas))
    .describe('The other groups. The user leaves any that are not listed, unless `append` is set.'),
  append: boolean().default(false),
  comment: text(),
  home: path(),
  create_home: boolean().default(true).aliases('createhome'),
  move_home: boolean().default(false).describe('Move the files when `home` changes.'),
  skeleton: path().describe('The folder that a new home is copied from.'),
  umask: text().describe('Decides the mode of a new home.'),
  shell: path(),
  system: boolean().default(false).describe("Take a new user's id from the system range."),
  uid_min: integer(),
  uid_max: integer(),
  seuser: text().describe('The SELinux user of a new account.'),
  password: text().secret().describe('A hash, as the `password_hash` filter makes.'),
  update_password: oneOf('always', 'on_create').default('always'),
  password_lock: boolean(),
  expires: number().describe('When the account expires, in seconds since 1970. Negative for never.'),
  password_expire_min: integer().describe('Days.'),
  password_expire_max: integer().describe('Days.'),
  password_expire_warn: integer().describe('Days.'),
  password_expire_account_disable: integer().describe('Days from an expired password to a disabled account.'),
  remove: boolean().default(false).describe('With `state: absent`, remove the home too.'),
  force: boolean().default(false).describe('Remove a user who is logged in; replace an existing SSH key.'),
  generate_ssh_key: boolean().default(false),
  ssh_key_type: text().default('rsa'),
  ssh_key_bits: integer(),
  ssh_key_file: path().describe('Relative to the home. `.ssh/id_TYPE` by default.'),
  ssh_key_comment: text(),
  ssh_key_passphrase: text().secret(),
  local: refused('muster uses useradd, not libuser. Leave it out.', false),
  hidden: notOnLinux(),
  login_class: notOnLinux(),
  authorization: notOnLinux(),
  profile: notOnLinux(),
  role: notOnLinux(),
}

export type WantedUser = Arguments<typeof userParams>
