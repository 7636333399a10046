import type { Module } from '../../sdk/module.ts'
import { route53 } from './route53.ts'
import { route53Info } from './route53-info.ts'
import { route53NameInfo } from './route53-name-info.ts'
import { route53Zone } from './route53-zone.ts'

export const route53Modules: readonly Module[] = [route53Zone, route53, route53Info, route53NameInfo]
