import { lines, sh } from '../../../connection/script.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { survey } from '../shared/survey.ts'

const ZONES = '/usr/share/zoneinfo'

export const timezone = hostModule({
  name: 'timezone',
  collections: ['community.general'],
  summary: 'Set the time zone.',
  params: {
    name: text().required().describe('Such as `Europe/Paris`.'),
    hwclock: refused("An instance's clock is always in UTC.", 'UTC').aliases('rtc'),
  },

  async observe(host, { name }) {
    const found = await survey(host, {
      known: sh`[ -f ${`${ZONES}/${name}`} ]`,
      link: sh`readlink /etc/localtime`,
      debian: sh`[ -e /etc/timezone ] && cat /etc/timezone`,
      systemd: sh`[ -d /run/systemd/system ]`,
    })
    return {
      known: found.known.ok && !name.includes('..'),
      linked: found.link.text.trim().replace(/.*zoneinfo\//, ''),
      written: found.debian.ok ? found.debian.text.trim() : undefined,
      systemd: found.systemd.ok,
    }
  },

  decide({ name }, { known, linked, written, systemd }) {
    if (!known) {
      throw new ParameterError(
        'name',
        `there is no time zone ${name} in ${ZONES}`,
        'Check the name, and that tzdata is installed.',
      )
    }
    if (linked === name && (written ?? name) === name) return []
    const link = sh`ln -sfn ${`${ZONES}/${name}`} /etc/localtime || exit`
    const script = lines([
      systemd ? sh`timedatectl set-timezone ${name} 2>/dev/null || ${link}` : link,
      written !== undefined && sh`printf '%s\n' ${name} >/etc/timezone`,
    ])
    return { changes: [script], differences: [{ before: `${linked}\n`, after: `${name}\n` }] }
  },
})
