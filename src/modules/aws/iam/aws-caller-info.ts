import { awsModule } from '../aws-module.ts'

export const awsCallerInfo = awsModule({
  name: 'aws_caller_info',
  aliases: ['aws_caller_facts'],
  summary: 'Say whose the credentials are.',
  notes: ['There is no `account_alias`, as for a caller who may not read it: muster makes no IAM calls.'],
  params: {},
  async run({ ec2 }) {
    const { Account, Arn, UserId } = await ec2.call('GetCallerIdentity', {})
    return { changed: false, account: Account, arn: Arn, user_id: UserId }
  },
})
