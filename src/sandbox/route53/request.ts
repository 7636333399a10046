// Route 53 is REST: the method and path name the call, and its parameters are in the path, the query and an XML body.
import { XMLParser } from 'fast-xml-parser'
import { messageOf } from '../../core/errors.ts'
import type { HttpRequest, Received } from '../api/service.ts'
import { operationsOf, type Shape } from '../api/shape.ts'
import { invalidInput } from './errors.ts'
import * as operations from './operations.ts'

export const { actions, isAction, operation } = operationsOf({ ...operations })

const ROUTES = actions.map((action) => {
  const { http: [method, path] = [], request } = operation(action)
  return { action, request, method, pattern: new RegExp(`^${path?.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}/?$`) }
})

const parser = new XMLParser({ parseTagValue: false, trimValues: false, ignoreDeclaration: true, htmlEntities: true })

const membersOf = (shape: Shape | undefined) => (shape?.kind === 'structure' ? shape.members : [])
const childrenOf = (node: unknown) =>
  typeof node === 'object' && node ? Object.entries(node).filter(([name]) => name !== '#text') : []

/** An element as the fields of a form. One that the shape lacks is kept, for the form's decoder to refuse. */
function fieldsOf(node: unknown, shape: Shape | undefined, path: readonly string[]): [string, string][] {
  const children = childrenOf(node)
  if (children.length === 0) return path.length ? [[path.join('.'), String(node)]] : []
  if (shape?.kind === 'list') {
    const items = children.flatMap(([, each]) => each)
    return items.flatMap((item, index) => fieldsOf(item, shape.item, [...path, String(index + 1)]))
  }
  return children.flatMap(([name, child]) =>
    fieldsOf(child, membersOf(shape).find(({ xmlName }) => xmlName === name)?.shape, [...path, name]),
  )
}

export function readRestRequest({ method, url, body }: HttpRequest): Received {
  const [path = '', query] = url.split('?')
  const parameters = new URLSearchParams()
  const route = ROUTES.find((each) => each.method === method && each.pattern.test(path))
  if (!route) return { action: `${method} ${path}`, parameters }

  const { action, request, pattern } = route
  for (const [key, value] of new URLSearchParams(query)) {
    parameters.set(membersOf(request).find(({ httpQuery }) => httpQuery === key)?.name ?? key, value)
  }
  try {
    const root = body ? childrenOf(parser.parse(body, true))[0]?.[1] : undefined
    for (const [name, value] of fieldsOf(root, request, [])) parameters.append(name, value)
    for (const [name, value] of Object.entries(pattern.exec(path)?.groups ?? {})) {
      parameters.set(name, decodeURIComponent(value))
    }
    return { action, parameters }
  } catch (error) {
    return { action, parameters, unreadable: invalidInput(`Could not parse the request: ${messageOf(error)}`) }
  }
}
