// Imports point down this list.
const layers = ['cli', 'stack', 'engine', 'check', 'modules', 'playbook', 'inventory', 'aws', 'connection', 'jinja']
const base = ['http', 'config', 'words', 'yaml', 'vault', 'secrets', 'python', 'computing', 'core']
const order = [...layers, ...base]

const upwards = order.slice(1).map((layer, index) => ({
  name: `${layer}-imports-only-lower-layers`,
  severity: 'error',
  from: { path: `^src/${layer}/` },
  to: { path: `^(commands/|src/(${[...order.slice(0, index + 1), 'report', 'sandbox'].join('|')})/)` },
}))

const apart = ['report', 'sandbox'].map((folder) => ({
  name: `${folder}-sees-only-the-base`,
  severity: 'error',
  from: { path: `^src/${folder}/` },
  to: { path: '^(src|commands)/', pathNot: `^src/(${[folder, ...base].join('|')})/` },
}))

module.exports = {
  forbidden: [...upwards, ...apart, { name: 'resolvable', severity: 'error', from: {}, to: { couldNotResolve: true } }],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
}
