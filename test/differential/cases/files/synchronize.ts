import { debianPrograms } from '../../../support/tools.ts'

export const prepare = async () => ({ env: (await debianPrograms('rsync', 'openssh-client')).env })
