// Imports point down this list.
const layers = [
  'cli',
  'stack',
  'engine',
  'check',
  'modules',
  'playbook',
  'inventory',
  'connection',
  'aws',
  'jinja',
  'core',
]

const upwards = layers.slice(1).map((layer, index) => ({
  name: `${layer}-imports-only-lower-layers`,
  severity: 'error',
  from: { path: `^src/${layer}/` },
  to: { path: `^(commands/|src/(${[...layers.slice(0, index + 1), 'report', 'sandbox'].join('|')})/)` },
}))

const apart = ['report', 'sandbox'].map((folder) => ({
  name: `${folder}-sees-only-core`,
  severity: 'error',
  from: { path: `^src/${folder}/` },
  to: { path: '^(src|commands)/', pathNot: `^src/(${folder}|core)/` },
}))

module.exports = {
  forbidden: [...upwards, ...apart, { name: 'resolvable', severity: 'error', from: {}, to: { couldNotResolve: true } }],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
}
