import { SERVER_PACKAGES } from '../../../support/hosts.ts'

export const host = { packages: SERVER_PACKAGES }
