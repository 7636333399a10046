import type { Module } from '../../module.ts'
import { group } from './group.ts'
import { service } from './service.ts'
import { setup } from './setup.ts'
import { systemdService } from './systemd-service.ts'
import { user } from './user.ts'

export const systemModules: readonly Module[] = [setup, user, group, service, systemdService]
