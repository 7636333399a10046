import { hostWith } from './debs.ts'

export const host = hostWith('*ruby* rake_* libncurses* libyaml*')
