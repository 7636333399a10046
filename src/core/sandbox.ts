// What muster's modules and its sandbox agree on.

/** On a sandbox machine, each attached volume is a folder in this one, named by its id. */
export const SANDBOX_VOLUMES = '/var/lib/muster-sandbox/volumes'
