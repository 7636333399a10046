// Joins the API's records to what acts them out: the machines, their networks and the load balancers.
import { Doors } from './balancing/doors.ts'
import type { Ec2Server } from './ec2/server.ts'
import { createFleet } from './fleet.ts'
import { Incidents } from './incidents.ts'
import type { MachineMaker } from './machine/prepare.ts'
import { partyOfInstance } from './network/parties.ts'
import type { Opened } from './network/ways.ts'
import type { Dial, Proxies } from './protocol.ts'

const FOLLOW_EVERY_MS = 250

/** The API needs the machines before it starts, so `api` is not called before `begin`. */
export function createRehearsal(maker: MachineMaker, api: () => Ec2Server) {
  let proxies: Proxies | undefined
  const incidents = new Incidents()
  const instanceAt = (host: string, near?: string) => api().instanceAt(host, near)?.id
  function partyOf(id: string) {
    const region = api()
      .regions()
      .find(({ instances }) => instances.peek(id))
    const instance = region?.instances.peek(id)
    return region && instance && partyOfInstance(region, instance)
  }
  const fleet = createFleet(maker, { incidents, instanceAt, partyOf, internet: () => proxies })
  const doors = new Doors(fleet.ways, incidents)

  return {
    fleet,
    begin(): void {
      // A change is in force by the time that its call is answered.
      api().onCall(async ({ action, moment }) => {
        if (moment === 'before' || /^(Describe|Get|List)/.test(action)) return
        await Promise.all([fleet.ways.networks.enforce(), doors.follow(api().regions())])
      })
      setInterval(() => void doors.follow(api().regions()), FOLLOW_EVERY_MS)
    },
    openInternet(given: Proxies): void {
      proxies = given
    },
    /** Undefined if the host is none of the sandbox's. */
    async dial({ host, port, fromAnywhere }: Dial): Promise<Opened | undefined> {
      const id = instanceAt(host)
      return id === undefined
        ? doors.dial(host, port)
        : fleet.ways.open(id, port, fromAnywhere ? undefined : 'controller')
    },
    async status() {
      await fleet.ways.networks.noteDrops()
      return {
        troubles: fleet.troubles(),
        internet: proxies !== undefined,
        whyNoSystemd: maker.whyNoSystemd(),
        urls: doors.urls(),
        incidents: incidents.latest(),
      }
    },
  }
}
