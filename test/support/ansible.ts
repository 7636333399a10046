import { dirname } from 'node:path'
import { condaFiles, condaPrograms, debianPrograms } from './tools.ts'

/** Those that the tests call. Installing all that the `ansible` package holds takes many times as long. */
const COLLECTIONS = ['general', 'crypto'].map((name) => `ansible_collections/community/${name}`)

/** The variables with which `ansible` is found, and finds its collections and `ssh`. */
export async function ansibleEnvironment() {
  const [core, collections, openSsh] = await Promise.all([
    condaPrograms('python=3.12', 'ansible-core=2.20.3'),
    condaFiles('ansible=13.4.0', COLLECTIONS),
    debianPrograms('openssh-client'),
  ])
  return {
    ...openSsh.env,
    PATH: `${dirname(core.path('ansible'))}:${openSsh.env.PATH}`,
    ANSIBLE_COLLECTIONS_PATH: collections,
  }
}
