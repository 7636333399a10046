/** Questions for the person at the terminal. */
export interface Prompter {
  /** False when there is no terminal: then `ask` rejects. */
  readonly interactive: boolean
  ask(question: string, options?: { hidden?: boolean }): Promise<string>
}
