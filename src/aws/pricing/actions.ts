// Every call that muster makes to the Price List API. This file and its SDK client load on first use.
import * as sdk from '@aws-sdk/client-pricing'
import { read, statement } from '../runtime/actions.ts'

export const Client = sdk.PricingClient

export const actions = statement('ReadPrices', { GetProducts: read(sdk.GetProductsCommand) })
