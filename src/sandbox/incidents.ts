import type { Incident, NumberedIncident } from './protocol.ts'

const KEPT = 20

/** What the user should hear of, though no call or task was told. Commands read it as they run. */
export class Incidents {
  #latest: NumberedIncident[] = []
  readonly #said = new Set<string>()
  #count = 0

  add(incident: Incident): void {
    const others = this.#latest.filter(({ message }) => message !== incident.message)
    this.#latest = [...others, { ...incident, number: ++this.#count }].slice(-KEPT)
  }

  once(topic: string, incident: Incident): void {
    if (!this.#said.has(topic)) this.add(incident)
    this.#said.add(topic)
  }

  latest(): readonly NumberedIncident[] {
    return this.#latest
  }
}
