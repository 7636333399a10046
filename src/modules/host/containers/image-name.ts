import { isId } from './client.ts'

/** An image's name with its tag. A name that has a tag or a digest, or is an id, stays as it is. */
export const withTag = (name: string, tag = 'latest'): string =>
  isId(name) || /[:@][^/]*$/.test(name) ? name : `${name}${tag.startsWith('sha256:') ? '@' : ':'}${tag}`

/** One spelling for all the names that mean the same image on Docker Hub. */
export const canonicalName = (name: string): string =>
  withTag(name).replace(/^((index\.)?docker\.io\/)?(library\/(?=[^/]*$))?/, '')
