// How Ansible is started, for a task and for Python plugins alike.
import { MusterError } from '../../core/errors.ts'

const AWS_COLLECTION = /^(amazon\.(aws|cloud)|community\.aws)\./
const AWS_SERVICE =
  /^(ec2|aws|s3|rds|iam|elb|route53|cloud(formation|front|watch|trail)|efs|ecs|eks|lambda|sns|sqs|sts|kms|acm|dynamodb|autoscaling|elasticache)/

export const callsAws = (name: string) => AWS_COLLECTION.test(name) || AWS_SERVICE.test(name.replace(/.*\./, ''))

const SETTINGS = {
  ANSIBLE_LOAD_CALLBACK_PLUGINS: 'true',
  ANSIBLE_STRATEGY: 'linear',
  ANSIBLE_NOCOLOR: 'true',
  ANSIBLE_FORCE_COLOR: 'false',
  ANSIBLE_DEPRECATION_WARNINGS: 'false',
  ANSIBLE_PYTHON_INTERPRETER: 'auto_silent',
  // muster has already read the variables, and asked for any password.
  ANSIBLE_VARS_ENABLED: '',
  ANSIBLE_ASK_PASS: 'false',
  ANSIBLE_BECOME_ASK_PASS: 'false',
  ANSIBLE_ASK_VAULT_PASS: 'false',
}

/** A module of the user's own may call AWS too. In the sandbox it finds no credentials, and a closed port. */
export function withoutAws(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !/^(AWS|EC2)_/.test(name))),
    AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_EC2_METADATA_DISABLED: 'true',
  }
}

/** `callback` is muster's part inside Ansible. */
export function ansibleEnvironment(callback: { name: string; folder: string }, confined: boolean): NodeJS.ProcessEnv {
  return {
    ...(confined ? withoutAws(process.env) : process.env),
    ...SETTINGS,
    ANSIBLE_STDOUT_CALLBACK: callback.name,
    ANSIBLE_CALLBACK_PLUGINS: callback.folder,
  }
}

export const noAnsible = () =>
  new MusterError('--with-ansible needs the ansible program, which is not on the PATH', {
    hint: 'Install ansible-core, and the collection that has the module or plugin.',
  })
