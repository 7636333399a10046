/**
 * Why a task can fail, each with the words by which a message is known, whichever tool wrote it.
 * The first that fits is the message's cause, so the particular comes before the general.
 */
const CAUSES = {
  'exit status': /^non-zero return code/,
  'cannot start': /^Error executing command/,
  'reboot refused': /^Reboot command failed/,
  'undefined variable': /is undefined/,
  'not UTF-8': /'utf-8' codec can't decode/,
  'rejected by validate': /failed to validate(?! GPG)/,

  // The task's parameters
  'conflicting parameters':
    /mutually exclusive|not both be|cannot combine|give either|incompatible with|requires state/,
  'missing parameter':
    /following (are missing|is required)|required (together|by)|must (be defined|specify)|(is|are) needed|needs an? |has no value|give a path/,
  'bad value': /must be in octal|invalid (key_id|repository)|(bad|unknown) subset|bad (hour|port)|error in your SQL/,

  // Keys and sums
  'not a key': /invalid key specified|no valid OpenPGP data|not an OpenPGP public key/,
  'key of another host': /not match hashed host|not for the host/,
  'wrong fingerprint': /not match any key fingerprints|fingerprint of \S+ is \w+, not/,
  'wrong checksum': /not match the expected checksum|checksum (for \S+ did not match|of \S+ is \w+, not)/,
  unsigned: /is not signed/,

  // Servers
  'untrusted certificate': /self-signed certificate/,
  'no connection': /connection refused|could(n't| not) connect to server/,
  'HTTP status': /HTTP Error \d+/,
  'login refused': /access denied for user/,

  // Packages, services and the rest of the system
  'unknown package': /no package (matching )?\S+ (is )?available|no matching distribution/,
  'no version to install': /installation candidate/,
  'not cached': /ENOTCACHED/,
  downgrade: /packages were downgraded/,
  'not a repository': /does not appear to be a git repository|does not have a Release file/,
  'unknown revision': /pathspec \S+ did not match|no branch or tag/,
  'local changes': /local modifications exist/,
  'unknown service': /could not find the requested service/,
  'masked service': /is masked/,
  'service failed': /control process exited with error/,
  'unknown user': /failed to look ?up user|invalid user|there is no user/,
  'unknown group': /group \S+ does not exist/,
  'unknown database': /database\(s\) \S+ - not found/,
  'unknown entry': /could not be found in the database|has no entry/,
  'unknown kernel parameter': /cannot stat \/proc\/sys\/|kernel has no parameter/,
  'unknown time zone': /timezone \S+ is not available|no time zone/,

  // Files
  'broken archive': /could not (handle|unpack the) archive/,
  denied: /permission denied|not writable/,
  'not empty': /not empty/,
  'already there': /already (exists|used as|holds)|file exists at|refusing to convert from/,
  'is a directory': /is an? (existing )?directory|with a dir as dest/,
  'not a directory': /not a directory/,
  'missing path':
    /does not exist|no such file|nonexistent|not found|(could not|cannot) find|is absent|there is no file|must be an existing dir|unable to change directory|can't lookup blockdev/,
}

/** Those that only one case meets. They come before the common ones. */
export type OwnCauses = Record<string, string>

export const isCause = (name: string, own: OwnCauses) => Object.hasOwn({ ...own, ...CAUSES }, name)

/** `undefined` for a message that no cause fits. */
export const causeOf = (message: string, own: OwnCauses) =>
  [...Object.entries(own), ...Object.entries(CAUSES)].find(([, words]) => new RegExp(words, 'i').test(message))?.[0]
