export const withoutBuiltin = (name: string) => name.replace(/^ansible\.(?:builtin|legacy)\./, '')
