import { type ActionsOf, operationsOf } from '../../api/shape.ts'
import * as operations from './operations.ts'

export type Action = ActionsOf<typeof operations>

export const { isAction, operation } = operationsOf({ ...operations })
