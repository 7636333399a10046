import { randomUUID } from 'node:crypto'
import type { ApiError } from './api-error.ts'
import type { Shape } from './shape.ts'

export const PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>\n'

export const escapeXml = (text: string) => text.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`)
export const element = (name: string, content: string) => `<${name}>${content}</${name}>`

/** Writes only the members that the shape names, so a record's own bookkeeping never reaches the caller. */
export function encode(value: unknown, shape: Shape): string {
  switch (shape.kind) {
    case 'time':
      return (value as Date).toISOString()
    case 'bytes':
      return Buffer.from(value as Uint8Array).toString('base64')
    case 'map of texts':
      return Object.entries(value as Record<string, string>)
        .map(([key, text]) => element('entry', element('key', escapeXml(key)) + element('value', escapeXml(text))))
        .join('')
    case 'list':
      return (value as unknown[]).map((item) => element(shape.itemName, encode(item, shape.item))).join('')
    case 'structure': {
      let xml = ''
      for (const { name, xmlName, httpHeader, shape: inner } of shape.members) {
        const field = (value as Record<string, unknown>)[name]
        if (field !== undefined && !httpHeader) xml += element(xmlName, encode(field, inner))
      }
      return xml
    }
    default:
      return escapeXml(String(value))
  }
}

export const xmlDocument = (root: string, namespace: string, content: string) =>
  `${PROLOGUE}<${root} xmlns="${namespace}">${content}</${root}>`

/** A reply in the query protocol of IAM and STS. */
export function queryReply(action: string, namespace: string, result: string): string {
  const metadata = element('ResponseMetadata', element('RequestId', randomUUID()))
  return xmlDocument(`${action}Response`, namespace, element(`${action}Result`, result) + metadata)
}

/** An error as IAM and Route 53 write it. */
export function errorResponse(namespace: string, { code, message, status }: ApiError): string {
  const error =
    element('Type', status < 500 ? 'Sender' : 'Receiver') +
    element('Code', code) +
    element('Message', escapeXml(message))
  return xmlDocument('ErrorResponse', namespace, element('Error', error) + element('RequestId', randomUUID()))
}
