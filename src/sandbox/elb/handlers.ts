import type * as Sdk from '@aws-sdk/client-elastic-load-balancing-v2'
import type { HandlersOf } from '../api/handlers.ts'
import type { ActionsOf } from '../api/shape.ts'
import type { Region } from '../ec2/region.ts'
import type * as operations from './operations.ts'

export type Action = ActionsOf<typeof operations>
export type Handlers = HandlersOf<typeof Sdk, Action, Region>
