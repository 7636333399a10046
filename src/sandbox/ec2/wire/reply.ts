import { randomUUID } from 'node:crypto'
import type { ApiError } from '../errors.ts'
import type { Shape } from './shape.ts'

const PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>\n'

const escapeXml = (text: string) => text.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`)
const element = (name: string, content: string) => `<${name}>${content}</${name}>`

/** Writes only the members that the shape names, so a record's own bookkeeping never reaches the caller. */
function encode(value: unknown, shape: Shape): string {
  switch (shape.kind) {
    case 'time':
      return (value as Date).toISOString()
    case 'bytes':
      return Buffer.from(value as Uint8Array).toString('base64')
    case 'list':
      return (value as unknown[]).map((item) => element(shape.itemName, encode(item, shape.item))).join('')
    case 'structure': {
      let xml = ''
      for (const { name, xmlName, shape: inner } of shape.members) {
        const field = (value as Record<string, unknown>)[name]
        if (field !== undefined) xml += element(xmlName, encode(field, inner))
      }
      return xml
    }
    default:
      return escapeXml(String(value))
  }
}

export function encodeReply(action: string, reply: unknown, shape: Shape): string {
  const content = element('requestId', randomUUID()) + encode(reply ?? {}, shape)
  return `${PROLOGUE}<${action}Response xmlns="http://ec2.amazonaws.com/doc/2016-11-15/">${content}</${action}Response>`
}

export function encodeError({ code, message }: ApiError): string {
  const error = element('Error', element('Code', code) + element('Message', escapeXml(message)))
  return PROLOGUE + element('Response', element('Errors', error) + element('RequestID', randomUUID()))
}

/** The one call of STS that the sandbox answers. */
export function encodeCallerIdentity(accountId: string): string {
  const identity =
    element('Arn', `arn:aws:iam::${accountId}:user/sandbox`) +
    element('UserId', `AIDASANDBOX${accountId}`) +
    element('Account', accountId)
  const content =
    element('GetCallerIdentityResult', identity) + element('ResponseMetadata', element('RequestId', randomUUID()))
  return `${PROLOGUE}<GetCallerIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/">${content}</GetCallerIdentityResponse>`
}
