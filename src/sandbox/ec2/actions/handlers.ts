import type * as Sdk from '@aws-sdk/client-ec2'
import type { HandlersOf, RequestOf } from '../../api/handlers.ts'
import type { Region } from '../region.ts'
import type { Action } from '../wire/shape.ts'

export type Request<A extends Action> = RequestOf<typeof Sdk, A>
export type Handlers = HandlersOf<typeof Sdk, Action, Region>
