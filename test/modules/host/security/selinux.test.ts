import { describe, expect, it } from 'vitest'
import { toDict } from '../../../../src/core/value.ts'
import { seboolean } from '../../../../src/modules/host/security/selinux/seboolean.ts'
import { sefcontext } from '../../../../src/modules/host/security/selinux/sefcontext.ts'
import { selinux } from '../../../../src/modules/host/security/selinux/selinux.ts'
import { selinuxPermissive } from '../../../../src/modules/host/security/selinux/selinux-permissive.ts'
import { selogin } from '../../../../src/modules/host/security/selinux/selogin.ts'
import { seport } from '../../../../src/modules/host/security/selinux/seport.ts'
import { readArguments } from '../../../../src/modules/sdk/read-arguments.ts'

/** Tests a module's decisions. A row has arguments, what differs from the usual findings, and the changes or the error. */
function decides(module, usualArgs, usualFound, rows: [object, object, string[] | RegExp][]) {
  const decide = (args, found) =>
    module.decide(readArguments(module.params, toDict({ ...usualArgs, ...args })), {
      mode: 'enforcing',
      ...usualFound,
      ...found,
    })
  it.each(rows)('given %j (row %#)', (args, found, expected) => {
    if (expected instanceof RegExp) return expect(() => decide(args, found)).toThrow(expected)
    const { changes, differences } = decide(args, found)
    expect(differences.map(({ note, after }) => note ?? after)).toEqual(expected)
    expect(changes).toHaveLength(expected.length)
  })
  return decide
}

const OFF = { mode: 'disabled' }

describe('selinux', () => {
  const text = (state: string, policy = 'targeted') =>
    `# SELINUX= is one of three\nSELINUX=${state}\nSELINUXTYPE=${policy}\n`
  const status = { kind: 'file', mode: 0o644 }
  const config = (content: string) => ({
    config: { path: '/etc/selinux/config', content: Buffer.from(content), status, missingFolders: [] },
  })
  const kernels = (...args: string[]) => ({ kernels: args.map((each) => `index=0\nargs="${each}"\n`).join('') })
  const usual = { ...config(text('enforcing')), hasPolicy: true, kernels: '' }

  const decide = decides(selinux, { state: 'enforcing', policy: 'targeted' }, usual, [
    [{}, {}, []],
    [{}, { mode: 'permissive' }, ['setenforce 1']],
    [{ state: 'permissive' }, {}, [text('permissive'), 'setenforce 0']],
    [{ state: 'disabled', policy: '' }, {}, [text('disabled'), 'setenforce 0']],
    [{ state: 'disabled' }, { mode: 'permissive', ...config(text('disabled')) }, []],
    [{}, { ...OFF, ...config(text('disabled')) }, [text('enforcing')]],
    [{ policy: 'mls' }, {}, [text('enforcing', 'mls')]],
    [{}, config('SELINUX=enforcing'), ['SELINUX=enforcing\nSELINUXTYPE=targeted\n']],
    [{}, config(' SELINUX=enforcing \r\nSELINUXTYPE=targeted'), []],
    [{}, kernels('ro', 'ro selinux=0'), ['grubby --update-kernel=ALL --remove-args=selinux']],
    [{}, kernels('ro noselinux=0'), []],
    [
      { state: 'disabled' },
      { ...OFF, ...config(text('disabled')), ...kernels('selinux=0 ro', 'ro') },
      ['grubby --update-kernel=ALL --args=selinux=0'],
    ],
    [{ policy: null }, {}, /policy is needed/],
    [{ policy: 'mls', state: 'permissive' }, { hasPolicy: false }, /policy mls does not exist/],
    [{}, { ...OFF, ...config(text('disabled')), hasPolicy: false }, /policy targeted does not exist/],
    [{}, { config: { path: '/etc/selinux/config' } }, /no file \/etc\/selinux\/config/],
  ])

  it.each([
    ['disabled', 'permissive', true],
    ['permissive', 'disabled', true],
    ['permissive', 'enforcing', false],
    ['disabled', 'disabled', false],
  ])('to be %s where it is %s needs a reboot: %s', (state, mode, reboot_required) => {
    expect(decide({ state }, { mode }).fields).toMatchObject({ state, policy: 'targeted', reboot_required })
  })
})

describe('seboolean', () => {
  const ON = { running: 'httpd_x --> on\n' }
  const store = (parts) => ({ store: { renamed: '', listed: '', local: '', ...parts } })
  const listed = (values: string) => `httpd_x_y   (off  ,  off)  Allow more\nhttpd_x     (${values})  Allow it\n`
  const persistent = { persistent: true }

  decides(seboolean, { name: 'httpd_x', state: 'yes' }, { running: 'httpd_x --> off\n', ...store({}) }, [
    [{}, {}, ['setsebool httpd_x on']],
    [{}, ON, []],
    [{ state: false }, ON, ['setsebool httpd_x off']],
    [persistent, { ...ON, ...store({ listed: listed('on   ,  off') }) }, ['setsebool -P httpd_x on']],
    [persistent, { ...ON, ...store({ listed: listed('on   ,   on') }) }, []],
    [persistent, store({ listed: listed('off  ,   on') }), ['setsebool httpd_x on']],
    [persistent, { ...ON, ...store({ local: '# generated\n\nhttpd_x=1\n' }) }, []],
    [persistent, { ...ON, ...store({ local: 'httpd_x=0\n' }) }, ['setsebool -P httpd_x on']],
    [{ ...persistent, name: 'old' }, { ...ON, ...store({ renamed: 'old httpd_x\n', listed: listed('on , on') }) }, []],
    [{ ...persistent, ignore_selinux_state: true }, OFF, ['semanage boolean --modify --noreload --on httpd_x']],
    [{ ignore_selinux_state: true }, OFF, []],
    [{}, OFF, /SELinux is disabled/],
    [{}, { running: '' }, /boolean httpd_x does not exist/],
  ])
})

describe('seport', () => {
  const local = 'http_port_t                    tcp      8080, 9100-9110\n'
  const all = `http_cache_port_t              tcp      8080, 8118
http_port_t                    tcp      8080, 9100-9110, 80, 443
unreserved_port_t              udp      1024-32767\n`
  const imports = (...edits: string[]) => [
    `printf '%s\\n' ${edits.map((edit) => `'port ${edit}'`).join(' ')} | semanage import`,
  ]

  decides(seport, { proto: 'tcp', setype: 'http_port_t' }, { all, local }, [
    [{ ports: [80, '9100-9110', '443-443'] }, {}, []],
    [{ ports: [] }, {}, []],
    [
      { ports: '80, 81,8118,81' },
      {},
      imports('--add --type http_port_t --proto tcp 81', '--modify --type http_port_t --proto tcp 8118'),
    ],
    [{ ports: 8080, proto: 'udp' }, {}, imports('--add --type http_port_t --proto udp 8080')],
    [{ ports: 8080, setype: 'http_cache_port_t' }, {}, imports('--modify --type http_cache_port_t --proto tcp 8080')],
    [{ ports: 80, local: true }, {}, imports('--modify --type http_port_t --proto tcp 80')],
    [
      { ports: [8080, 8118, 81], state: 'absent', reload: false },
      {},
      [`${imports('--delete --proto tcp 8080')} --noreload`],
    ],
    [{ ports: 80, state: 'absent', local: true }, {}, []],
    [{ ports: [8080, 80], state: 'absent' }, {}, /policy itself gives tcp\/80/],
    [{ ports: '80:90' }, {}, /not a port/],
    [{ ports: 65_536 }, {}, /not a port/],
    [{ ports: 81, setype: 'a_t\nlogin -D' }, {}, /setype must be a name/],
    [{ ports: 81 }, OFF, /SELinux is disabled/],
  ])
})

describe('sefcontext', () => {
  const local = `/srv/www(/.*)?        all files          system_u:object_r:httpd_sys_content_t:s0:c1.c3 
/srv/bare             regular file       <<None>>
/srv/both             all files          system_u:object_r:var_t:s0 
/srv/both = /var
/srv/site = /var/www\n`
  const all = `/var/www(/.*)?        all files          system_u:object_r:httpd_sys_content_t:s0 \n${local}`
  const [own, policy] = [{ target: '/srv/www(/.*)?' }, { target: '/var/www(/.*)?' }]
  const fcontext = (...edits: string[]) => edits.map((edit) => `semanage fcontext ${edit}`)
  const absent = { state: 'absent' }

  decides(sefcontext, {}, { all, local }, [
    [{ ...own, setype: 'httpd_sys_content_t', serange: 's0:c1.c3' }, {}, []],
    [{ ...policy, setype: 'httpd_sys_content_t' }, {}, []],
    [{ target: '/srv/bare', ftype: 'f', setype: '<<none>>' }, {}, []],
    [{ ...own, setype: 'var_t', ftype: 'd' }, {}, fcontext("--add --ftype d --type var_t -- '/srv/www(/.*)?'")],
    [{ target: '/srv/www', setype: 'var_t' }, {}, fcontext('--add --ftype a --type var_t -- /srv/www')],
    [{ ...policy, setype: 'var_t' }, {}, fcontext("--modify --ftype a --type var_t -- '/var/www(/.*)?'")],
    [
      { target: '/srv/both', setype: 'var_t', seuser: 'staff_u', reload: false },
      {},
      fcontext('--noreload --modify --ftype a --type var_t --seuser staff_u -- /srv/both'),
    ],
    [{ target: '/srv/site', substitute: '/var/www' }, {}, []],
    [{ target: '/srv/site', equal: '/opt' }, {}, fcontext('--modify --equal /opt -- /srv/site')],
    [{ target: '/srv/new', equal: '/opt' }, {}, fcontext('--add --equal /opt -- /srv/new')],
    [{ ...own, ...absent }, {}, fcontext("--delete --ftype a -- '/srv/www(/.*)?'")],
    [
      { target: '/srv/both', ...absent },
      {},
      fcontext('--delete --equal /var -- /srv/both', '--delete --ftype a -- /srv/both'),
    ],
    [{ target: '/srv/site', substitute: '/opt', ...absent }, {}, []],
    [{ target: '/srv/site', setype: 'var_t', ...absent }, {}, []],
    [{ target: '/srv/both', setype: 'var_t', ...absent }, {}, /has a substitute too/],
    [{ ...policy, ...absent }, {}, /policy itself maps/],
    [own, {}, /setype is needed/],
    [{ ...own, setype: 'var_t', substitute: '/opt' }, {}, /mutually exclusive/],
  ])
})

describe('selinux_permissive', () => {
  decides(selinuxPermissive, { domain: 'httpd_t', permissive: true }, { domains: 'dhcpc_t\nmy_httpd_t\n' }, [
    [{}, {}, ['semanage permissive --add httpd_t']],
    [{ domain: 'dhcpc_t' }, {}, []],
    [{ permissive: false }, {}, []],
    [
      { domain: 'dhcpc_t', permissive: false, no_reload: true, store: 'mls' },
      {},
      ['semanage permissive --noreload --store mls --delete dhcpc_t'],
    ],
  ])
})

describe('selogin', () => {
  const logins =
    '__default__          unconfined_u         s0-s0:c0.c1023       *\nann                  guest_u              s0                   *\n'

  decides(selogin, { login: 'ann', seuser: 'guest_u' }, { logins }, [
    [{}, {}, []],
    [{ login: 'an' }, {}, ['semanage login --add --seuser guest_u --range s0 -- an']],
    [{ serange: 's0-s0:c1' }, {}, ['semanage login --modify --seuser guest_u --range s0-s0:c1 -- ann']],
    [{ state: 'absent' }, {}, ['semanage login --delete -- ann']],
    [{ state: 'absent', login: '%staff' }, {}, []],
    [{ seuser: null }, {}, /seuser is needed/],
  ])
})
