import type { Price } from '../core/stack-events.ts'

export const EXTRAS = 'Disks, addresses, gateways, load balancers and traffic are extra.'

export const money = ({ amount, currency }: Price): string =>
  amount.toLocaleString('en-US', { style: 'currency', currency, maximumFractionDigits: amount < 1 ? 4 : 2 })

export const anHour = (price: Price): string => `${money(price)} an hour`
