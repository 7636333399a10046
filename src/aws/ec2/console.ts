import { stripVTControlCharacters } from 'node:util'
import { refusedWith } from '../runtime/errors.ts'
import type { Ec2 } from './service.ts'

/** As plain lines. It is empty until EC2 has some, which can take minutes. */
export async function consoleOf(ec2: Ec2, InstanceId: string): Promise<string> {
  const { Output = '' } = await ec2.call('GetConsoleOutput', { InstanceId, Latest: true }).catch((error) => {
    // Only Nitro has the latest. Others keep what was written around their last start or stop.
    if (!refusedWith(error, 'UnsupportedOperation')) throw error
    return ec2.call('GetConsoleOutput', { InstanceId })
  })
  return stripVTControlCharacters(Buffer.from(Output, 'base64').toString()).replace(/\r*\n\r*|\r+/g, '\n')
}
