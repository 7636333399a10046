import { sh } from '../../../connection/script.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { survey } from '../shared/survey.ts'

export const hostname = hostModule({
  name: 'hostname',
  summary: "Set the host's name, now and for the next boot.",
  params: {
    name: text()
      .required()
      .map((name, parameter) => {
        if (/^\w[\w.-]{0,63}$/.test(name)) return name
        throw new ParameterError(
          parameter,
          `"${name}" cannot name a host`,
          'Use up to 64 letters, digits, dots and dashes.',
        )
      }),
    use: oneOf('systemd', 'debian', 'redhat', 'generic').describe(
      'Makes no difference: it is systemd wherever that runs.',
    ),
  },

  async observe(host) {
    const found = await survey(host, {
      linux: sh`[ -d /proc/sys/kernel ] || { echo 'muster sets the name only of a Linux host' >&2; exit 1; }`,
      current: sh`uname -n`,
      permanent: sh`cat /etc/hostname`,
      systemd: sh`[ -d /run/systemd/system ]`,
    })
    return { names: [found.current.text.trim(), found.permanent.text.trim()], systemd: found.systemd.ok }
  },

  decide({ name }, { names, systemd }) {
    const [short, ...domain] = name.split('.')
    const facts = {
      ansible_hostname: short,
      ansible_nodename: name,
      ansible_fqdn: name,
      ansible_domain: domain.join('.'),
    }
    const fields = { name, ansible_facts: facts }
    const old = names.find((each) => each !== name)
    if (old === undefined) return { changes: [], fields }
    // hostnamectl needs D-Bus, which a small image may lack.
    const direct = sh`hostname ${name} && echo ${name} >/etc/hostname`
    return {
      changes: [
        systemd ? sh`hostnamectl set-hostname --static --transient ${name} 2>/dev/null || { ${direct}; }` : direct,
      ],
      fields,
      differences: [{ before: `hostname = ${old}\n`, after: `hostname = ${name}\n` }],
    }
  },
})
