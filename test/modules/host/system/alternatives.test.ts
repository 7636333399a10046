import { expect, it } from 'vitest'
import { parseDisplay } from '../../../../src/modules/host/system/alternatives.ts'

it("reads Red Hat's listing of alternatives, with its families and empty followers", () => {
  const listing = `java - status is manual.
 link currently points to /opt/17/java
/opt/17/java - family java-17.x86_64 priority 1700
 follower keytool: /opt/17/keytool
 follower jjs: (null)
/opt/11/java - priority 1100
`
  expect(parseDisplay(listing)).toEqual({
    manual: true,
    current: '/opt/17/java',
    link: undefined,
    choices: [
      { path: '/opt/17/java', priority: 1700, followers: ['keytool /opt/17/keytool'] },
      { path: '/opt/11/java', priority: 1100, followers: [] },
    ],
  })
})
