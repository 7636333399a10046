import type { Module } from '../../sdk/module.ts'
import { mysqlDb } from './mysql-db.ts'
import { mysqlUser } from './mysql-user.ts'

export const databaseModules: readonly Module[] = [mysqlDb, mysqlUser]
