import type { Module } from '../../sdk/module.ts'
import { mysqlDb } from './mysql-db.ts'
import { mysqlInfo } from './mysql-info.ts'
import { mysqlQuery } from './mysql-query.ts'
import { mysqlReplication } from './mysql-replication.ts'
import { mysqlUser } from './mysql-user.ts'
import { mysqlVariables } from './mysql-variables.ts'
import { postgresqlDb } from './postgresql-db.ts'
import { postgresqlExt } from './postgresql-ext.ts'
import { postgresqlMembership } from './postgresql-membership.ts'
import { postgresqlPgHba } from './postgresql-pg-hba.ts'
import { postgresqlPrivs } from './postgresql-privs.ts'
import { postgresqlQuery } from './postgresql-query.ts'
import { postgresqlSchema } from './postgresql-schema.ts'
import { postgresqlSet } from './postgresql-set.ts'
import { postgresqlUser } from './postgresql-user.ts'

export const databaseModules: readonly Module[] = [
  mysqlDb,
  mysqlInfo,
  mysqlQuery,
  mysqlReplication,
  mysqlUser,
  mysqlVariables,
  postgresqlDb,
  postgresqlExt,
  postgresqlMembership,
  postgresqlPgHba,
  postgresqlPrivs,
  postgresqlQuery,
  postgresqlSchema,
  postgresqlSet,
  postgresqlUser,
].map((module) => ({ ...module, defaultsGroup: module.name.replace(/_.*/, '') }))
