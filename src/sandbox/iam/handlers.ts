import type * as Sdk from '@aws-sdk/client-iam'
import type { Account } from '../api/accounts.ts'
import type { HandlersOf } from '../api/handlers.ts'
import type { ActionsOf } from '../api/shape.ts'
import type * as operations from './operations.ts'

export type Action = ActionsOf<typeof operations>
export type Handlers = HandlersOf<typeof Sdk, Action, Account>
